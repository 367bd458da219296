"""When each sensor changed, seen from each slice: the features of the `timing` model.

The columns that look back come first, so `timing-past` is the left part of `timing`. Each part has the whole
home's columns, then a block with a column per sensor for each kind of feature.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from adlbench.arrays import Features, Floats, Ints
from adlbench.clock import DAY, HOUR, MINUTE, SECOND
from adlbench.errors import InputError
from adlbench.representations import Representation
from adlbench.timeline import Timeline

WINDOWS = (1 * MINUTE, 4 * MINUTE, 15 * MINUTE)  # beyond the slice, on each side that may be looked at
LONG_AGO = 2 * DAY  # stands for never
EDGE = 2 * HOUR  # further from a period's start or end, all is the same
FAR_BACK = 6  # of the sensors that changed last, so many are told apart by their order
MOST_CHANGES = 1000  # that a window tells apart
MOST_BYTES = 4 * 10**9
CELLS_AT_ONCE = 2**20  # slices times sensors
NIGHT = 3 * HOUR  # the time of day is counted from here, so that an evening is in one piece
STEPS = 255  # a feature is a whole number of these, from 0 to 1
FAR = 2**61


class Part(NamedTuple):
    home: int  # columns
    per_sensor: int

    def width(self, sensors: int) -> int:
        return self.home + self.per_sensor * sensors


PAST, AHEAD = Part(6 + len(WINDOWS), 4 + len(WINDOWS)), Part(4 + len(WINDOWS), 4 + len(WINDOWS))


def to_bytes(shares: Any) -> Features:
    return np.rint(shares * STEPS).astype(np.uint8)


def _wait(milliseconds: Ints) -> Features:
    tens = np.minimum(milliseconds, LONG_AGO).astype(np.float32) / (10 * SECOND)
    return to_bytes(np.log1p(tens) / float(np.log1p(LONG_AGO / (10 * SECOND))))


_COUNT = to_bytes(np.log1p(np.arange(MOST_CHANGES + 1)) / np.log1p(MOST_CHANGES))


class _Slices(NamedTuple):
    start: Ints
    end: Ints
    opening: Ints  # of its period
    closing: Ints
    clock: Floats  # from 0 to 1


class _Changes:
    """Those of a sensor or of the home, seen from some slices."""

    def __init__(self, times: Ints, slices: _Slices) -> None:
        self.times, self.slices = times, slices
        self.first, self.stop = times.searchsorted(slices.start), times.searchsorted(slices.end)
        last, following = times[self.stop - 1], times[self.first]
        self.since = np.where(last >= slices.opening, slices.end - last, LONG_AGO).clip(max=LONG_AGO)
        self.until = np.where(following < slices.closing, following - slices.start, LONG_AGO)

    def past(self) -> Iterator[Features]:
        yield _wait(self.since)
        for window in (0, *WINDOWS):
            yield _COUNT.take(self.stop - self.times.searchsorted(self.slices.start - window), mode="clip")

    def ahead(self) -> Iterator[Features]:
        yield from map(_wait, (self.until, self.since + self.until, np.minimum(self.since, self.until)))
        for window in WINDOWS:
            yield _COUNT.take(self.times.searchsorted(self.slices.end + window) - self.first, mode="clip")

    def share_on(self) -> Features:
        """A sensor's changes are on and off in turn, so it is on before each even place."""
        start, end = self.slices.start, self.slices.end
        base = self.first[0] - 1
        edges = self.times[base : self.stop[-1]].clip(min=start[0])
        total = np.append(0, np.cumsum(np.diff(edges) * ((base + np.arange(len(edges) - 1)) % 2)))

        def on_until(time: Ints, place: Ints) -> Ints:
            return total[place - 1 - base] + (time - edges[place - 1 - base]) * (place % 2 == 0)

        return to_bytes((on_until(end, self.stop) - on_until(start, self.first)) / (end - start))


def _order(waits: Ints) -> Features:
    """(sensors, slices): 1 for the sensor with the shortest wait, 1/2 for the next, and so on."""
    nearest = np.argsort(waits, axis=0, kind="stable")[:FAR_BACK]
    order = np.zeros(waits.shape, np.uint8)
    np.put_along_axis(order, nearest, to_bytes(1 / np.arange(1, len(nearest) + 1))[:, None], axis=0)
    return order * (waits < LONG_AGO)


def _blocks(columns: list[list[Features]]) -> Iterator[Features]:
    for block in zip(*columns, strict=True):
        yield from block


def _columns(slices: _Slices, all_times: Ints, own_times: list[Ints], ahead: bool) -> Iterator[Features]:
    home, sensors = _Changes(all_times, slices), [_Changes(times, slices) for times in own_times]
    angle, shape = 2 * np.pi * slices.clock, (len(sensors), len(slices.start))
    yield from map(to_bytes, (slices.clock, (1 + np.sin(angle)) / 2, (1 + np.cos(angle)) / 2))
    yield _wait(np.minimum(slices.end - slices.opening, EDGE))
    yield from home.past()
    yield from _blocks([[each.share_on(), *each.past()] for each in sensors])
    yield from _order(np.reshape([each.since for each in sensors], shape))
    if ahead:
        yield _wait(np.minimum(slices.closing - slices.start, EDGE))
        yield from home.ahead()
        yield from _blocks([list(each.ahead()) for each in sensors])
        yield from _order(np.reshape([each.until for each in sensors], shape))


def _features(timeline: Timeline, ahead: bool, packed: bool) -> Features:
    sensors, dtype = len(timeline.sensors), np.dtype(np.uint8 if packed else np.float32)
    width = PAST.width(sensors) + ahead * AHEAD.width(sensors)
    if len(timeline) * width * dtype.itemsize > MOST_BYTES:
        raise InputError(
            f"the timing features of {len(timeline):,} slices and {sensors:,} sensors are over the limit of "
            f"{MOST_BYTES / 1e9:g} GB; use longer slices"
        )
    start, end, period = timeline.starts, timeline.starts + timeline.length, timeline.period
    opening, closing = start[period.searchsorted(period)], end[period.searchsorted(period, "right") - 1]
    slices = _Slices(start, end, opening, closing, (timeline.local_starts - NIGHT) % DAY / DAY)
    sensor, on, off = timeline.on_intervals
    edges = np.column_stack([on, np.minimum(off, FAR)])
    bounds = pairwise(sensor.searchsorted(np.arange(sensors + 1)))
    own = [edges[first:stop].ravel() for first, stop in bounds]
    all_times, *own_times = (np.r_[-FAR, times, FAR] for times in (np.sort(edges, axis=None), *own))

    features, step = np.empty((len(timeline), width), dtype), max(CELLS_AT_ONCE // (sensors + 1), 1)
    for first in range(0, len(timeline), step):
        rows = slice(first, first + step)
        some = _Slices._make(each[rows] for each in slices)
        features[rows] = np.array(list(_columns(some, all_times, own_times, ahead))).T
    if not packed:
        features /= STEPS
    return features


@dataclass(frozen=True, kw_only=True)
class Packable(Representation):
    packed: Callable[[Timeline], Features]  # `to_bytes` of the features, made in a quarter of the memory


def _representation(description: str, ahead: bool) -> Packable:
    real, packed = (partial(_features, ahead=ahead, packed=each) for each in (False, True))
    return Packable(description, real, "real", looks_ahead=ahead, version=2, packed=packed)


TIMING = _representation(
    "Each sensor's changes around the slice, the time since its last and until its next, and the clock.", True
)
TIMING_PAST = _representation("The part of timing that looks only back, for online use.", False)
