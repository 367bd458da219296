"""The `kasteren2011` rules: what the program behind van Kasteren's 2011 benchmark tables does."""

from dataclasses import dataclass, fields
from functools import cached_property, partial

import numpy as np

from adlbench.arrays import Ints
from adlbench.clock import DAY, HOUR, SECOND, wall_clock
from adlbench.errors import InputError
from adlbench.protocols.annotation import annotate
from adlbench.protocols.protocol import Protocol
from adlbench.protocols.standard import holders
from adlbench.protocols.task import Task, check_size
from adlbench.recording import Recording
from adlbench.timeline import Marks, Timeline

# The activity ids that the benchmark keeps and ignores in houses A, B and C. Together they identify a house.
HOUSES = (
    ("1 4 5 6 10 13 15 16 17", "3 18 19 20 22 23 25"),
    ("1 4 5 6 10 11 13 15 17 24 31 32", "9 16 29 33 34 35 36 37 38 40 42 43 44"),
    ("1 3 4 5 6 7 9 10 11 12 13 14 15 16 17", "22 28"),
)


def published_ignore(recording: Recording) -> list[str]:
    """The activities that the benchmark leaves out, if this is one of its houses."""
    ids = {activity.id for activity in recording.activities}
    return next((ignored.split() for kept, ignored in HOUSES if ids == {*kept.split(), *ignored.split()}), [])


def _covered(start: Ints, end: Ints, origin: int, length: int) -> tuple[Ints, Ints]:
    return (start - origin) // length, -(-(end - origin) // length)


@dataclass(frozen=True, eq=False)
class Kasteren2011Timeline(Timeline):
    """Marks are laid on an unbroken grid from the first slice, and then placed on the slices that exist."""

    bounds: tuple[int, int] | None  # t0 and t1; a recording without labels has neither

    @cached_property
    def _grid(self) -> Ints:
        return (self.starts - self.starts[0]) // self.length

    @cached_property
    def _ranges(self) -> Marks:
        sensor, *times = self.recorded_intervals
        on, off = ((time + SECOND // 2) // SECOND * SECOND for time in times)
        if self.bounds:
            inside = (on >= self.bounds[0]) & (off <= self.bounds[1])
            sensor, on, off = sensor[inside], on[inside], off[inside]
        first, last = _covered(on, off, self.starts[0], self.length)
        return Marks(sensor, first, np.minimum(last, self._grid[-1] + 1))

    def _changes(self) -> tuple[Ints, Ints]:
        sensor, first, last = self._ranges
        return np.tile(sensor, 2), np.concatenate([first, last])

    def _placed(self, sensor: Ints, first: Ints, last: Ints) -> Marks:
        return Marks(sensor, self._grid.searchsorted(first), self._grid.searchsorted(last, "right") - 1)

    def on_marks(self) -> Marks:
        return self._placed(*self._ranges)

    def change_marks(self) -> Marks:
        sensor, slices = self._changes()
        return self._placed(sensor, slices, slices)

    def latest_marks(self) -> Marks:
        sensor, slices = self._changes()
        slices, sensor = np.divmod(np.unique(slices * len(self.sensors) + sensor), len(self.sensors))
        # The program does not extend a home's final change. In use, that one is the present.
        final = slices[-1:] if self.bounds else self._grid[-1:]
        return self._placed(sensor, slices, np.append(slices[1:], final)[: len(slices)])


def open_ended(timeline: Timeline) -> Timeline:
    """These slices with this protocol's features, for a recording that no labels begin or end."""
    parts = (getattr(timeline, field.name) for field in fields(Timeline))
    return Kasteren2011Timeline(*parts, bounds=None)  # type: ignore[misc]


def prepare(recording: Recording, protocol: Protocol) -> Task:
    if not recording.periods["annotated"].all():
        raise InputError(
            "kasteren2011 counts all time without a label as idle, and this recording has periods that were "
            "not annotated; use the standard protocol"
        )
    annotation = annotate(recording, protocol.ignore)
    length = protocol.slice_seconds * SECOND
    t0, t1 = int(annotation.start[0]), int(annotation.end[-1])
    count = -(-(t1 - t0) // length) + 1
    check_size(count, len(recording.sensors))
    truth = np.zeros(count, np.int16)
    firsts, lasts = _covered(annotation.start, annotation.end, t0, length)
    for first, last, label in zip(firsts, lasts, annotation.label, strict=True):
        if label:
            truth[first : last + 1] = label

    starts = t0 + length * np.arange(count)
    local = np.maximum.accumulate(wall_clock(starts, recording.zone))
    dropped = np.searchsorted(local, (local[0] // DAY + 1) * DAY + protocol.day_cut_hour * HOUR)
    period = np.zeros(count - dropped, np.int64)
    timeline = Kasteren2011Timeline(
        starts[dropped:], length, period, recording.zone, recording.sensors, recording.readings, (t0, t1)
    )
    return Task.assemble(
        protocol, timeline, annotation.classes, truth[dropped:], [None], partial(holders, annotation)
    )
