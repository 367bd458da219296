"""Take the labels of chosen days out of a recording, so that nothing in what is left follows from them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from adlbench.arrays import Ints
from adlbench.clock import DAY, HOUR, SECOND, iso_date, wall_clock
from adlbench.errors import InputError
from adlbench.periods import periods_of
from adlbench.protocols.protocol import THROUGH, Protocol, day_range
from adlbench.protocols.ucami import annotated_slots
from adlbench.recording import PERIODS, REPORT, Recording

CUT_HOUR = Protocol().day_cut_hour
NO_DAYS = "none"
FOREVER = 2**62
_LAST = re.compile(r"(?i)(?:the )?(?:last )?([0-9]{1,6})(?: days?)?|(?:the )?last day")

Window = tuple[int, int]  # half-open


class Split(NamedTuple):
    public: Recording  # the test days are its periods that are not annotated
    secret: Recording  # all labels, the periods that they observe and the import report, but no readings
    days: list[str]  # the test days


def hide(recording: Recording, choice: str) -> Split | None:
    """Hide the days of the recording's answer key, and those chosen: dates, ranges or `last N days`."""
    key, choice = recording.answer_key, " ".join(choice.split())
    if key and annotated_slots(recording).is_empty():
        raise InputError(
            "the test days' truth needs 'time-slots training.csv' and activity files to train on"
        )
    whole = _with_key(recording)
    slots = annotated_slots(whole)
    times = pl.concat([whole.readings["time"], whole.readings["end"].drop_nulls()])
    # Which days can be tested must not depend on their labels: a format's slots or the readings tell.
    testable = _days_of((slots["start"] if slots.height else times).to_numpy(), whole.zone)
    ranges = [] if choice.casefold() in ("", NO_DAYS) else day_ranges(choice, testable)
    ranges += [(day, day) for day in _days_of(key.slots["start"].to_numpy(), whole.zone)] if key else []
    if not ranges:
        return None
    days = within(testable, ranges)
    if len(days) == len(testable):
        raise InputError(f"that hides all {len(days)} days, and leaves none to train on")
    windows = _windows(ranges, whole.zone)
    labels = _outside(whole.labels, windows)
    if whole.periods.is_empty():
        seen = whole.readings.filter(~_starts_in(windows, "time"))
        periods = _outside(periods_of(replace(whole, labels=labels, readings=seen)), windows)
    else:
        periods = _outside(whole.periods, windows)
    if not periods["annotated"].any() or labels.is_empty():
        raise InputError("no labels are left to train on")
    if slots.height:
        # The slots' own bounds: a period without slots may have taken its bounds from labels.
        tests = slots.filter(_starts_in(windows)).group_by("period")
        tested = tests.agg(pl.min("start"), pl.max("end"), pl.first("tag"))
    else:
        first, last = np.min(times.to_numpy()), np.max(times.to_numpy()) + 1
        bounds = np.clip(_windows([(day, day) for day in days], whole.zone), first, last)
        tested = pl.DataFrame({"start": bounds[:, 0], "end": bounds[:, 1], "tag": None})
    tested = tested.with_columns(annotated=False).select(PERIODS.names()).cast(PERIODS)
    blank = pl.when(~_starts_in(windows)).then("activity").alias("activity")
    public = _renumbered(
        replace(
            whole,
            labels=labels,
            slots=whole.slots.with_columns(blank).unique(),
            periods=pl.concat([periods, tested]).sort(pl.all()),
            origin=replace(whole.origin, report=REPORT.to_frame()),
        )
    )
    secret = replace(whole, periods=periods_of(whole), readings=whole.readings.clear())
    if key:  # a slot that the key lacks is still to be predicted, but its truth is unknown rather than idle
        known = pl.concat([annotated_slots(recording)["start"], key.slots["start"]])
        secret = replace(secret, slots=secret.slots.filter(pl.col("start").is_in(known.implode())))
    return Split(public, secret, days)


