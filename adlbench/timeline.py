"""A recording's slices and what its sensors did in them. It holds no label, so models may see all of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from adlbench import intervals
from adlbench.arrays import Features, Ints
from adlbench.clock import wall_clock
from adlbench.recording import Sensor


class Marks(NamedTuple):
    """Where binary features are 1: a sensor, from one slice to another, both included."""

    sensor: Ints
    first: Ints
    last: Ints


@dataclass(frozen=True, eq=False)
class Timeline:
    starts: Ints  # (slices,), rising, with gaps between periods
    length: int  # of a slice, in milliseconds
    period: Ints  # (slices,), the period that each slice lies in
    zone: str | None
    sensors: tuple[Sensor, ...]
    readings: pl.DataFrame

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def local_starts(self) -> Ints:
        return wall_clock(self.starts, self.zone)

    @cached_property
    def recorded_intervals(self) -> intervals.OnIntervals:
        period_starts = self.starts[np.diff(self.period, prepend=-1) != 0]
        return intervals.on_intervals(self.readings, self.sensors, period_starts)

    @cached_property
    def on_intervals(self) -> intervals.OnIntervals:
        return intervals.merge(self.recorded_intervals)

    @cached_property
    def changes(self) -> intervals.Changes:
        return intervals.changes(self.on_intervals)

    def slices_between(self, start: Ints, end: Ints) -> tuple[Ints, Ints]:
        """The first and last slice that each closed interval touches; first > last if it touches none."""
        first = np.searchsorted(self.starts, start - self.length, side="right")
        return first, np.searchsorted(self.starts, end, side="right") - 1

    def on_marks(self) -> Marks:
        sensor, on, off = self.on_intervals
        return Marks(sensor, *self.slices_between(on, off))

    def change_marks(self) -> Marks:
        time, sensor, _ = self.changes
        return Marks(sensor, *self.slices_between(time, time))

    def latest_marks(self) -> Marks:
        sensor, first, last = self.change_marks()
        sensor, first = sensor[first <= last], first[first <= last]
        period_end = np.searchsorted(self.period, self.period[first], side="right")
        return Marks(sensor, first, np.minimum(np.append(first[1:], len(self))[: len(first)], period_end) - 1)


@dataclass(frozen=True, eq=False)
class Sequence:
    """Consecutive slices of one day and period: the unit that models train on and decode."""

    features: Features  # (slices, features)
    timeline: Timeline
    span: slice  # of the timeline
    tag: str | None = None
    day: int = 0  # sequences of one day are held out together

    def __len__(self) -> int:
        return len(self.features)

    @property
    def times(self) -> Ints:
        return self.timeline.starts[self.span]
