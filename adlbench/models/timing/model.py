"""Boosted trees and extra trees on the timing of sensor changes, joined by a tempered Markov chain."""

from collections import Counter
from typing import Self

import numpy as np
from pydantic import Field

from adlbench.arrays import Features, Flags, Floats, Ints, Labels
from adlbench.clock import MINUTE
from adlbench.models import decoders
from adlbench.models.base import Model
from adlbench.models.counts import count_transitions, log_shares
from adlbench.models.timing import boosting, forest
from adlbench.models.timing.cuts import shuffled
from adlbench.parameters import Parameters
from adlbench.timeline import Sequence
from adlbench.timing_features import AHEAD, PAST, STEPS, to_bytes

NEAR = 2 * MINUTE  # a slice this close to a change is more likely to be kept for training
NEAR_ODDS = 5
FOREST_SHARE = 0.25
LEAST_PROBABILITY = 0.01
PSEUDO_COUNT = 0.1
MOST_TAGS = 8
SENSORS_PER_REPEAT = 8  # the home's own columns are repeated, or many sensors would crowd them out
PAST_EVERY = 3  # one booster in so many sees only the past, whose errors are others
SLICES_AT_ONCE = 4096


class TimingParameters(Parameters):
    samples: int = Field(
        3, ge=1, le=100, title="Samples", description="Of the training slices. More are steadier, and slower."
    )
    trees: int = Field(20, ge=1, le=500, title="Extra trees", description="For each sample.")
    rounds: int = Field(
        300,
        ge=1,
        le=2000,
        title="Boosting rounds",
        description="For each sample. Each adds a tree per activity.",
    )
    most_slices: int = Field(
        1000,
        ge=10,
        le=100_000,
        title="Slices per activity",
        description="A sample takes no more than this of each activity.",
    )
    balance: float = Field(
        0.5,
        ge=0,
        le=1,
        title="Balance",
        description="Probabilities are divided by a sample's slices to this power.",
    )
    smoothing: float = Field(
        0.3,
        ge=0,
        le=1,
        title="Smoothing",
        description="The power of the transition probabilities, which is halved online; 0 is none.",
    )


