"""From a table of text, whatever file it came in, to readings or labels."""

from collections.abc import Mapping

import polars as pl

from adlbench.clock import DAY, HOUR
from adlbench.readers.part import Context, Part, flag
from adlbench.readers.times import parse_times
from adlbench.readers.values import STATES, parse_values

_CLOCK_ONLY = r"^\d{1,2}[:h]\d|^\d{1,2}\.\d\d(\.\d\d)?$"
_DATES = {"time": ["date"], "start": ["start_date", "date"], "end": ["end_date", "start_date", "date"]}
_LONGEST_NIGHT = 18 * HOUR


def fill(part: Part, table: pl.DataFrame, context: Context, states: Mapping[str, float] = STATES) -> Part:
    """`table` has `line`, perhaps `problem`, and a text column for each of the roles in `columns`."""
    return sort_out(part, read_times(part, table, context), context, states)


def read_times(part: Part, table: pl.DataFrame, context: Context) -> pl.DataFrame:
    """Join dates to times of day, and turn them into milliseconds."""
    times = [name for name in _DATES if name in table.columns]
    has = set(table.columns)
    if "end" in has:
        table = table.with_columns(
            same_date=pl.col("end").str.contains(_CLOCK_ONLY) & ("end_date" not in has)
        )
    for name in times:
        if date := next((date for date in _DATES[name] if date in has), None):
            day = pl.col(date).str.replace(r"[ T]00?:00(:00(\.0+)?)?$", "")
            joined = pl.when(pl.col(name).str.contains(_CLOCK_ONLY)).then(day + " " + pl.col(name))
            table = table.with_columns(joined.otherwise(name).alias(name))
    table = table.drop("date", "start_date", "end_date", strict=False)
    table, part.offsets = parse_times(table, times, part.file, context)
    if "end" in has:
        table = _past_midnight(flag(table, pl.col("end").is_null(), "the end is missing"))
    return table


def sort_out(part: Part, table: pl.DataFrame, context: Context, states: Mapping[str, float] = STATES) -> Part:
    """Make a table whose times have been read the part's labels or its readings."""
    has = set(table.columns)
    if "activity" in has:
        part.labels = table
        if "resident" in has:
            part.labels = table.with_columns(pl.col("resident").replace("", None))
        return part
    if "value" in has:
        table = parse_values(table, part.file, context, states)
    elif "end" not in has:
        table = table.with_columns(end="time")
    part.readings = table.rename({"start": "time"}, strict=False)
    return part


def _past_midnight(table: pl.DataFrame) -> pl.DataFrame:
    """Where a row has one date for both its times, 23:00 to 07:00 ends on the next day."""
    start, end = pl.col("start"), pl.col("end")
    overnight = pl.col("same_date") & (end < start) & (end + DAY - start <= _LONGEST_NIGHT)
    return table.with_columns(
        end=pl.when(overnight).then(end + DAY).otherwise(end),
        repair=pl.when(overnight).then(pl.lit("its end is read as on the next day")),
    ).drop("same_date")
