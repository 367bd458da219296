"""The labels that a protocol keeps, as classes."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from adlbench.arrays import Ints, Labels
from adlbench.errors import InputError
from adlbench.recording import IDLE, Recording, display_names, is_idle


class Annotation(NamedTuple):
    """Labels in the order in which they cover each other: by start, then longest and highest id first."""

    classes: tuple[str, ...]  # idle, then the activities by id
    start: Ints
    end: Ints
    label: Labels


def find_activities(recording: Recording, keys: Iterable[str]) -> set[int]:
    """The positions of the activities with these ids or names, in any letter case."""
    names = display_names(recording.activities)
    found = set()
    for key in keys:
        wanted = key.strip().casefold()
        by_id = {i for i, activity in enumerate(recording.activities) if activity.id.casefold() == wanted}
        matches = by_id or {
            i
            for i, activity in enumerate(recording.activities)
            if wanted in (activity.name.casefold(), names[i].casefold())
        }
        if not matches:
            known = (a.name if a.id == a.name else f"{a.id} ({a.name})" for a in recording.activities)
            raise InputError(f"the recording has no activity {key!r}; it has {', '.join(known)}")
        found |= matches
    return found


def annotate(recording: Recording, ignore: Iterable[str]) -> Annotation:
    if recording.labels.is_empty():
        raise InputError("the recording has no activity labels, so there is nothing to train on or score")
    ignored = find_activities(recording, ignore)
    labels = recording.labels.filter(~pl.col("activity").is_in(ignored)).sort(
        "start", "end", "activity", descending=[False, True, True]
    )
    kept = [i for i in labels["activity"].unique().sort() if not is_idle(recording.activities[i])]
    if not kept:
        raise InputError("no activity is left to recognise: all are ignored or idle")
    class_of = np.zeros(len(recording.activities), np.int16)
    class_of[kept] = np.arange(1, len(kept) + 1)
    names = display_names(recording.activities)
    return Annotation(
        (IDLE, *(names[i] for i in kept)),
        labels["start"].to_numpy(),
        labels["end"].to_numpy(),
        class_of[labels["activity"].to_numpy()],
    )
