"""Which slice each row is about, and the refusal of a file whose rows do not fit."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from adlbench.arrays import Flags, Floats, Ints, Labels
from adlbench.clock import SECOND, iso_times
from adlbench.errors import InputError, NeedsAnswer
from adlbench.protocols import Task
from adlbench.readers.part import Context, flag
from adlbench.submission.names import ClassNames

OFFENDERS_SHOWN = 5
NO_FOLD = -1


class Predictions(NamedTuple):
    """For the whole timeline. What they hold for a slice that no fold tests means nothing."""

    classes: Labels  # (slices,)
    probabilities: Floats | None = None  # (slices, classes)


def testing_fold(task: Task) -> Ints:
    """For each slice, the position of the fold that tests it."""
    of_span = np.full(len(task.spans), NO_FOLD, np.int32)
    for index, fold in enumerate(task.folds):
        of_span[fold.test] = index
    return np.repeat(of_span, [span.slices.stop - span.slices.start for span in task.spans])


def nearest(starts: Ints, times: Ints) -> tuple[Ints, Ints]:
    """The position of the start that is closest to each time, and how far off it is."""
    position = np.searchsorted((starts[1:] + starts[:-1]) // 2, times)
    return position, np.abs(starts[position] - times)


def in_fitting_order(read: Callable[[Context], pl.DataFrame], file: str) -> pl.DataFrame:
    """Where 01/02 could be either date, take the order that leaves the fewest rows with a `problem`."""
    try:
        return read(Context([], {}))
    except NeedsAnswer as asked:
        question, line = asked.question, asked.line
    tables = (read(Context([], {question.key: order})) for order in question.choices)
    best, rival, *_ = sorted(tables, key=lambda table: table["problem"].count())
    if rival["problem"].count() == 0:
        raise InputError("the dates fit this benchmark in two orders; write them as 2024-03-01", file, line)
    return best


def as_in_template(texts: pl.Series, zone: str | None) -> pl.Series | None:
    """The times, if all are spelt as we spell them. Fixed widths are read several times faster."""
    if texts.has_nulls() or not (texts.str.len_bytes() == (25 if zone else 19)).all():
        return None
    times = texts.str.head(19).str.to_datetime("%Y-%m-%dT%H:%M:%S", time_unit="ms", strict=False, cache=False)
    times = times.cast(pl.Int64)
    if zone:
        tails = texts.str.tail(6)
        written = tails.unique()
        # An offset is how far before the epoch its first midnight lies.
        shifts = ("1970-01-01 00:00" + written).str.to_datetime(
            "%Y-%m-%d %H:%M%:z", time_unit="ms", strict=False
        )
        times += tails.replace_strict(written, shifts.cast(pl.Int64))
    return None if times.has_nulls() else times


def on_the_homes_clock(table: pl.DataFrame, columns: list[str], zone: str | None) -> pl.DataFrame:
    """In a home with a zone, a time without an offset is what its clocks showed."""
    in_utc = pl.col("utc") if "utc" in table.columns else pl.lit(False)
    if zone is None or table.select(in_utc.all()).item():
        return table
    for name in columns:
        wall = pl.col(name).cast(pl.Datetime("ms"))
        placed = wall.dt.replace_time_zone(zone, ambiguous="null", non_existent="null").cast(pl.Int64)
        table = table.with_columns(pl.when(in_utc).then(name).otherwise(placed).alias(name))
        reason = "the clocks changed at this time, so it needs its offset, as in the template"
        table = flag(table, pl.col(name).is_null(), reason)
    return table


def place(table: pl.DataFrame, task: Task, tested: Flags) -> pl.DataFrame:
    """Add the `slice` that starts at each row's `time`, and a `problem` if there is none or it is taken."""
    timeline = task.timeline
    table = flag(table, pl.col("time").is_null(), "the time is missing")
    position, distance = nearest(timeline.starts, table["time"].fill_null(0).to_numpy())
    # Spreadsheets drop or round fractions of a second.
    found = (distance < min(SECOND, timeline.length // 2)) & table["time"].is_not_null().to_numpy()
    wanted = found & tested[position]
    table = table.with_columns(slice=pl.Series(position))
    if wanted.all() and np.bincount(position).max(initial=0) <= 1:
        return table
    table = table.with_columns(
        slice=pl.when(pl.Series(wanted)).then("slice"),
        shown=iso_times(table["time"].fill_null(0).to_numpy(), timeline.zone),
    )
    table = flag(table, pl.lit(pl.Series(~found)), "no slice starts at {}", pl.col("shown"))
    table = flag(table, pl.col("slice").is_null(), "the slice at {} is only for training", pl.col("shown"))
    return flag_repeats(table, ["slice"], "time")


def flag_repeats(table: pl.DataFrame, columns: list[str], noun: str) -> pl.DataFrame:
    first = pl.col("line").min().over(columns)
    repeated = pl.when(pl.col("line") > first).then(
        pl.format(f"a duplicate of the {noun} on line {{}}", first)
    )
    return table.with_columns(problem=pl.coalesce("problem", repeated))


def missing_slices(table: pl.DataFrame, task: Task, tested: Flags) -> Ints:
    """The starts of the slices to predict that have no row."""
    missing = tested.copy()
    missing[table["slice"].drop_nulls().to_numpy()] = False
    return task.timeline.starts[missing]


def refuse_faults(table: pl.DataFrame, missing: Ints | None, names: ClassNames, file: str) -> None:
    def some(count: int, noun: str, offenders: list[str]) -> str:
        more = f"; and {count - len(offenders):,} more" * (count > len(offenders))
        return f"{count:,} {noun.format('s' * (count > 1))}: {'; '.join(offenders)}{more}."

    sentences = []
    if count := table["problem"].count():
        # The first of each kind come first, so that one common fault does not hide the others.
        kind = pl.col("problem").str.replace(r"(?s)'.*'|\d+$", "")
        faulty = table.drop_nulls("problem").sort(pl.int_range(pl.len()).over(kind), "line")
        first = faulty.head(OFFENDERS_SHOWN).sort("line").select("line", "problem").rows()
        sentences.append(some(count, "row{} cannot be used", [f"line {n}, {why}" for n, why in first]))
    if missing is not None and len(missing):
        times = iso_times(missing[:OFFENDERS_SHOWN], names.task.timeline.zone).to_list()
        sentences.append(some(len(missing), "missing slice{}", times))
    if count and table["class"].has_nulls():
        sentences.append(names.listing())
    if sentences:
        raise InputError(" ".join(sentences), file)
