"""Extra trees and boosted trees on the timing of sensor changes, joined by a tempered Markov chain."""

from typing import Self

import numpy as np
from pydantic import Field

from adlbench.arrays import Features, Flags, Floats, Ints, Labels
from adlbench.clock import MINUTE
from adlbench.models import decoders
from adlbench.models.base import Model
from adlbench.models.counts import count_transitions, log_shares
from adlbench.parameters import Parameters
from adlbench.timeline import Sequence

NEAR = 2 * MINUTE  # a slice this close to a change is more likely to be kept for training
NEAR_ODDS = 5
LEAST_PROBABILITY = 1e-3
PSEUDO_COUNT = 0.1
BOOSTING = {
    "objective": "multiclass",
    "learning_rate": 0.15,
    "num_leaves": 8,
    "min_data_in_leaf": 5,
    "lambda_l2": 1,
    "max_delta_step": 2,  # or an activity of a few slices overshoots in the first rounds
    "feature_fraction": 0.2,
    "max_bin": 31,
    "extra_trees": True,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}


class TimingParameters(Parameters):
    trees: int = Field(100, ge=1, le=2000, title="Extra trees", description="More are steadier, and slower.")
    rounds: int = Field(
        60, ge=1, le=2000, title="Boosting rounds", description="Each adds a tree per activity."
    )
    most_slices: int = Field(
        1500,
        ge=10,
        le=100_000,
        title="Slices per activity",
        description="Larger activities are sampled down to this.",
    )
    balance: float = Field(
        0.4,
        ge=0,
        le=1,
        title="Balance",
        description="Probabilities are divided by the training slices to this power.",
    )
    smoothing: float = Field(
        0.25,
        ge=0,
        le=1,
        title="Smoothing",
        description="The power of the transition probabilities; 0 is none.",
    )
    evidence: float = Field(
        0.2,
        ge=0,
        le=0.9,
        title="Evidence",
        description="An activity is predicted only in a sequence where its probability reaches this.",
    )


class Timing(Model[TimingParameters]):
    """Each slice takes the class with the highest marginal; Viterbi's best path loses short activities."""

    title = "Timing"
    description = "Tree ensembles on when each sensor changed. Start with this one."
    parameter_class = TimingParameters
    accepts = frozenset({"real"})
    default_representation = "timing"
    online_representation = "timing-past"
    uses_features = False
    releases_gil = False

    def fit(self, sequences: list[Sequence], labels: list[Labels]) -> Self:
        self.seen = np.unique(np.concatenate(labels))
        features, classes = self._sample(sequences, labels)
        self.sizes = np.bincount(classes)
        transitions = count_transitions(labels, len(self.setting.classes))[np.ix_(self.seen, self.seen)]
        self.log_transition = self.parameters.smoothing * log_shares(transitions, PSEUDO_COUNT)
        if len(self.seen) > 1:
            self._train(features, classes)
        return self

    def _sample(self, sequences: list[Sequence], labels: list[Labels]) -> tuple[Features, Ints]:
        """Long activities are mostly silence, so their slices near a change are preferred."""
        classes = np.searchsorted(self.seen, np.concatenate(labels))
        odds = np.where(np.concatenate([_near_a_change(each) for each in sequences]), NEAR_ODDS, 1)
        order = np.lexsort((np.random.default_rng(self.setting.seed).random(len(classes)) / odds, classes))
        place = np.arange(len(order)) - np.searchsorted(classes[order], classes[order])
        kept = np.zeros(len(classes), bool)
        kept[order[place < self.parameters.most_slices]] = True
        masks = np.split(kept, np.cumsum([len(y) for y in labels])[:-1])
        return np.vstack([each.features[mask] for each, mask in zip(sequences, masks, strict=True)]), classes[
            kept
        ]

    def _train(self, features: Features, classes: Ints) -> None:
        import lightgbm
        from sklearn.ensemble import ExtraTreesClassifier

        weights = self.sizes[classes] ** -0.5
        weights /= weights.mean()
        seed = self.setting.seed
        self.forest = ExtraTreesClassifier(self.parameters.trees, random_state=seed).fit(
            features, classes, weights
        )
        options = BOOSTING | {"num_class": len(self.seen), "seed": seed}
        data = lightgbm.Dataset(features, classes, weight=weights)
        self.booster = lightgbm.train(options, data, self.parameters.rounds)

    def _marginals(self, sequence: Sequence) -> Floats:
        """(slices, seen)"""
        if len(self.seen) == 1:
            return np.ones((len(sequence), 1))
        chosen, online = self.parameters, self.setting.online
        boosted = np.asarray(self.booster.predict(sequence.features, num_threads=1))
        votes = (self.forest.predict_proba(sequence.features) + boosted) / 2
        emission = np.log(votes + LEAST_PROBABILITY) - chosen.balance * np.log(self.sizes)
        infer = decoders.log_filtered if online else decoders.log_smoothed
        scores = infer(np.zeros(len(self.seen)), self.log_transition, np.ascontiguousarray(emission))
        peak = np.maximum.accumulate(votes) if online else votes.max(axis=0, keepdims=True)
        shown = peak >= np.minimum(chosen.evidence, peak.max(axis=1, keepdims=True))
        return decoders.normalise(np.where(shown, scores, -np.inf))

    def predict(self, sequences: list[Sequence]) -> list[Labels]:
        return [self.seen[self._marginals(each).argmax(axis=1)] for each in sequences]

    def probabilities(self, sequences: list[Sequence]) -> list[Floats]:
        return [self.widen(self._marginals(each), self.seen) for each in sequences]


def _near_a_change(sequence: Sequence) -> Flags:
    changes, starts = sequence.timeline.changes.time, sequence.times
    return np.searchsorted(changes, starts + sequence.timeline.length + NEAR) > np.searchsorted(
        changes, starts - NEAR
    )
