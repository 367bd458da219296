"""The labels that a protocol keeps, as classes."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from adlbench.arrays import Ints, Labels
from adlbench.errors import InputError
from adlbench.recording import IDLE, Recording, display_names, find, is_idle


class Annotation(NamedTuple):
    """Labels in the order in which they cover each other: by start, then longest and highest id first."""

    classes: tuple[str, ...]  # idle, then the activities by id
    start: Ints
    end: Ints
    label: Labels


def number_classes(recording: Recording, used: pl.Series) -> tuple[tuple[str, ...], Labels]:
    """The names of idle and of the `used` activities, and the class of each of the recording's activities."""
    kept = [i for i in used.unique().sort() if not is_idle(recording.activities[i])]
    if not kept:
        raise InputError("no activity is left to recognise: all are ignored or idle")
    class_of = np.zeros(len(recording.activities), np.int16)
    class_of[kept] = np.arange(1, len(kept) + 1)
    names = display_names(recording.activities)
    return (IDLE, *(names[i] for i in kept)), class_of


def annotate(recording: Recording, ignore: Iterable[str]) -> Annotation:
    if recording.labels.is_empty():
        raise InputError("the recording has no activity labels, so there is nothing to train on or score")
    ignored = find(recording.activities, ignore, "activity")
    labels = recording.labels.filter(~pl.col("activity").is_in(ignored))
    return in_order(labels, *number_classes(recording, labels["activity"]))


def in_order(labels: pl.DataFrame, classes: tuple[str, ...], class_of: Labels) -> Annotation:
    labels = labels.sort("start", "end", "activity", descending=[False, True, True])
    return Annotation(
        classes,
        labels["start"].to_numpy(),
        labels["end"].to_numpy(),
        class_of[labels["activity"].to_numpy()],
    )
