"""One clock for all of a home's files: the wall clock, or UTC beside the home's zone."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Literal
from zoneinfo import available_timezones

import polars as pl

from adlbench.clock import DAY, HOUR, wall_clock
from adlbench.errors import NeedsAnswer, Question
from adlbench.readers.part import REPAIRED, Context, Part
from adlbench.readers.rows import EARLIEST, LATEST, tables

# Tried first, so that offsets which many zones share get a familiar name.
_FAMILIAR = (
    "Europe/Berlin Europe/London Europe/Athens America/New_York America/Chicago America/Denver "
    "America/Los_Angeles Asia/Kolkata Australia/Sydney Australia/Adelaide Pacific/Auckland"
)
_ASK = "In which time zone is the home (for example Europe/Amsterdam, or UTC)?"


def settle(parts: list[Part], context: Context) -> str | None:
    """Find the home's zone, and move any wall-clock times that stand beside UTC times to UTC."""
    found = list(tables(parts))
    zoned = [part for part, _, table in found if "utc" in table.columns and table["utc"].any()]
    local = any(has_wall_times(table) for *_, table in found)
    zone = _zone(zoned, local, context) if zoned else None
    # A format's own periods and slots are on the wall clock, so there the readings stay on it too.
    if not zoned and "zone" in context.answers and not any(p.periods.height or p.slots.height for p in parts):
        zone = _asked(Question("zone", _ASK), context)
    for part, kind, table in found:
        if zone and has_wall_times(table):
            table = all_in_utc(table, [kind.start, "end"], zone)
            part.note(REPAIRED, f"times without an offset are read as the clock in {zone}")
        setattr(part, kind.table, table.drop("utc", strict=False))
    return zone


def has_wall_times(table: pl.DataFrame) -> bool:
    return "utc" not in table.columns or not table["utc"].all()


def all_in_utc(table: pl.DataFrame, names: list[str], zone: str) -> pl.DataFrame:
    """Read the named times as the clock in `zone`, in the rows that `utc` does not mark."""
    is_utc = pl.col("utc") if "utc" in table.columns else pl.lit(False)
    return table.with_columns(
        pl.when(is_utc).then(name).otherwise(to_utc(pl.col(name), zone)) for name in names
    )


def place_repeated_hour(part: Part, table: pl.DataFrame, context: Context) -> pl.DataFrame:
    """Move to UTC the rows that show themselves to reach into the second pass of an hour that occurs twice.

    They end before they start, or follow the step back in a file that is otherwise in order.
    """
    if "utc" in table.columns:
        return table
    name = "start" if "start" in table.columns else "time"
    start, end = pl.col(name), pl.col("end" if "end" in table.columns else name)
    step = start.forward_fill().diff()
    back = (step < 0) & (step > -HOUR) & ((step < 0).sum() * 10 <= pl.len() + 10)
    # With one date for both times, an end before the start has been moved to the next day.
    if "repair" in table.columns:
        end = pl.when(pl.col("repair").is_null()).then(end).otherwise(end - DAY)
    inverted = (end < start) & (end > start - HOUR)
    pairs = pl.concat(
        table.select(early=early, late=late, odd=odd & early.is_between(EARLIEST, LATEST)).filter("odd")
        for early, late, odd in ((start, start - step, back), (end, start, inverted))
    )

    def shown_by(zone: str) -> bool:
        return bool(pairs.select((_twice(pl.col("early"), zone) & _twice(pl.col("late"), zone)).any()).item())

    if pairs.is_empty() or not ("zone" in context.answers or any(map(shown_by, _FAMILIAR.split()))):
        return table
    zone = _asked(Question("zone", f"In {part.file} the clocks seem to go back an hour. {_ASK}"), context)
    if not shown_by(zone):
        return table
    twice = _twice(start, zone)
    second = twice & (back & twice & _twice(start - step, zone)).fill_null(False).cum_max().over(start // DAY)
    crosses = _twice(end, zone) & (second | (twice & inverted))
    moved = (second | crosses).fill_null(False)
    part.note_rows(table.filter(moved), REPAIRED, pl.lit("it is read as after the clocks went back"))
    times = {name: pl.when(second).then(_placed(start, zone, "latest")).otherwise(to_utc(start, zone))}
    if "end" in table.columns:
        times["end"] = (
            pl.when(crosses).then(_placed(end, zone, "latest")).otherwise(to_utc(pl.col("end"), zone))
        )
        times["repair"] = pl.when(~moved).then("repair")
    part.note(REPAIRED, f"times without an offset are read as the clock in {zone}")
    return table.with_columns(**times, utc=True)


def _placed(wall: pl.Expr, zone: str, which: Literal["earliest", "latest"] = "earliest") -> pl.Expr:
    moment = wall.cast(pl.Datetime("ms"))
    return moment.dt.replace_time_zone(zone, ambiguous=which, non_existent="null").cast(pl.Int64)


def _twice(wall: pl.Expr, zone: str) -> pl.Expr:
    return _placed(wall, zone) != _placed(wall, zone, "latest")


def to_utc(time: pl.Expr, zone: str) -> pl.Expr:
    # A time in the hour that the clocks skipped goes to the moment of the change, which keeps the order.
    hour = time // HOUR * HOUR
    return pl.coalesce(_placed(wall, zone) for wall in (time, hour + HOUR, hour + 25 * HOUR))


def _zone(zoned: list[Part], local: bool, context: Context) -> str | None:
    samples = [part.offsets for part in zoned if part.offsets.height]
    written = pl.concat(samples or [pl.DataFrame(schema={"offset": pl.Int64, "time": pl.Int64})])
    written = written.filter(pl.col("time").is_between(EARLIEST, LATEST))
    question = Question("zone", _ASK)
    if question.key not in context.answers:
        if (written["offset"] != 0).any():
            # Where whole files are in UTC, the others tell the zone.
            telling = [offsets for offsets in samples if (offsets["offset"] != 0).any()]
            if zone := _fitting(written) or _fitting(pl.concat(telling).join(written, on=written.columns)):
                return zone
            question = Question("zone", f"The offsets in {zoned[0].file} fit no one time zone. {_ASK}")
        elif local:
            question = Question("zone", f"{zoned[0].file} has times in UTC, and others have no zone. {_ASK}")
        elif samples:
            return "UTC"
        else:
            zoned[0].note(REPAIRED, "epoch times name no zone, so the home's clock is taken to show UTC")
            return None
    return _asked(question, context)


def _asked(question: Question, context: Context) -> str:
    answer = str(context.ask(question)).strip()
    zone = next((name for name in known_zones() if name.casefold() == answer.casefold()), None)
    if zone is None:
        raise NeedsAnswer(replace(question, problem=f"there is no time zone {answer!r}"))
    return zone


def _fitting(written: pl.DataFrame) -> str | None:
    """A zone whose clock had these offsets at these times."""
    times, offsets = written["time"].to_numpy(), written["offset"].to_numpy()
    fixed = f"Etc/GMT{-offsets[0] // HOUR:+}"
    return next((z for z in _candidates(fixed) if (wall_clock(times, z) - times == offsets).all()), None)


def _candidates(fixed: str) -> Iterator[str]:
    yield from filter(_known_to_polars, [fixed, *_FAMILIAR.split()])
    yield from (name for name in known_zones() if "/" in name)


@cache
def known_zones() -> list[str]:
    return sorted(filter(_known_to_polars, available_timezones()))


def _known_to_polars(zone: str) -> bool:
    try:
        pl.Series([0], dtype=pl.Datetime("ms")).dt.replace_time_zone(zone)
    except pl.exceptions.ComputeError:
        return False
    return True
