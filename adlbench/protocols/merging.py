"""Several activities as one class."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from adlbench.errors import InputError
from adlbench.recording import IDLE, Activity, Recording, display_names, find, is_idle


def merge_groups(
    activities: Sequence[Activity], merge: Mapping[str, Sequence[str]], ignored: set[int]
) -> dict[str, list[int]]:
    """The positions of each new class's activities, or an InputError if the classes would be ambiguous."""
    names = display_names(activities)
    groups: dict[str, list[int]] = {}
    for name, keys in sorted(merge.items()):
        members = find(activities, keys, "activity")
        if len(members) < 2:
            raise InputError(f"merging into {name!r} takes at least 2 activities")
        for i in sorted(members):
            if is_idle(activities[i]):
                raise InputError("idle cannot be merged; to count an activity as idle, ignore it")
            if i in ignored:
                raise InputError(f"{names[i]!r} is ignored, so it cannot be merged into {name!r}")
            if other := next((other for other, taken in groups.items() if i in taken), None):
                raise InputError(f"{names[i]!r} cannot be merged into both {other!r} and {name!r}")
        rest = (n for i, each in enumerate(activities) if i not in members for n in (each.name, names[i]))
        if name.casefold() in map(str.casefold, [IDLE, *groups, *rest]):
            raise InputError(f"{name!r} is the name of another class; give the merged class a new one")
        groups[name] = sorted(members)
    return groups


def merged(recording: Recording, groups: Mapping[str, Sequence[int]]) -> Recording:
    """The recording as if each group had been labelled as one activity, with the lowest of its ids."""
    if not groups:
        return recording
    head = list(range(len(recording.activities)))
    activities = dict(enumerate(recording.activities))
    for name, (first, *others) in groups.items():
        activities[first] = replace(activities[first], name=name)
        for other in others:
            head[other] = first
            del activities[other]
    position = {old: new for new, old in enumerate(activities)}
    renumbered = pl.col("activity").replace(range(len(head)), [position[old] for old in head])
    return replace(
        recording,
        activities=tuple(activities.values()),
        labels=recording.labels.with_columns(renumbered).sort(pl.all()),
        slots=recording.slots.with_columns(renumbered).unique().sort(pl.all()),
    )
