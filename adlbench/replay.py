"""Play a recording into a live home, as its gateway would have sent it."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from time import monotonic, sleep
from typing import Any

import numpy as np
import polars as pl

from adlbench import intervals
from adlbench.arrays import Ints
from adlbench.client import Gateway
from adlbench.clock import DAY, SECOND, wall_clock
from adlbench.errors import InputError
from adlbench.periods import parse_time, periods_of
from adlbench.protocols.unlabelled import periods_to_label
from adlbench.readers.zones import to_utc
from adlbench.recording import Recording, display_names

BATCH, ANNOTATIONS_AT_ONCE = 2_000, 500
TICK = 0.5  # seconds between batches, while it keeps to a speed
DAYS_BEFORE = 7  # that a live replay sends first, so that there is a usual to compare with


@dataclass(frozen=True, eq=False)
class Script:
    """What to send, in UTC milliseconds."""

    events: pl.DataFrame  # sensor, time and value, in order of time
    annotations: pl.DataFrame  # activity, start and end, in order of end
    spans: list[tuple[int, int]]  # in which the home was observed, with both ends
    start: int  # what is earlier is sent at once


def script(
    recording: Recording,
    zone: str,
    *,
    live_at: int | None = None,
    start: str | None = None,
    end: str | None = None,
    annotations: bool = False,
    resident: str | None = None,
) -> Script:
    """For a home in `zone`. With `live_at`, moved by whole days so that `start` falls on that time's day."""
    if recording.readings.is_empty():
        raise InputError("the recording has no readings to replay")
    observed = _observed(recording)
    first = parse_time(start, recording.zone) if start else int(observed[0, 0])
    last = parse_time(end, recording.zone) - 1 if end else None
    if first >= observed[-1, 1] or (last is not None and last < max(first, observed[0, 0])):
        raise InputError("none of the recording lies between this start and end")
    shift = 0
    if live_at is not None:
        day, last_day = wall_clock(np.array([first, last or observed[-1, 1]]), recording.zone) // DAY
        day = day if start else max(day, min(day + DAYS_BEFORE, last_day - 1))
        shift = int(wall_clock(np.array([live_at]), zone)[0] // DAY - day) * DAY

    def placed(times: Ints) -> pl.Series:
        if recording.zone and live_at is None:
            return pl.Series(times)
        wall = pl.DataFrame({"time": wall_clock(times, recording.zone) + shift})
        return wall.select(to_utc(pl.col("time"), zone)).to_series()

    def moved(table: pl.DataFrame, *columns: str) -> pl.DataFrame:
        return table.with_columns(placed(table[name].to_numpy()).alias(name) for name in columns)

    reports = moved(recording.readings.filter(pl.col("end").is_null()), "time")
    spells = moved(recording.readings.drop_nulls("end"), "time", "end")
    events = _events(replace(recording, readings=pl.concat([reports, spells.sort("sensor", "time", "end")])))
    labels = moved(_labels(recording, resident), "start", "end") if annotations else recording.labels.clear()
    ends: Any = pl.concat([events["time"], labels["end"]]).max()
    finish = ends if last is None else min(ends, placed(np.array([last]))[0])
    edges = placed(observed.ravel()).to_numpy().reshape(-1, 2).tolist()
    spans = [(opens, min(closes, finish)) for opens, closes in edges if opens <= finish]
    return Script(
        events.filter(pl.col("time") <= finish),
        labels.filter(pl.col("start") <= finish)
        .with_columns(pl.col("end").clip(upper_bound=finish))
        .sort("end"),
        [*spans, (finish, finish)],
        placed(np.array([first]))[0],
    )


def _observed(recording: Recording) -> Ints:
    """(stretches, 2). Labels count as well as readings, since no sensor fires while the resident is away."""
    both = [periods_to_label(recording, None, None), periods_of(recording)]
    start, end = pl.concat(each.select("start", "end") for each in both).sort("start").to_numpy().T
    merged = intervals.merge(intervals.OnIntervals(np.zeros_like(start), start, end))
    return np.column_stack([merged.on, merged.off])


def _events(recording: Recording) -> pl.DataFrame:
    """On-intervals become an on and an off report."""
    readings, sensors = recording.readings, recording.sensors
    spells = intervals.on_intervals(readings.drop_nulls("end"), sensors, np.zeros(0, np.int64))
    sensor, on, off = intervals.merge(spells)
    edges = (
        pl.DataFrame({"sensor": sensor, "time": at}).with_columns(value=v)
        for at, v in ((on, 1.0), (off, 0.0))
    )
    reports = readings.filter(pl.col("end").is_null()).drop("end")
    events = pl.concat([reports, *edges], how="vertical_relaxed")
    # A site keeps each event once, which would turn a majority at one instant into a draw.
    side = pl.when(pl.col("value") > 0).then(1).otherwise(-1)
    numeric = pl.col("sensor").is_in([position for position, each in enumerate(sensors) if each.numeric])
    events = events.filter(numeric | (side * side.sum().over("sensor", "time") >= 0)).unique()
    names = pl.Series(display_names(sensors)).gather(events["sensor"])
    return events.with_columns(sensor=names).sort("time", "sensor", "value")


def _labels(recording: Recording, resident: str | None) -> pl.DataFrame:
    labels, residents = recording.labels, recording.residents
    if resident not in residents and (resident or len(residents) > 1):
        named = ", ".join(residents) or "nobody"
        raise InputError(f"choose with --resident whose activities to send; the recording names {named}")
    if resident is not None:
        labels = labels.filter((pl.col("resident") == resident) | pl.col("resident").is_null())
    names = pl.Series(display_names(recording.activities), dtype=pl.String).gather(labels["activity"])
    return labels.select("start", "end", activity=names)


def play(
    script: Script, gateway: Gateway, speed: float, now: int, progress: Callable[[int], None] = lambda _: None
) -> Counter[str]:
    """At `speed` times real time, but never ahead of the site's clock, which shows `now`.

    Returns the site's counts. `progress` hears each time that has been reached.
    """
    counts: Counter[str] = Counter()
    times, ends = script.events["time"].to_numpy(), script.annotations["end"].to_numpy()
    sent = noted = 0
    for since, until in _steps(script, speed, now):
        stop = int(np.searchsorted(times, until, side="right"))
        for head in range(sent, stop, BATCH) or [stop]:
            tail = min(head + BATCH, stop)
            reached = until if tail == stop else int(times[tail - 1])
            receipt = gateway.post(script.events[head:tail].to_dicts(), min(since, reached), reached)
            if receipt["refused"]:
                raise InputError(f"the site refused an event: {receipt['refused'][0]['reason']}")
            counts.update(stored=receipt["stored"], repeated=receipt["repeated"])
            since = max(since, reached)
            progress(reached)
        sent, over = stop, int(np.searchsorted(ends, until, side="right"))
        for rows in script.annotations[noted:over].iter_slices(ANNOTATIONS_AT_ONCE):
            gateway.annotate(rows.to_dicts())
        counts["annotations"] = noted = over
    return counts


def _steps(script: Script, speed: float, now: int) -> Iterator[tuple[int, int]]:
    """Each stretch of observed time as it falls due. Time that was not observed is skipped."""
    began = monotonic()
    origin, origin_at = script.start, began

    def due() -> int:
        paced = math.inf if math.isinf(speed) else origin + (monotonic() - origin_at) * SECOND * speed
        return int(min(paced, now + (monotonic() - began) * SECOND))

    for since, last in script.spans:
        if since > due():
            origin, origin_at = since, monotonic()
        while (until := due()) < last:
            if until >= since:
                yield since, until
                since = until
            sleep(TICK)
        yield since, last
