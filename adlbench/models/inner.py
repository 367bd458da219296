"""Cross-validation within a fold's training days, for whatever has to be chosen or learned on unseen days."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from adlbench.arrays import Labels
from adlbench.errors import TrainingError
from adlbench.models.base import Model
from adlbench.timeline import Sequence

T = TypeVar("T")


def inner_folds(sequences: list[Sequence], most: int | None) -> list[tuple[list[int], list[int]]]:
    """Training and test positions for at most `most` blocks of days; with None, for each day."""
    days, day = np.unique([sequence.day for sequence in sequences], return_inverse=True)
    if len(days) < 2:
        raise TrainingError("choosing within the training days needs at least 2 of them, and there is 1")
    blocks = min(most or len(days), len(days))
    block = day * blocks // len(days)
    return [(np.flatnonzero(block != b).tolist(), np.flatnonzero(block == b).tolist()) for b in range(blocks)]


def out_of_fold(
    make: Callable[[], Model[Any]],
    ask: Callable[[Model[Any], list[Sequence]], list[T]],
    sequences: list[Sequence],
    labels: list[Labels],
    most: int | None,
) -> list[T]:
    """For each sequence, what `ask` gets from a model that was fitted without that sequence's day."""
    answers: dict[int, T] = {}
    for train, test in inner_folds(sequences, most):
        model = make().fit([sequences[i] for i in train], [labels[i] for i in train])
        answers.update(zip(test, ask(model, [sequences[i] for i in test]), strict=True))
    return [answers[i] for i in range(len(sequences))]
