"""The `kasteren2011` rules: what the program behind van Kasteren's 2011 benchmark tables does."""

from dataclasses import dataclass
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
    """Marks are laid from t0, so those in the dropped first day have negative positions."""

    t0: int
    t1: int

    @cached_property
    def _ranges(self) -> Marks:
        sensor, *times = self.recorded_intervals
        on, off = ((time + SECOND // 2) // SECOND * SECOND for time in times)
        inside = (on >= self.t0) & (off <= self.t1)
        return Marks(sensor[inside], *_covered(on[inside], off[inside], self.starts[0], self.length))

    def on_marks(self) -> Marks:
        return self._ranges

    def change_marks(self) -> Marks:
        sensor, first, last = self._ranges
        slices = np.concatenate([first, last])
        return Marks(np.tile(sensor, 2), slices, slices)

    def latest_marks(self) -> Marks:
        sensor, slices, _ = self.change_marks()
        slices, sensor = np.divmod(np.unique(slices * len(self.sensors) + sensor), len(self.sensors))
        return Marks(sensor, slices, np.append(slices[1:], slices[-1:]))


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
        starts[dropped:], length, period, recording.zone, recording.sensors, recording.readings, t0, t1
    )
    return Task.assemble(
        protocol, timeline, annotation.classes, truth[dropped:], [None], partial(holders, annotation)
    )
