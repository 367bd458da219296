"""The checks that the rows of every format go through. Each row that fails one is reported."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from adlbench.clock import DAY, iso_date
from adlbench.errors import InputError
from adlbench.readers import limits
from adlbench.readers.part import LEFT_OUT, REPAIRED, Part, flag
from adlbench.recording import IDLE

EARLIEST, LATEST = -25_567 * DAY, 84_006 * DAY  # the years 1900 and 2200
FAR_DAYS = 60
LONGEST_LABEL_DAYS = 300
IS_NUMBER = (pl.col("value") != 0) & (pl.col("value") != 1)  # one such reading makes its sensor numeric


class Kind(NamedTuple):
    table: str
    name: str
    start: str
    limit: limits.Limit


KINDS = (
    Kind("readings", "sensor", "time", limits.SENSORS),
    Kind("labels", "activity", "start", limits.ACTIVITIES),
)


def tables(parts: list[Part], *kinds: Kind) -> Iterator[tuple[Part, Kind, pl.DataFrame]]:
    for part in parts:
        for kind in kinds or KINDS:
            if (table := getattr(part, kind.table)).height:
                yield part, kind, table


Check = tuple[pl.Expr, str] | tuple[pl.Expr, str, pl.Expr]  # the arguments of `flag`


def _leave_out(part: Part, kind: Kind, table: pl.DataFrame, checks: list[Check]) -> pl.DataFrame:
    """Keep the rows that have no problem and fail no check, and give back the others."""
    wrong = [check[0] for check in checks]
    if "problem" in table.columns:
        wrong.append(pl.col("problem").is_not_null())
    failed = table.lazy().select(pl.any_horizontal(wrong).fill_null(False)).collect().to_series()
    bad = table.filter(failed).with_columns(pl.col("^problem$").cast(pl.String))
    for check in checks:
        bad = flag(bad, *check)
    table = table.drop("problem", strict=False)
    if bad.height:
        part.note_rows(bad, LEFT_OUT, pl.col("problem"))
        table = table.filter(~failed)
    if "repair" in table.columns:
        part.note_rows(table.filter(pl.col("repair").is_not_null()), REPAIRED, pl.col("repair"))
    setattr(part, kind.table, table.drop("repair", strict=False))
    return bad.select(pl.col("line").cast(pl.Int64), "problem")


def check_file(part: Part) -> None:
    """Leave out rows that are wrong in themselves, or refuse the file if most are."""
    total, bad = part.readings.height + part.labels.height, []
    for _, kind, table in tables([part]):
        name, start, end = pl.col(kind.name), pl.col(kind.start), pl.col("end")
        checks: list[Check] = [(start.is_null(), "the time is missing")]
        if "end" not in table.columns:
            table = table.with_columns(end=pl.lit(None, pl.Int64))
        if kind.table == "labels" or "value" not in table.columns:
            checks.append((end.is_null(), "the end is missing"))
        if kind.table == "readings":
            if "value" not in table.columns:
                table = table.with_columns(value=1.0)
            checks.append((~pl.col("value").is_finite().fill_null(False), "the value is missing"))
        text = name.cast(pl.String)
        # Names may be Categorical, and are few: only the distinct ones are measured.
        lengths = table.select(name.unique()).select(text.str.len_chars()).to_series().drop_nulls()
        unnamed = text.fill_null("") == "" if (lengths == 0).any() else name.is_null()
        checks.append((unnamed, f"the {kind.name} is missing"))
        if (lengths > limits.NAME_LENGTH.most).any():
            checks.append((text.str.len_chars() > limits.NAME_LENGTH.most, "the name {} is too long", text))
        absurd = ~start.is_between(EARLIEST, LATEST) | ~end.is_between(EARLIEST, LATEST)
        checks += [
            (absurd, "the year is before 1900 or after 2199"),
            (end < start, "it ends before it starts"),
        ]
        bad.append(_leave_out(part, kind, table, checks))
    if part.readings.height and part.readings["end"].is_not_null().any():
        _keep_on_intervals(part)
    if 2 * (count := sum(rows.height for rows in bad)) > total:
        first = pl.concat(bad).sort("line").head(3).rows()
        causes = "; ".join(f"line {line}: {problem}" for line, problem in first)
        raise InputError(f"{count:,} of its {total:,} rows cannot be read ({causes})", part.file, first[0][0])


def _keep_on_intervals(part: Part) -> None:
    """A reading with an end says that its sensor was on, so an interval with another value is not one."""
    value, end = pl.col("value"), pl.col("end")
    numeric = IS_NUMBER.any().over("sensor") & end.is_not_null()
    part.note_rows(part.readings.filter(numeric), REPAIRED, pl.lit("a number holds until the sensor's next"))
    table = part.readings.with_columns(end=pl.when(~numeric).then(end))
    _leave_out(part, KINDS[0], table, [(end.is_not_null() & (value == 0), "the sensor is off in it")])


def unify_spellings(parts: list[Part]) -> None:
    """Names that differ only in case, spacing or a full stop are one, spelled as most rows spell it."""
    for kind in KINDS:
        counts = [
            (part, table, table.group_by(name=kind.name).len().cast({"name": pl.String}))
            for part, _, table in tables(parts, kind)
        ]
        if not counts:
            continue
        totals = pl.concat(count for *_, count in counts).group_by("name").agg(pl.col("len").sum())
        tidy = pl.col("name").str.normalize("NFC").str.replace_all(r"(\x1b\[[0-9;]*m|[\s\p{Cc}])+", " ")
        key = pl.col("tidy").str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\p{Cf}|\.$", "")
        totals = totals.with_columns(tidy=tidy.str.strip_chars()).sort("len", "name", descending=True)
        totals = totals.with_columns(usual=pl.col("tidy").first().over(key))
        kind.limit.check(totals["usual"].n_unique(), counts[-1][0].file)
        odd = totals.filter(pl.col("name") != pl.col("usual"))
        name = pl.col(kind.name).cast(pl.String)
        usual = name.replace(odd["name"], odd["usual"])
        for part, table, _ in counts if odd.height else ():
            respelled = table.filter(name.is_in(odd["name"].implode()))
            part.note_rows(respelled, REPAIRED, pl.format("'{}' is read as '{}'", name, usual))
            setattr(part, kind.table, table.with_columns(usual))


def drop_repeats(parts: list[Part]) -> None:
    """A row that an earlier file also holds counts once. Repeats within one file are the file's own."""
    for kind in KINDS:
        earlier: list[tuple[str, int, int, set[str], pl.DataFrame]] = []
        found = list(tables(parts, kind))
        for part, _, table in found if len(found) > 1 else ():
            start = pl.col(kind.start)
            first, last = table.select(first=start.min(), last=start.max()).row(0)
            names = set(table[kind.name].unique())  # so that a file for each sensor needs no joins
            for file, other_first, other_last, other_names, other in earlier:
                if (
                    first > other_last
                    or last < other_first
                    or names.isdisjoint(other_names)
                    or table.is_empty()
                ):
                    continue
                keys = [key for key in table.columns if key != "line" and key in other.columns]
                shared = other.filter(start.is_between(first, last)).select(keys)
                shared = shared.cast({kind.name: table.schema[kind.name]})
                repeats = table.join(shared, on=keys, how="semi", nulls_equal=True)
                if repeats.height == table.height:
                    part.note(LEFT_OUT, f"its {table.height:,} {kind.table} are also in {file}")
                else:
                    part.note_rows(repeats, LEFT_OUT, pl.lit(f"the same row is in {file}"))
                table = table.join(shared, on=keys, how="anti", nulls_equal=True)
            setattr(part, kind.table, table)
            earlier.append((part.file, first, last, names, table))


