"""What `crf` and `crfsuite` share: the same weights, decoded the same way."""

from abc import abstractmethod
from typing import Self

import numpy as np

from adlbench.arrays import Features, Floats, Labels
from adlbench.errors import TrainingError
from adlbench.models.base import P
from adlbench.models.chain import ChainModel
from adlbench.models.decoders import linear_scores
from adlbench.timeline import Sequence


def among_seen(labels: list[Labels]) -> tuple[Labels, list[Labels]]:
    """The classes that occur, and the labels as positions among them."""
    occurs = np.bincount(np.concatenate(labels)) > 0
    position = (np.cumsum(occurs) - 1).astype(np.int16)
    return np.flatnonzero(occurs).astype(np.int16), [position[y] for y in labels]


class RandomField(ChainModel[P]):
    """P(y | x) ∝ exp Σₜ (xₜ · w[yₜ] + bias[yₜ] + transition[yₜ₋₁, yₜ])"""

    accepts = frozenset({"binary", "real"})
    default_representation = "changepoint+last"

    weights: Floats  # (features + 1 + seen, seen): a row for each feature, the bias and each previous class

    @abstractmethod
    def train(self, sequences: list[Features], labels: list[Labels], classes: int) -> Floats:
        """The `weights`. Every class below `classes` occurs in `labels`."""

    def fit(self, sequences: list[Sequence], labels: list[Labels]) -> Self:
        features = [sequence.features for sequence in sequences]
        if not all(np.isfinite(each).all() for each in features):
            raise TrainingError("the representation gave features that are not finite numbers")
        self.seen, labels = among_seen(labels)
        classes = len(self.seen)
        self.weights = self.train(features, labels, classes)
        self.log_start, self.log_transition = np.zeros(classes), self.weights[-classes:]
        return self

    def log_emission(self, sequence: Sequence) -> Floats:
        bias = sequence.features.shape[1]
        return linear_scores(sequence.features, self.weights[:bias], self.weights[bias])