class Timing(Model[TimingParameters]):
    """Each slice takes the class with the highest marginal; Viterbi's best path loses short activities."""

    title = "Timing"
    description = "Tree ensembles on when each sensor changed. Start with this one."
    version = 3
    parameter_class = TimingParameters
    accepts = frozenset({"real"})
    default_representation = "timing"
    online_representation = "timing-past"
    uses_features = False
    takes_bytes = True

    def fit(self, sequences: list[Sequence], labels: list[Labels]) -> Self:
        chosen, random = self.parameters, np.random.default_rng(self.setting.seed)
        self.seen, classes, sizes = np.unique(np.concatenate(labels), return_inverse=True, return_counts=True)
        self.sizes = np.minimum(sizes, chosen.most_slices)
        transitions = count_transitions(labels, len(self.setting.classes))[np.ix_(self.seen, self.seen)]
        power = chosen.smoothing / (2 if self.setting.online else 1)  # filtering makes every change late
        self.log_transition = power * log_shares(transitions, PSEUDO_COUNT)
        self.tags = [tag for tag, _ in Counter(s.tag for s in sequences if s.tag).most_common(MOST_TAGS)]

        # Long activities are mostly silence, so their slices near a change are preferred. So are their short
        # episodes, such as a quiet minute between two tasks, which the long ones would crowd out.
        odds = np.where(np.concatenate([_near_a_change(each) for each in sequences]), NEAR_ODDS, 1)
        odds = odds / np.sqrt(np.concatenate([_episode_lengths(each) for each in labels]))
        members = [np.flatnonzero(classes == k) for k in range(len(self.seen))]
        weights = self.sizes**-0.5 * self.sizes.sum() / np.sqrt(self.sizes).sum()
        past, whole = self._views(sequences[0])
        self.boosters, self.forest = [], []
        for number in range(1, chosen.samples + 1):
            rows = np.concatenate([_draw(each, odds, chosen.most_slices, random) for each in members])
            features = self._gather(sequences, rows)
            table = shuffled(features, whole, classes[rows], weights, random)
            self.forest += [forest.grow(table, seed) for seed in random.integers(2**32, size=chosen.trees)]
            if number % PAST_EVERY == 0:
                table = shuffled(features, past, classes[rows], weights, random)
            self.boosters.append(boosting.boost(table, chosen.rounds, int(random.integers(2**32))))
        return self

    def _views(self, sequence: Sequence) -> tuple[Ints, Ints]:
        """The input columns that look back, and all of them, each as often as it should be tried."""
        sensors, width = len(sequence.timeline.sensors), sequence.features.shape[1]
        border, repeats = PAST.width(sensors), 1 + sensors // SENSORS_PER_REPEAT
        tags = np.arange(width, width + len(self.tags))
        past = np.r_[:border, tags, np.tile(np.r_[: PAST.home, tags], repeats)]
        ahead = np.arange(border, width)
        return past, np.r_[past, ahead, np.tile(ahead[: AHEAD.home], repeats)]

    def _inputs(self, sequence: Sequence, rows: Ints | slice) -> Features:
        """The features as bytes, then a flag for each tag."""
        features = sequence.features[rows]
        flags = np.array([STEPS * (tag == sequence.tag) for tag in self.tags], np.uint8)
        packed = features if features.dtype == np.uint8 else to_bytes(features)
        return np.hstack([packed, np.tile(flags, (len(packed), 1))])

    def _gather(self, sequences: list[Sequence], rows: Ints) -> Features:
        """Rows are counted through all sequences, which are never joined: that would double the memory."""
        heads, order = np.cumsum([0, *map(len, sequences)])[:-1], rows.argsort()
        parts = np.split(rows[order], rows[order].searchsorted(heads[1:]))
        inputs = [self._inputs(s, part - head) for s, part, head in zip(sequences, parts, heads, strict=True)]
        return np.vstack(inputs)[order.argsort()]

    def _votes(self, inputs: Features) -> Floats:
        """(slices, seen)"""
        by_column, scores = inputs.T.copy(), np.zeros((len(self.seen), len(inputs)))
        for booster in self.boosters:
            boosting.add_scores(booster, by_column, scores)
        votes = np.zeros((len(inputs), len(self.seen)))
        for tree in self.forest:
            forest.vote(tree, inputs, votes)
        boosted = decoders.normalise(scores.T.copy() / len(self.boosters))
        return (1 - FOREST_SHARE) * boosted + FOREST_SHARE * votes / len(self.forest)

    def _marginals(self, sequence: Sequence) -> Floats:
        """(slices, classes)"""
        parts = (slice(first, first + SLICES_AT_ONCE) for first in range(0, len(sequence), SLICES_AT_ONCE))
        votes = np.vstack([self._votes(self._inputs(sequence, rows)) for rows in parts])
        emission = np.log(votes + LEAST_PROBABILITY) - self.parameters.balance * np.log(self.sizes)
        infer = decoders.log_filtered if self.setting.online else decoders.log_smoothed
        scores = infer(np.zeros(len(self.seen)), self.log_transition, emission)
        return self.widen(decoders.normalise(scores), self.seen)

    def predict(self, sequences: list[Sequence]) -> list[Labels]:
        return [self._marginals(each).argmax(axis=1).astype(np.int16) for each in sequences]

    def probabilities(self, sequences: list[Sequence]) -> list[Floats]:
        return [self._marginals(each) for each in sequences]

    def predict_with_probabilities(self, sequences: list[Sequence]) -> tuple[list[Labels], list[Floats]]:
        shares = self.probabilities(sequences)
        return [each.argmax(axis=1).astype(np.int16) for each in shares], shares


def _draw(rows: Ints, odds: Floats, count: int, random: np.random.Generator) -> Ints:
    """All the rows, or one from each of `count` stretches of equal odds, which spreads them evenly."""
    if len(rows) <= count:
        return rows
    reach = odds[rows].cumsum()
    return rows[reach.searchsorted((np.arange(count) + random.random(count)) / count * reach[-1])]


def _episode_lengths(labels: Labels) -> Ints:
    """For each slice, the length of its run of one label."""
    lengths = np.diff(np.flatnonzero(np.r_[True, labels[1:] != labels[:-1], True]))
    return lengths.repeat(lengths)


def _near_a_change(sequence: Sequence) -> Flags:
    changes, starts = sequence.timeline.changes.time, sequence.times
    ends = starts + sequence.timeline.length
    return changes.searchsorted(ends + NEAR) > changes.searchsorted(starts - NEAR)
