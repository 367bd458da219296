"""The one scorer. Every metric is a function of the confusion counts per day."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from adlbench.arrays import Floats, Ints, Labels


class Metric(NamedTuple):
    title: str
    meaning: str


METRICS = {
    "macro_f1": Metric("Macro F1", "Mean F1 over the classes in the truth, pooled over all folds."),
    "timeslice_accuracy": Metric("Slice accuracy", "Share of slices that are right, pooled over all folds."),
    "class_accuracy": Metric(
        "Class accuracy", "Mean recall over the classes in the truth, pooled over all folds."
    ),
    "per_day.precision": Metric(
        "Daily precision", "Each day's mean precision over its true or predicted classes, averaged over days."
    ),
    "per_day.recall": Metric(
        "Daily recall", "Each day's mean recall over its true classes, averaged over days."
    ),
    "per_day.f_measure": Metric(
        "Daily F-measure", "The harmonic mean of each day's precision and recall, averaged over days."
    ),
    "per_day.accuracy": Metric("Daily accuracy", "Each day's share of right slices, averaged over days."),
}


def metric_value(metrics: Mapping[str, Any], name: str) -> float:
    """Look up a dotted name such as `per_day.recall`."""
    group, _, key = name.rpartition(".")
    return (metrics[group] if group else metrics)[key]


def confusion(truth: Labels, predicted: Labels, classes: int) -> Ints:
    """(true, predicted) counts."""
    cells = truth.astype(np.int64) * classes + predicted
    return np.bincount(cells, minlength=classes * classes).reshape(classes, classes)


def ratio(part: Any, whole: Any) -> Floats:
    """part / whole, and 0 where whole is 0."""
    return np.divide(part, whole, out=np.zeros(np.broadcast(part, whole).shape), where=whole > 0)


class ClassScores(NamedTuple):
    """Each is (..., classes)."""

    right: Ints
    true: Ints
    predicted: Ints
    precision: Floats
    recall: Floats
    f1: Floats


def class_scores(counts: Ints) -> ClassScores:
    """Scores per class from (..., true, predicted) counts."""
    right, true, predicted = counts.diagonal(axis1=-2, axis2=-1), counts.sum(axis=-1), counts.sum(axis=-2)
    return ClassScores(
        right,
        true,
        predicted,
        ratio(right, predicted),
        ratio(right, true),
        ratio(2 * right, true + predicted),
    )


def day_scores(counts: Ints) -> dict[str, Floats]:
    """Each day's scores from (days, true, predicted) counts."""
    scores = class_scores(counts)
    recall = scores.recall.mean(axis=-1, where=scores.true > 0)
    precision = scores.precision.mean(axis=-1, where=scores.true + scores.predicted > 0)
    return {
        "precision": precision,
        "recall": recall,
        "f_measure": ratio(2 * precision * recall, precision + recall),
        "accuracy": scores.right.sum(axis=-1) / scores.true.sum(axis=-1),
    }


def score(counts: Ints) -> dict[str, Any]:
    """Every metric, as fractions, from the (days, true, predicted) counts of the scored days."""
    pooled = class_scores(counts.sum(axis=0))
    return {
        "macro_f1": float(pooled.f1[pooled.true > 0].mean()),
        "timeslice_accuracy": float(pooled.right.sum() / pooled.true.sum()),
        "class_accuracy": float(pooled.recall[pooled.true > 0].mean()),
        "per_day": {name: float(values.mean()) for name, values in day_scores(counts).items()},
    }
