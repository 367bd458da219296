"""From a recording to its overview."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import polars as pl

from adlbench import intervals
from adlbench.arrays import Flags, Ints
from adlbench.overview import activities, findings
from adlbench.overview.store import BLOCK, Overview
from adlbench.periods import periods_of
from adlbench.recording import IDLE, Recording, display_names, is_idle

MOST_RESIDENTS = 10  # a file can name any number
ROWS_AT_ONCE = 250_000


def build(recording: Recording) -> Overview:
    periods = periods_of(recording)
    start, end = _extent(recording, periods)
    names = display_names(recording.activities)
    classes = [
        IDLE,
        *(name for name, each in zip(names, recording.activities, strict=True) if not is_idle(each)),
    ]
    residents: list[str | None] = list(recording.residents[:MOST_RESIDENTS])
    if len(residents) < 2:
        residents = [None] if len(classes) > 1 else []
    lives = [activities.life_of(recording, resident, classes, periods) for resident in residents]

    numeric = np.array([sensor.numeric for sensor in recording.sensors], bool)
    on_first, on_start, on_total = _on_intervals(recording, numeric, periods["start"].to_numpy(), end)
    readings = recording.readings
    values = readings.filter(
        pl.col("sensor").is_in(np.flatnonzero(numeric).tolist()), pl.col("value").is_finite()
    )
    value_first = np.searchsorted(values["sensor"].to_numpy(), np.arange(len(numeric) + 1))
    value_time, value = values["time"].to_numpy(), values["value"].to_numpy()
    blocks = np.arange(0, len(value), BLOCK)
    firings = np.zeros((len(lives), len(numeric), len(classes)), np.int32)
    for sensor, is_numeric in enumerate(numeric):
        first, times = (value_first, value_time) if is_numeric else (on_first, on_start)
        for resident, life in enumerate(lives):
            firings[resident, sensor] = life.count(times[first[sensor] : first[sensor + 1]])

    none = np.zeros(0, np.int64)
    shape = (len(lives), len(classes))
    overview = Overview(
        start=start,
        end=end,
        zone=recording.zone,
        sensors=display_names(recording.sensors),
        numeric=numeric.tolist(),
        lasts=[sensor.lasts for sensor in recording.sensors],
        classes=classes,
        residents=residents,
        findings=[],
        own_periods=not recording.periods.is_empty(),
        period_start=periods["start"].to_numpy(),
        period_end=periods["end"].to_numpy(),
        period_tag=np.array(periods["tag"].fill_null("").to_list(), str),
        period_annotated=periods["annotated"].to_numpy(),
        on_first=on_first,
        on_start=on_start,
        on_total=on_total,
        value_first=value_first,
        value_time=value_time,
        value=value,
        block_low=np.minimum.reduceat(value, blocks),
        block_high=np.maximum.reduceat(value, blocks),
        span_first=np.cumsum([0, *(len(life.spans.start) for life in lives)]),
        span_start=np.concatenate([none, *(life.spans.start for life in lives)]),
        span_end=np.concatenate([none, *(life.spans.end for life in lives)]),
        span_class=np.concatenate([none, *(life.spans.label for life in lives)]),
        labels=np.reshape([life.labels for life in lives], shape),
        median=np.reshape([life.median for life in lives], shape),
        held=np.reshape([life.held for life in lives], (*shape, activities.HALF_HOURS)),
        firings=firings,
    )
    overview.findings.extend(findings.find(overview, readings, [life.days for life in lives]))
    return overview


def _extent(recording: Recording, periods: pl.DataFrame) -> tuple[int, int]:
    """Half-open, so it ends just after the last reading."""
    tables = (recording.readings, recording.labels, periods)
    columns = [table[name] for table in tables for name in ("time", "start", "end") if name in table.columns]
    times = (
        pl.Series([bound for column in columns for bound in (column.min(), column.max())]).drop_nulls().sort()
    )
    return times[0], times[-1] + 1


def _on_intervals(
    recording: Recording, numeric: Flags, period_starts: Ints, end: int
) -> tuple[Ints, Ints, Ints]:
    counts = np.zeros(len(numeric), np.int64)
    starts, lengths = [np.zeros(0, np.int64)], [np.zeros(1, np.int64)]
    for readings in _batches(recording.readings):
        binary = readings.filter(~numeric[readings["sensor"].to_numpy()])
        sensor, on, off = intervals.merge(intervals.on_intervals(binary, recording.sensors, period_starts))
        counts += np.bincount(sensor, minlength=len(counts))
        starts.append(on)
        lengths.append(np.minimum(off, end) - on)
    total = np.concatenate(lengths)
    return np.append(0, np.cumsum(counts)), np.concatenate(starts), np.cumsum(total, out=total)


def _batches(readings: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Whole sensors, a few at a time: pairing reports takes many times their own memory."""
    sensor = readings["sensor"].to_numpy()
    heads = np.unique(np.searchsorted(sensor, sensor[::ROWS_AT_ONCE]))
    for first, stop in pairwise([*heads.tolist(), len(sensor)]):
        yield readings[first:stop]
