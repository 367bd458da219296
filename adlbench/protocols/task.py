"""A recording under a protocol: slices, their true classes, and the folds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from adlbench.arrays import Ints, Labels
from adlbench.clock import DAY, HOUR, iso_date
from adlbench.errors import InputError
from adlbench.protocols.protocol import Protocol
from adlbench.protocols.splits import split_days
from adlbench.timeline import Timeline

NO_CLASS = -1
MAX_SLICES = 20_000_000
MAX_CELLS = 1_000_000_000  # slices times sensors, each a byte in a binary representation


# Gives the times at which the annotated class may change, and the class before, between and after them.
Holders = Callable[[], tuple[Ints, Labels]]


class Span(NamedTuple):
    """The slices of one sequence."""

    slices: slice
    day: int  # position in Task.days
    tag: str | None


class Fold(NamedTuple):
    """Positions in Task.spans."""

    train: Ints
    test: Ints


@dataclass(frozen=True, eq=False)
class Task:
    protocol: Protocol
    timeline: Timeline
    classes: tuple[str, ...]
    truth: Labels  # (slices,)
    days: tuple[str, ...]  # the date on which each begins
    spans: tuple[Span, ...]
    folds: tuple[Fold, ...]
    also_true: Labels | None = None  # (slices, most further labels of one), filled up with NO_CLASS
    holders: Holders | None = None  # None where the slices are the only annotation
    hidden: bool = False  # the test slices' labels are not here, and their `truth` is a filler

    @cached_property
    def scored_days(self) -> list[int]:
        """Positions in `days` of those that some fold tests."""
        return sorted({self.spans[index].day for fold in self.folds for index in fold.test.tolist()})

    @cached_property
    def mislabelled(self) -> float | None:
        """The share of the slices' time in which the annotated class is not a label of the slice."""
        if self.holders is None:
            return None
        edges, holder = self.holders()
        starts, length = self.timeline.starts, self.timeline.length

        def wrong(slices: slice | Ints, held: Labels) -> Ints:
            return (self.scored_truth(slices, held) != held).astype(np.int8)

        # As if each slice stayed as it starts, corrected from each edge inside a slice to that slice's end.
        time = length * int(wrong(slice(None), holder[np.searchsorted(edges, starts, side="right")]).sum())
        around = np.searchsorted(starts, edges) - 1
        rest = starts[around] + length - edges
        inside = np.flatnonzero((around >= 0) & (rest > 0))
        change = wrong(around[inside], holder[inside + 1]) - wrong(around[inside], holder[inside])
        return (time + int(rest[inside] @ change)) / (length * len(starts))

    def scored_truth(self, slices: slice | Ints, predicted: Labels) -> Labels:
        """The class that each prediction is scored against: itself, if it is one of its slice's labels."""
        if self.also_true is None:
            return self.truth[slices]
        matches = (self.also_true[slices] == predicted[:, None]).any(axis=1)
        return np.where(matches, predicted, self.truth[slices])

    @classmethod
    def assemble(
        cls,
        protocol: Protocol,
        timeline: Timeline,
        classes: tuple[str, ...],
        truth: Labels,
        tags: list[str | None],
        holders: Holders | None,
        *,
        also_true: Labels | None = None,
        whole_periods: bool = False,
    ) -> Self:
        """Cut labelled slices into days and sequences, and share the days out among folds."""
        spans, days = cut_sequences(timeline, protocol, tags, whole_periods)
        if len(days) < 2:
            raise InputError(
                f"cross-validation needs labels on at least 2 days, and these cover {len(days)} "
                f"(days are cut at {protocol.day_cut_hour:02}:00)"
            )
        protocol, parts = split_days(protocol, days)
        day_of_span = np.array([span.day for span in spans])
        folds = tuple(
            Fold(*(np.flatnonzero(np.isin(day_of_span, side, kind="table")) for side in part))
            for part in parts
        )
        return cls(protocol, timeline, classes, truth, days, spans, folds, also_true, holders)


def cut_sequences(
    timeline: Timeline, protocol: Protocol, tags: list[str | None], whole_periods: bool
) -> tuple[tuple[Span, ...], tuple[str, ...]]:
    """A sequence for each day of each period, and the days' dates.

    With `whole_periods`, all of a period belongs to the day in which it starts.
    """
    # When clocks go back across the cut, the day that has begun goes on.
    day = np.maximum.accumulate((timeline.local_starts - protocol.day_cut_hour * HOUR) // DAY)
    if whole_periods:
        day = day[np.searchsorted(timeline.period, timeline.period)]
    cuts = np.flatnonzero((np.diff(day) != 0) | (np.diff(timeline.period) != 0)) + 1
    heads = np.append(0, cuts)[: len(day)]
    days, day_of_span = np.unique(day[heads], return_inverse=True)
    spans = tuple(
        Span(slice(first, stop), int(position), tags[timeline.period[first]])
        for (first, stop), position in zip(pairwise([*heads.tolist(), len(day)]), day_of_span, strict=True)
    )
    return spans, tuple(map(iso_date, days))


def check_size(slices: int, sensors: int) -> None:
    """Refuse, before anything is allocated, a task that would not fit in memory."""
    limit = min(MAX_SLICES, MAX_CELLS // max(sensors, 1))
    if slices > limit:
        raise InputError(
            f"this makes {slices:,} slices, and the limit for {sensors:,} sensors is {limit:,}; "
            "use longer slices, or check the labels for a mistyped date"
        )
