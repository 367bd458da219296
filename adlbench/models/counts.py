"""The counts that the generative models are made of, and their Bernoulli sensors."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit
from pydantic import Field

from adlbench.arrays import Features, Floats, Ints, Labels
from adlbench.models.base import Setting
from adlbench.models.decoders import linear_scores
from adlbench.parameters import Parameters
from adlbench.timeline import Sequence


class CountParameters(Parameters):
    smoothing: float = Field(
        0.01,
        ge=1e-9,
        le=1000,
        title="Smoothing",
        description="Added to every count, so that what the training days lack stays possible.",
    )


@njit(cache=True, nogil=True)
def _count(features: Features, labels: Labels, classes: int) -> Ints:
    """One row per class: its slices, its starts, its transitions to each class, each feature's ones."""
    table = np.zeros((classes, 2 + classes + features.shape[1]), np.int64)
    table[labels[0], 1] = 1
    for t in range(len(labels)):
        table[labels[t], 0] += 1
        if t:
            table[labels[t - 1], 2 + labels[t]] += 1
        for f in range(features.shape[1]):
            table[labels[t], 2 + classes + f] += features[t, f]
    return table


@dataclass(frozen=True)
class Counts:
    """Counts over the classes that the training sequences have."""

    seen: Labels
    slices: Ints  # (seen,)
    starts: Ints  # (seen,)
    transitions: Ints  # (seen, seen)
    ones: Ints  # (seen, features)

    @classmethod
    def of(cls, sequences: list[Sequence], labels: list[Labels], setting: Setting) -> Self:
        """Folds share most days, so each corrects the first fold's total by the days that differ."""
        classes = len(setting.classes)
        training = dict(zip(zip(sequences, map(id, labels), strict=True), labels, strict=True))
        if cls not in setting.memo:
            total = sum(_count(sequence.features, y, classes) for (sequence, _), y in training.items())
            setting.memo[cls] = training, total
        counted, table = setting.memo[cls]
        for key in training.keys() - counted.keys():
            table = table + _count(key[0].features, training[key], classes)
        for key in counted.keys() - training.keys():
            table = table - _count(key[0].features, counted[key], classes)
        seen = np.flatnonzero(table[:, 0]).astype(np.int16)
        table = table[seen]
        return cls(seen, table[:, 0], table[:, 1], table[:, 2 + seen], table[:, 2 + classes :])


def count_transitions(labels: list[Labels], classes: int) -> Ints:
    """(from, to), within sequences."""
    steps = np.concatenate([y[:-1].astype(np.int64) * classes + y[1:] for y in labels])
    return np.bincount(steps, minlength=classes**2).reshape(classes, classes)


def log_shares(counts: Ints, smoothing: float) -> Floats:
    """Log of each smoothed count's share of its row."""
    smoothed = np.ascontiguousarray(counts + smoothing)
    return np.log(smoothed / smoothed.sum(axis=-1, keepdims=True))


class BernoulliSensors:
    """Independent features, with P(on | class) = (on + smoothing) / (slices + 2 smoothing)."""

    def __init__(self, counts: Counts, smoothing: float) -> None:
        slices = counts.slices[:, None]
        log_on = np.log((counts.ones + smoothing) / (slices + 2 * smoothing))
        log_off = np.log((slices - counts.ones + smoothing) / (slices + 2 * smoothing))
        self.weights, self.bias = np.ascontiguousarray((log_on - log_off).T), log_off.sum(axis=1)

    def log_likelihood(self, sequence: Sequence) -> Floats:
        """(slices, seen)"""
        return linear_scores(sequence.features, self.weights, self.bias)
