"""A recording's periods of observation, and corrections to them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from adlbench.clock import DAY
from adlbench.errors import InputError
from adlbench.protocols.annotation import annotate
from adlbench.protocols.standard import observed_periods
from adlbench.recording import PERIODS, Recording

MOST_PERIODS = 20_000
MOST_FAULTS_TOLD = 20
TAG_LENGTH = 40
MARGIN = DAY  # how far a period may reach beyond the recording


class RowErrors(InputError):
    """What is wrong with each row, counted from 1."""

    def __init__(self, faults: Mapping[int, str]) -> None:
        self.rows = [f"Row {row}: {faults[row]}" for row in sorted(faults)[:MOST_FAULTS_TOLD]]
        if len(faults) > len(self.rows):
            self.rows.append(f"{len(faults) - len(self.rows):,} more rows have faults.")
        super().__init__(" ".join(self.rows))


def periods_of(recording: Recording) -> pl.DataFrame:
    """Its own, or those that `standard` derives from all its labels; none if it has no activity."""
    if not recording.periods.is_empty():
        return recording.periods
    try:
        derived = observed_periods(recording, annotate(recording, ()))
    except InputError:
        return recording.periods
    # A lone label of no length still gets a slice.
    end = pl.max_horizontal("end", pl.col("start") + 1).alias("end")
    return derived.select("start", end, tag=pl.lit(None, pl.String), annotated=True)


def parse_time(text: str, zone: str | None) -> int:
    """From ISO 8601. A time without an offset is on the home's clock."""
    try:
        moment = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        raise InputError(f"{text[:40]!r} is not a time such as 2024-01-31 08:30:00.") from None
    if moment.tzinfo and not zone:
        raise InputError(f"{text!r} has an offset, but this recording has no time zone; leave it out.")
    if not moment.tzinfo:
        moment = moment.replace(tzinfo=ZoneInfo(zone) if zone else UTC)
        if moment.utcoffset() != moment.replace(fold=1).utcoffset():
            raise InputError(f"the clocks in {zone} skip or repeat {text!r}; add its offset, as in +01:00.")
    return (moment - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(milliseconds=1)


def corrected(recording: Recording, rows: Sequence[Mapping[str, Any]], start: int, end: int) -> Recording:
    """With these periods, in any order: `start` and `end` as text, and optionally `tag` and `annotated`.

    `start` and `end` are the recording's extent. Its readings, labels and slots all stay.
    """
    if not 0 < len(rows) <= MOST_PERIODS:
        raise InputError(f"Give from 1 to {MOST_PERIODS:,} periods.")
    unknown = recording.periods.filter(~pl.col("annotated"))
    unknown_start, unknown_end = unknown["start"].to_numpy(), unknown["end"].to_numpy()
    faults, periods = {}, []
    for number, row in enumerate(rows, 1):
        try:
            first, last = (parse_time(row[key], recording.zone) for key in ("start", "end"))
            if last <= first:
                raise InputError("it must end after it starts.")
            if last <= start or first >= end:
                raise InputError("it lies outside the recording; check the date.")
            if first < start - MARGIN or last > end + MARGIN:
                raise InputError("it reaches more than a day beyond the recording; check the date.")
            tag, annotated = (row.get("tag") or "").strip(), row.get("annotated")
            if len(tag) > TAG_LENGTH or not tag.isprintable():
                raise InputError(f"a tag is one line of at most {TAG_LENGTH} characters.")
            known = np.searchsorted(unknown_end, first, "right") >= np.searchsorted(unknown_start, last)
            if annotated and not known and not _has_label(recording, first, last):
                raise InputError("it has no labels, so as an annotated period it would count as idle time.")
            periods.append(
                (first, last, number, tag or None, bool(known) if annotated is None else annotated)
            )
        except InputError as error:
            faults[number] = str(error)
    periods.sort()
    for earlier, later in pairwise(periods):
        if later[0] < earlier[1]:
            faults[later[2]] = f"it overlaps row {earlier[2]}."
    if faults:
        raise RowErrors(faults)
    table = pl.DataFrame([(*period[:2], *period[3:]) for period in periods], PERIODS, orient="row")
    if table.equals(periods_of(recording)):
        raise InputError("These are the periods that the dataset has already.")
    return replace(recording, periods=table)


def _has_label(recording: Recording, start: int, end: int) -> bool:
    return bool(((recording.labels["start"] < end) & (recording.labels["end"] > start)).any())