def day_ranges(choice: str, days: Sequence[str]) -> list[tuple[str, str]]:
    """The first and last date of each range, every one of which holds some of `days`."""
    if last := _LAST.fullmatch(choice.strip()):
        if not 0 < (count := int(last[1] or 1)) < len(days):
            raise InputError(f"choose at least one of the {len(days)} days, and leave at least one")
        return [(days[-count], str(date.max))]
    ranges = []
    for part in filter(str.strip, re.split(r"[,;]", choice)):
        try:
            ends = day_range(part.strip()).split(THROUGH)
        except ValueError as error:
            raise InputError(f"{error}, or a count such as 'last 3 days'") from None
        ranges.append((ends[0], ends[-1]))
        if not within(days, ranges[-1:]):
            raise InputError(
                f"{part.strip()} is none of the days, which lie between {days[0]} and {days[-1]}"
            )
    if not ranges:
        raise InputError(f"{choice!r} names no day")
    return ranges


def within(days: Sequence[str], ranges: Sequence[tuple[str, str]]) -> list[str]:
    return [day for day in days if any(first <= day <= last for first, last in ranges)]


def spell(days: Sequence[str]) -> tuple[str, ...]:
    """Sorted dates, with those that follow each other on the calendar as ranges."""
    dates = np.array(days, "datetime64[D]")
    runs = np.split(dates, np.flatnonzero(np.diff(dates).astype(int) > 1) + 1)
    return tuple(THROUGH.join(dict.fromkeys([str(run[0]), str(run[-1])])) for run in runs if len(run))


def _days_of(times: Ints, zone: str | None) -> list[str]:
    return [iso_date(day) for day in np.unique((wall_clock(times, zone) - CUT_HOUR * HOUR) // DAY)]


def _windows(ranges: Sequence[tuple[str, str]], zone: str | None) -> list[Window]:
    """In order, with those that touch joined."""

    def cut(day: str, later: int) -> int:
        if day == str(date.max):
            return FOREVER
        moment = datetime.fromisoformat(day) + timedelta(days=later, hours=CUT_HOUR)
        return int(moment.replace(tzinfo=ZoneInfo(zone) if zone else UTC).timestamp()) * SECOND

    windows: list[Window] = []
    for first, last in sorted(ranges):
        start, end = cut(first, 0), cut(last, 1)
        if windows and start <= windows[-1][1]:
            start, earlier_end = windows.pop()
            end = max(end, earlier_end)
        windows.append((start, end))
    return windows


def _starts_in(windows: list[Window], column: str = "start") -> pl.Expr:
    return pl.any_horizontal(pl.col(column).is_between(start, end, "left") for start, end in windows)


def _outside(table: pl.DataFrame, windows: list[Window]) -> pl.DataFrame:
    """The parts of its intervals that lie in no window."""
    start, end = pl.col("start"), pl.col("end")
    gaps = np.array([-FOREVER, *np.ravel(windows), FOREVER]).reshape(-1, 2).tolist()
    return pl.concat(
        table.filter(start < high, (end > low) | (start >= low)).with_columns(
            pl.col("start", "end").clip(low, high)
        )
        for low, high in gaps
        if low < high
    )


def _with_ids(recording: Recording, table: pl.DataFrame) -> pl.DataFrame:
    ids = pl.Series([activity.id for activity in recording.activities], dtype=pl.String)
    return table.with_columns(activity=ids.gather(table["activity"]))


def _renumbered(recording: Recording, key: Recording | None = None) -> Recording:
    """With just the activities that its own tables and the key's use."""
    parts = [recording, key] if key else [recording]
    built = Recording.build(
        pl.DataFrame(),
        pl.concat(_with_ids(part, part.labels) for part in parts),
        recording.origin,
        activities=[activity for part in parts for activity in part.activities],
        slots=pl.concat(_with_ids(part, part.slots) for part in parts),
    )
    return replace(
        recording, activities=built.activities, labels=built.labels, slots=built.slots, answer_key=None
    )


def _with_key(recording: Recording) -> Recording:
    """As if the answer key's slots had been annotated like the others."""
    if (key := recording.answer_key) is None:
        return recording
    starts = key.slots["start"].to_numpy()
    first, stop = np.searchsorted(starts, recording.periods.select("start", "end").to_numpy().T)
    periods = recording.periods.with_columns(pl.col("annotated") | pl.Series(stop > first))
    slots = recording.slots.filter(~pl.col("start").is_in(key.slots["start"].implode()))
    return _renumbered(replace(recording, periods=periods, slots=slots), key)
