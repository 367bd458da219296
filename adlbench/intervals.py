"""From readings to the stretches of time in which each sensor was on."""

from typing import NamedTuple

import numpy as np
import polars as pl

from adlbench.arrays import Flags, Ints
from adlbench.recording import Sensor

NEVER = 2**62  # the off time of a sensor that is still on when its readings end


class OnIntervals(NamedTuple):
    """Closed intervals, sorted by sensor and then by on time."""

    sensor: Ints
    on: Ints
    off: Ints


class Changes(NamedTuple):
    """Every change of state, in order of time; at one time, the lowest sensor comes last."""

    time: Ints
    sensor: Ints
    turned_on: Flags


def on_intervals(readings: pl.DataFrame, sensors: tuple[Sensor, ...], period_starts: Ints) -> OnIntervals:
    """The intervals as recorded, which may overlap, and those between each on and off report."""
    recorded = readings.filter(pl.col("end").is_not_null()).select("sensor", on="time", off="end")
    reported = _pair_reports(
        *_states(readings.filter(pl.col("end").is_null()), sensors, period_starts), sensors
    )
    both = pl.concat([recorded, reported])
    return _arrays(both.sort("sensor", "on", "off") if recorded.height and reported.height else both)


def _states(
    reports: pl.DataFrame, sensors: tuple[Sensor, ...], period_starts: Ints
) -> tuple[Ints, Ints, Flags]:
    """Each report's sensor, time and state, and an off report wherever one lapses."""
    sensor, time = reports["sensor"].to_numpy(), reports["time"].to_numpy()
    on = reports["value"].to_numpy() > np.array([each.threshold for each in sensors])[sensor]
    if all(each.lasts is None and not each.resets for each in sensors):
        return sensor, time, on
    lapse = time + np.array([each.lasts or NEVER for each in sensors])[sensor]
    # Just before the period, so that it opens with no change. A report at that very moment would undo it.
    reset = np.append(period_starts - 1, NEVER)[np.searchsorted(period_starts, time, side="right")]
    resets = np.array([each.resets for each in sensors], bool)[sensor]
    on &= ~(resets & (time == reset))
    lapse = np.where(resets, np.minimum(lapse, reset), lapse)
    following = np.where(np.roll(_starts_group(sensor), -1), NEVER // 2, np.roll(time, -1))
    lapsed = np.flatnonzero(on & (lapse < following))
    places = lapsed + 1
    return (
        np.insert(sensor, places, sensor[lapsed]),
        np.insert(time, places, lapse[lapsed]),
        np.insert(on, places, False),
    )


def _pair_reports(sensor: Ints, time: Ints, on: Flags, sensors: tuple[Sensor, ...]) -> pl.DataFrame:
    """Sensors start off. Reports that share a time have no order, so their majority sets the state.

    A draw leaves the state as it was, after a flicker to the other one.
    """
    heads = np.flatnonzero(_starts_group(sensor) | _starts_group(time))
    ons = np.add.reduceat(on, heads, dtype=np.int64)
    offs = np.diff(heads, append=len(time)) - ons
    sensor, time = sensor[heads], time[heads]
    first = _starts_group(sensor)
    decided = np.maximum.accumulate(np.where((ons != offs) | first, np.arange(len(time)), 0))
    after = (ons > offs)[decided]
    before = np.roll(after, 1) & ~first
    flickers = (ons > 0) & (offs > 0) | np.array([each.shared for each in sensors], bool)[sensor]
    flickers &= before == after
    opens, closes = (after & ~before) | flickers, (before & ~after) | flickers
    still_on = after & np.roll(first, -1)
    off = np.column_stack([time, np.full(len(time), NEVER)])[np.column_stack([closes, still_on])]
    return pl.DataFrame({"sensor": sensor[opens], "on": time[opens], "off": off})


def merge(intervals: OnIntervals) -> OnIntervals:
    """Join a sensor's intervals that overlap or repeat. Two that only touch stay apart."""
    table = pl.DataFrame(intervals._asdict())
    reach = pl.col("off").cum_max().over("sensor")
    apart = (pl.col("sensor") != pl.col("sensor").shift()) | (pl.col("on") >= pl.col("off").shift())
    table = table.with_columns(off=reach).with_columns(head=apart.fill_null(True))
    heads = table["head"].to_numpy()
    return OnIntervals(
        intervals.sensor[heads], intervals.on[heads], table["off"].to_numpy()[np.roll(heads, -1)]
    )


def changes(intervals: OnIntervals) -> Changes:
    time = np.column_stack([intervals.on, intervals.off]).ravel()
    sensor = np.repeat(intervals.sensor, 2)
    order = np.lexsort((-sensor, time))[: np.count_nonzero(time != NEVER)]
    return Changes(time[order], sensor[order], order % 2 == 0)


def _starts_group(values: Ints) -> Flags:
    starts = np.ones(len(values), bool)
    starts[1:] = values[1:] != values[:-1]
    return starts


def _arrays(table: pl.DataFrame) -> OnIntervals:
    return OnIntervals(*(column.cast(pl.Int64).to_numpy() for column in table))
