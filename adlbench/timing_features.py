"""When each sensor changed, seen from each slice: the features of the `timing` model."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from adlbench.arrays import Features, Floats, Ints
from adlbench.clock import DAY, HOUR, MINUTE, SECOND
from adlbench.errors import InputError
from adlbench.representations import Representation
from adlbench.timeline import Timeline

WINDOWS = (1 * MINUTE, 4 * MINUTE, 15 * MINUTE)  # beyond the slice, on each side that may be looked at
LONG_AGO = 2 * DAY  # stands for never
FAR_BACK = 6  # of the sensors that changed last, so many are told apart by their order
MOST_CELLS = 10**9  # 4 GB
NIGHT = 3 * HOUR  # the time of day is counted from here, so that an evening is in one piece


def _scaled(milliseconds: Ints) -> Floats:
    """From 0 to 1, on a log scale."""
    return np.log1p(np.clip(milliseconds, 0, LONG_AGO) / (10 * SECOND)) / np.log1p(LONG_AGO / (10 * SECOND))


class _Slices:
    def __init__(self, timeline: Timeline) -> None:
        self.start, self.end = timeline.starts, timeline.starts + timeline.length
        self.opening = self.start[np.searchsorted(timeline.period, timeline.period)]
        self.closing = self.end[np.searchsorted(timeline.period, timeline.period, side="right") - 1]

    def since(self, times: Ints) -> Ints:
        """From the last of the times in the slice's period to the slice's end."""
        last = np.append(-(2**61), times)[np.searchsorted(times, self.end)]
        return np.where(last >= self.opening, self.end - last, LONG_AGO)

    def until(self, times: Ints) -> Ints:
        """From the slice's start to the next of the times in its period."""
        following = np.append(times, 2**61)[np.searchsorted(times, self.start)]
        return np.where(following < self.closing, following - self.start, LONG_AGO)

    def counts(self, times: Ints, ahead: bool) -> Iterator[Floats]:
        """How many of the times lie in the slice, and in each window with it."""
        first, stop = np.searchsorted(times, self.start), np.searchsorted(times, self.end)
        yield np.log1p(stop - first)
        for window in WINDOWS:
            yield np.log1p(stop - np.searchsorted(times, self.start - window))
            if ahead:
                yield np.log1p(np.searchsorted(times, self.end + window) - first)


def _share_on(on: Ints, off: Ints, slices: _Slices) -> Floats:
    edges = np.column_stack([on, np.minimum(off, np.maximum(on, slices.end[-1]))]).ravel()
    if not len(edges):
        return np.zeros(len(slices.start))
    total = np.append(0, np.cumsum(np.diff(edges) * (np.arange(len(edges) - 1) % 2 == 0)))

    def until(time: Ints) -> Ints:
        last = np.maximum(np.searchsorted(edges, time, side="right") - 1, 0)
        return total[last] + np.maximum(time - edges[last], 0) * (last % 2 == 0)

    return (until(slices.end) - until(slices.start)) / (slices.end - slices.start)


def _order(waits: Features) -> Features:
    """(slices, sensors): 1 for the sensor with the shortest wait, 1/2 for the next, and so on."""
    nearest = np.argsort(waits, axis=1, kind="stable")[:, :FAR_BACK]
    order = np.zeros_like(waits)
    np.put_along_axis(order, nearest, 1 / np.arange(1, nearest.shape[1] + 1), axis=1)
    return order * (waits < 1)


def timing_features(timeline: Timeline, ahead: bool) -> Features:
    slices, (sensor, on, off) = _Slices(timeline), timeline.on_intervals
    sensors, sides = len(timeline.sensors), 1 + ahead
    per_sensor = 2 + sides * (len(WINDOWS) + 2)
    if len(timeline) * sensors * per_sensor > MOST_CELLS:
        raise InputError(
            f"the timing features of {len(timeline):,} slices and {sensors:,} sensors are over the limit of "
            f"{MOST_CELLS:,} numbers; use longer slices"
        )
    clock = (timeline.local_starts - NIGHT) % DAY / DAY
    changes = timeline.changes.time
    general = [clock, np.sin(2 * np.pi * clock), np.cos(2 * np.pi * clock), *slices.counts(changes, ahead)]
    general += [_scaled(slices.since(changes)), _scaled(np.minimum(slices.end - slices.opening, 2 * HOUR))]
    if ahead:
        general += [_scaled(slices.until(changes)), _scaled(slices.since(changes) + slices.until(changes))]
        general += [_scaled(np.minimum(slices.closing - slices.start, 2 * HOUR))]

    features = np.empty((len(timeline), per_sensor * sensors + len(general)), np.float32)
    features[:, per_sensor * sensors :] = np.transpose(general)
    blocks = [features[:, n * sensors : (n + 1) * sensors] for n in range(per_sensor)]
    bounds = np.searchsorted(sensor, np.arange(sensors + 1))
    for n in range(sensors):
        own = slice(bounds[n], bounds[n + 1])
        times = np.column_stack([on[own], off[own]]).ravel()
        waits = [slices.since(times), *([slices.until(times)] if ahead else [])]
        columns = [*map(_scaled, waits), _share_on(on[own], off[own], slices), *slices.counts(times, ahead)]
        for block, column in zip(blocks, columns, strict=False):
            block[:, n] = column
    for side in range(sides):
        blocks[-1 - side][:] = _order(blocks[side])
    return features


TIMING = Representation(
    "Each sensor's changes around the slice, the time since its last and until its next, and the clock.",
    partial(timing_features, ahead=True),
    "real",
    looks_ahead=True,
)
TIMING_PAST = Representation(
    "The part of timing that looks only back, for online use.", partial(timing_features, ahead=False), "real"
)