def drop_strays(parts: list[Part]) -> None:
    """Leave out the few rows that lie months from all others, as a mistyped year puts them."""
    counts = [
        table.group_by(day=pl.col(kind.start) // DAY).len().with_columns(kind=pl.lit(kind.table))
        for _, kind, table in tables(parts)
    ]
    if not counts:
        return
    day, rows = pl.col("day"), pl.col("len")
    stretches = (
        pl.concat(counts)
        .sort("day")
        .group_by(stretch=(day.diff() > FAR_DAYS).fill_null(False).cum_sum())
        .agg(rows.sum(), days=day.unique(), kinds=pl.col("kind").n_unique())
    )
    firsts = pl.concat(counts).group_by("kind").agg(day.min())
    if stretches["kinds"].max() == 1 and firsts.height > 1:
        readings, labels = (iso_date(day) for day in firsts.sort("kind", descending=True)["day"])
        raise InputError(
            f"the labels begin on {labels} and the sensor readings on {readings}, and they never meet; "
            "check the dates, and that the files are of one home",
            next(tables(parts, KINDS[1]))[0].file,
        )
    # Readings and labels that agree on a far date are a second visit, however short.
    both = pl.col("kinds") > 1
    few = (
        pl.when(both).then((rows <= 3) & (both.sum() > 1)).otherwise((rows <= 3) | (rows <= rows.sum() / 20))
    )
    outweighed = (2 * rows <= rows.max()) | (~both & both.any())
    kept = np.concatenate(stretches.filter(~(few & outweighed))["days"].to_list())
    strays = sorted(set(pl.concat(counts)["day"]) - set(kept))
    first, last = int(kept.min()), int(kept.max())
    limits.DAYS.check(last - first, parts[0].file)
    for part, kind, table in tables(parts):
        start, end = pl.col(kind.start), pl.col("end")
        far = f"over {FAR_DAYS} days from the rest of the recording; is the date mistyped?"
        checks: list[Check] = [(end // DAY > last + FAR_DAYS, f"it ends {far}")]
        if strays:
            checks.insert(0, ((start // DAY).is_in(strays), f"it starts {far}"))
        if kind.table == "labels":
            endless = (end - start > LONGEST_LABEL_DAYS * DAY) & (pl.col("activity").cast(pl.String) != IDLE)
            checks.append((endless, f"it lasts over {LONGEST_LABEL_DAYS} days; is a year mistyped?"))
        _leave_out(part, kind, table, checks)
