"""What deserves a look: silent or stuck sensors, gaps and rare activities."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from adlbench.arrays import Flags, Ints
from adlbench.clock import DAY, HOUR
from adlbench.overview.store import Overview

SHOWN = 8  # of each kind, the worst first
GAP = 12 * HOUR
STUCK = DAY
SILENT = 2 * DAY
MISSED = 15  # a silence counts if the sensor would usually have fired in this many of its hours
FEW_READINGS = 10
MANY_READINGS = 100
FEW_LABELS = 5


class Finding(NamedTuple):
    kind: str
    weight: float
    subject: str
    text: str
    start: int | None = None
    end: int | None = None
    sensor: int | None = None


def find(overview: Overview, readings: pl.DataFrame, days: list[Ints]) -> list[dict[str, Any]]:
    """For each kind that occurs, its `count` and the worst `items`. `days` is (residents, classes)."""
    heard = np.zeros((overview.end - overview.start) // HOUR + 1, bool)
    for rows in readings.iter_slices(1_000_000):
        for times in (rows["time"], rows["end"].drop_nulls()):
            heard[(times.to_numpy() - overview.start) // HOUR] = True
    found = [*_gaps(overview, heard), *_sensors(overview, heard), *_rare(overview, days)]
    found.sort(key=lambda finding: -finding.weight)
    groups = {
        kind: [each for each in found if each.kind == kind] for kind in ("gap", "silent", "stuck", "rare")
    }
    keys = Finding._fields[2:]
    return [
        {
            "kind": kind,
            "count": len(group),
            "items": [dict(zip(keys, f[2:], strict=True)) for f in group[:SHOWN]],
        }
        for kind, group in groups.items()
        if group
    ]


def _length(ms: int) -> str:
    return f"{ms / HOUR:.0f} hours" if ms < 2 * DAY else f"{ms / DAY:,.1f} days"


def _gaps(overview: Overview, heard: Flags) -> Iterator[Finding]:
    starts, ends = overview.period_start, overview.period_end
    hours = np.concatenate([[-1], np.flatnonzero(heard), [len(heard)]])
    for before in np.flatnonzero((np.diff(hours) - 1) * HOUR >= GAP):
        start = overview.start + int(hours[before] + 1) * HOUR
        end = min(overview.start + int(hours[before + 1]) * HOUR, overview.end)
        # Nobody expects readings between the periods.
        near = slice(np.searchsorted(ends, start), np.searchsorted(starts, end))
        if not len(starts) or (ends[near].clip(max=end) - starts[near].clip(min=start)).sum() >= GAP:
            yield Finding("gap", end - start, "No sensor", f"reports for {_length(end - start)}", start, end)
    if not overview.own_periods:
        for before in np.flatnonzero(starts[1:] - ends[:-1] > DAY):
            start, end = int(ends[before]), int(starts[before + 1])
            text = f"for {_length(end - start)}, which count as unobserved"
            yield Finding("gap", end - start, "No label", text, start, end)


def _observed_clock(overview: Overview, heard: Flags) -> Ints:
    """The time up to each hour, less the home's gaps and what lies between periods: no sensor is to blame."""
    running = np.convolve(heard, np.ones(GAP // HOUR), "full")[: len(heard)] > 0
    if len(overview.period_start):
        hours = overview.start + HOUR * np.arange(len(heard))
        begun = np.searchsorted(overview.period_start, hours + HOUR)
        running &= begun > np.searchsorted(overview.period_end, hours, "right")
    return np.append(0, np.cumsum(running)) * HOUR


def _sensors(overview: Overview, heard: Flags) -> Iterator[Finding]:
    awake = _observed_clock(overview, heard)
    opening = min(overview.period_start[:1], default=overview.start)
    closing = max(overview.period_end[-1:], default=overview.end)

    def longest(starts: Ints, ends: Ints, least: int) -> tuple[int, int, int]:
        """The longest stretch by that clock, and its length on it: 0 unless `least`, or half of all."""
        long = np.flatnonzero(ends - starts >= least)
        if not len(long):
            return 0, 0, 0
        bounds = (np.array([starts[long], ends[long]]) - overview.start) // HOUR
        lengths = awake[bounds[1]] - awake[bounds[0]]
        worst = long[lengths.argmax()]
        length = int(lengths.max()) if lengths.max() >= min(least, awake[-1] // 2) else 0
        return int(max(starts[worst], opening)), int(min(ends[worst], closing)), length

    for sensor, name in enumerate(overview.sensors):
        if overview.numeric[sensor]:
            rows = slice(*overview.value_first[sensor : sensor + 2])
            on = off = overview.value_time[rows]
            values = overview.value[rows]
            if len(values) >= FEW_READINGS and values.min() == values.max():
                text = f"reports {values[0]:g} all {len(values):,} times"
                yield Finding("stuck", np.inf, name, text, sensor=sensor)
        else:
            first, stop = overview.on_first[sensor : sensor + 2]
            on = overview.on_start[first:stop]
            off = on + np.diff(overview.on_total[first : stop + 1])
            start, end, length = longest(on, off, STUCK)
            if length:
                yield Finding(
                    "stuck", length, name, f"stays on for {_length(end - start)}", start, end, sensor
                )
        if not len(on):
            yield Finding("silent", np.inf, name, "never turns on", sensor=sensor)
            continue
        start, end, length = longest(np.append(overview.start, off), np.append(on, overview.end), SILENT)
        if not length or len(on) < FEW_READINGS:
            continue
        # By hours, since firings come in bursts.
        busy_hours = 1 + np.count_nonzero(np.diff(on // HOUR))
        rest = int(awake[-1] - length)
        if busy_hours * length >= MISSED * rest or (len(on) >= MANY_READINGS and length >= 3 * rest):
            yield Finding("silent", length, name, f"is silent for {_length(end - start)}", start, end, sensor)


def _rare(overview: Overview, days: list[Ints]) -> Iterator[Finding]:
    for resident, labels, spread in zip(overview.residents, overview.labels, days, strict=True):
        whose = f" for resident {resident}" if resident else ""
        for label in np.flatnonzero((labels > 0) & ((labels < FEW_LABELS) | (spread == 1))):
            count = int(labels[label])
            text = f"has {count:,} label{'s' * (count > 1)}{whose}"
            if spread[label] == 1:
                text += ", on one day only"
            yield Finding("rare", -count * int(spread[label]), overview.classes[label], text)
