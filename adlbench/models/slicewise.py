"""scikit-learn classifiers that judge each slice alone, with optional smoothing by a Markov chain."""

import warnings
from abc import abstractmethod
from typing import Any, Self, TypeVar

import numpy as np
from pydantic import Field

from adlbench.arrays import Features, Floats, Ints, Labels
from adlbench.errors import TrainingError
from adlbench.models import decoders
from adlbench.models.base import Model
from adlbench.models.chain import ChainModel
from adlbench.models.counts import count_transitions, log_shares
from adlbench.models.nb import NaiveBayes
from adlbench.parameters import Parameters
from adlbench.timeline import Sequence

PSEUDO_COUNT = 0.01  # of starts and transitions, as in `hmm`
LEAST_PROBABILITY = 1e-4  # or one slice that a forest is sure of would overrule any transition


class SliceWiseParameters(Parameters):
    hmm: bool = Field(
        False,
        title="HMM smoothing",
        description="Decode the classifier's probabilities with the training days' transitions.",
    )
    balanced: bool = Field(
        False, title="Balance classes", description="Give each activity the same total weight in training."
    )


S = TypeVar("S", bound=SliceWiseParameters)


class _Unsmoothed(NaiveBayes):
    """What a slice-wise model can do without smoothing: any features, and always online."""

    accepts = frozenset({"binary", "real"})
    default_representation = "changepoint+last"


def _distinct(features: Features, labels: Labels, counts: Ints) -> tuple[Features, Labels, Ints]:
    """Each pair of a feature vector and a label once, with its total count."""
    rows = np.hstack([labels.astype(">i2")[:, None].view(np.uint8), features.view(np.uint8)])
    _, first, which = np.unique(
        rows.view(f"V{rows.shape[1]}").ravel(), return_index=True, return_inverse=True
    )
    return features[first], labels[first], np.bincount(which, counts).astype(np.int64)


def _run_starts(*columns: Any) -> Ints:
    changed = np.any(
        [(each[1:] != each[:-1]).reshape(len(each) - 1, each[0].size).any(axis=1) for each in columns], axis=0
    )
    return np.flatnonzero(np.append(True, changed))


class SliceWise(ChainModel[S]):
    """Trains on distinct slices, weighted by their counts: the same fit as on all slices, far sooner.

    Smoothing takes P(y | x) / P(y) as a hidden Markov model's emissions.
    """

    accepts = _Unsmoothed.accepts
    default_representation = _Unsmoothed.default_representation

    @classmethod
    def core(cls, parameters: S) -> type[Model[Any]]:
        return cls if parameters.hmm else _Unsmoothed

    @abstractmethod
    def train(self, features: Floats, labels: Labels, weights: Floats) -> None: ...

    @abstractmethod
    def posterior(self, features: Floats) -> Floats:
        """(rows, seen)"""

    def decide(self, features: Floats) -> Ints:
        """Positions in `seen`."""
        return self.posterior(features).argmax(axis=1)

    def fit(self, sequences: list[Sequence], labels: list[Labels]) -> Self:
        runs = []
        for sequence, y in zip(sequences, labels, strict=True):
            starts = _run_starts(sequence.features, y)
            runs.append((sequence.features[starts], y[starts], np.diff(starts, append=len(y))))
        features, y, counts = _distinct(*map(np.concatenate, zip(*runs, strict=True)))
        self.seen, position = np.unique(y, return_inverse=True)
        slices = np.bincount(position, counts)
        weights = counts * (slices.mean() / slices[position] if self.parameters.balanced else 1.0)
        self.log_prior = np.log(np.bincount(position, weights) / weights.sum())
        self.scale = np.maximum(np.abs(features).max(axis=0), 1).astype(float)
        self._count_transitions(labels)
        if len(self.seen) > 1:
            self.train(features / self.scale, y, weights)
        return self

    def _count_transitions(self, labels: list[Labels]) -> None:
        classes = len(self.setting.classes)
        transitions = count_transitions(labels, classes)
        self.log_transition = log_shares(transitions[np.ix_(self.seen, self.seen)], PSEUDO_COUNT)
        self.log_start = log_shares(
            np.bincount([y[0] for y in labels], minlength=classes)[self.seen], PSEUDO_COUNT
        )

    def _by_runs(self, judge: Any, sequence: Sequence) -> Any:
        starts = _run_starts(sequence.features)
        return np.repeat(
            judge(sequence.features[starts] / self.scale), np.diff(starts, append=len(sequence)), axis=0
        )

    def _posterior(self, sequence: Sequence) -> Floats:
        return self._by_runs(self.posterior, sequence) if len(self.seen) > 1 else np.ones((len(sequence), 1))

    def _emission(self, posterior: Floats) -> Floats:
        return np.ascontiguousarray(np.log(np.maximum(posterior, LEAST_PROBABILITY)) - self.log_prior)

    def log_emission(self, sequence: Sequence) -> Floats:
        return self._emission(self._posterior(sequence))

    def predict(self, sequences: list[Sequence]) -> list[Labels]:
        if self.parameters.hmm or len(self.seen) == 1:
            return super().predict(sequences)
        return [self.seen[self._by_runs(self.decide, each)] for each in sequences]

    def probabilities(self, sequences: list[Sequence]) -> list[Floats]:
        return self.predict_with_probabilities(sequences)[1]

    def predict_with_probabilities(self, sequences: list[Sequence]) -> tuple[list[Labels], list[Floats]]:
        judged = [self._judge(each) for each in sequences]
        return [self.seen[y] for y, _ in judged], [self.widen(shares, self.seen) for _, shares in judged]

    def _judge(self, sequence: Sequence) -> tuple[Ints, Floats]:
        posterior = self._posterior(sequence)
        if not self.parameters.hmm:
            # An SVM's own decision can differ from its calibrated probabilities.
            decides = type(self).decide is not SliceWise.decide and len(self.seen) > 1
            return self._by_runs(self.decide, sequence) if decides else posterior.argmax(axis=1), posterior
        chain = self.log_start, self.log_transition, self._emission(posterior)
        if self.setting.online:
            scores = decoders.log_filtered(*chain)
            return scores.argmax(axis=1), decoders.normalise(scores)
        return decoders.viterbi(*chain), decoders.normalise(decoders.log_smoothed(*chain))


def converged(estimator: Any, features: Floats, labels: Labels, weights: Floats) -> Any:
    """Fit it, and refuse a fit that stopped at its iteration limit."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="sklearn")
        estimator.fit(features, labels, sample_weight=weights)
    if np.max(estimator.n_iter_) >= estimator.max_iter:
        raise TrainingError(f"it did not converge in {estimator.max_iter:,} iterations; try a smaller c")
    return estimator
