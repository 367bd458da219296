from itertools import pairwise
from typing import Self

import numpy as np
from pydantic import Field

from adlbench.arrays import Flags, Floats, Ints, Labels
from adlbench.models.base import Model
from adlbench.models.counts import BernoulliSensors, CountParameters, Counts, log_shares
from adlbench.models.hsmm.durations import Duration, Family
from adlbench.models.hsmm.segments import SegmentChain
from adlbench.timeline import Sequence


class SemiMarkovParameters(CountParameters):
    duration: Family = Field(
        "histogram", title="Durations", description="The distribution of how long each activity lasts."
    )
    prior: float = Field(
        0.1,
        ge=0.001,
        le=1000,
        title="Duration prior",
        description="Made-up segments in each bin of durations. More brings the model nearer to an HMM.",
    )


def training_segments(sequences: list[Sequence], labels: list[Labels]) -> tuple[Labels, Ints, Flags]:
    """Each segment's class and length, and whether both of its ends were seen.

    Training sequences that follow each other without a gap are joined: the day cut splits nearly every sleep.
    """
    truth = np.concatenate(labels)
    gaps = [b.times[0] - a.times[-1] != a.timeline.length for a, b in pairwise(sequences)]
    cut = np.zeros(len(truth) + 1, bool)
    cut[np.cumsum([0, *map(len, labels)])] = [True, *gaps, True]
    bounds = np.flatnonzero(cut | np.pad(truth[1:] != truth[:-1], 1))
    return truth[bounds[:-1]], np.diff(bounds), ~(cut[bounds[:-1]] | cut[bounds[1:]])


class HiddenSemiMarkovModel(Model[SemiMarkovParameters]):
    """P(y, x) = P(y₁) ∏ₛ P(yₛ | yₛ₋₁) P(dₛ | yₛ) ∏ₜ P(xₜ | yₜ), over segments s that last dₛ slices."""

    title = "Hidden semi-Markov model"
    description = "A hidden Markov model that also learns how long each activity lasts."
    version = 2
    parameter_class = SemiMarkovParameters

    def fit(self, sequences: list[Sequence], labels: list[Labels]) -> Self:
        counts, smoothing = Counts.of(sequences, labels, self.setting), self.parameters.smoothing
        self.seen, self.sensors = counts.seen, BernoulliSensors(counts, smoothing)
        classes = len(self.seen)
        other = ~np.eye(classes, dtype=bool)
        moves = counts.transitions[other].reshape(classes, classes - 1)
        log_transition = np.full(other.shape, -np.inf)
        log_transition[other] = log_shares(moves, smoothing).ravel()

        label, lengths, whole = training_segments(sequences, labels)
        rates = (moves.sum(axis=1) + 1) / (counts.slices + 2)
        family, prior = self.parameters.duration, self.parameters.prior
        durations = [
            Duration.fit(family, lengths[label == k], whole[label == k], rate, prior)
            for k, rate in zip(self.seen, rates, strict=True)
        ]
        self.chain = SegmentChain(log_shares(counts.starts, smoothing), log_transition, durations)
        return self

    def predict(self, sequences: list[Sequence]) -> list[Labels]:
        emissions = map(self.sensors.log_likelihood, sequences)
        if self.setting.online:
            return [self.seen[self.chain.filtered(each).argmax(axis=1)] for each in emissions]
        return [self.seen[self.chain.viterbi(each)] for each in emissions]

    def probabilities(self, sequences: list[Sequence]) -> list[Floats]:
        infer = self.chain.filtered if self.setting.online else self.chain.smoothed
        return [self.widen(infer(self.sensors.log_likelihood(each)), self.seen) for each in sequences]
