"""One clock for all of a home's files: the wall clock, or UTC beside the home's zone."""

from collections.abc import Iterator
from functools import cache
from zoneinfo import available_timezones

import polars as pl

from adlbench.clock import HOUR, wall_clock
from adlbench.errors import InputError, Question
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
    local = any("utc" not in table.columns or not table["utc"].all() for *_, table in found)
    zone = _zone(zoned, local, context) if zoned else None
    for part, kind, table in found:
        if zone and not ("utc" in table.columns and table["utc"].all()):
            is_utc = pl.col("utc") if "utc" in table.columns else pl.lit(False)
            table = table.with_columns(
                pl.when(is_utc).then(name).otherwise(_to_utc(pl.col(name), zone))
                for name in (kind.start, "end")
            )
            part.note(REPAIRED, f"times without an offset are read as the clock in {zone}")
        setattr(part, kind.table, table.drop("utc", strict=False))
    return zone


def _to_utc(time: pl.Expr, zone: str) -> pl.Expr:
    def placed(wall: pl.Expr) -> pl.Expr:
        moment = wall.cast(pl.Datetime("ms"))
        return moment.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null").cast(pl.Int64)

    # A time in the hour that the clocks skipped goes to the moment of the change, which keeps the order.
    hour = time // HOUR * HOUR
    return pl.coalesce(placed(time), placed(hour + HOUR), placed(hour + 25 * HOUR))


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
    answer = str(context.ask(question)).strip()
    zone = next((name for name in _zones() if name.casefold() == answer.casefold()), None)
    if zone is None:
        raise InputError(f"there is no time zone {answer!r}; give a name such as Europe/Amsterdam")
    return zone


def _fitting(written: pl.DataFrame) -> str | None:
    """A zone whose clock had these offsets at these times."""
    times, offsets = written["time"].to_numpy(), written["offset"].to_numpy()
    fixed = f"Etc/GMT{-offsets[0] // HOUR:+}"
    return next((z for z in _candidates(fixed) if (wall_clock(times, z) - times == offsets).all()), None)


def _candidates(fixed: str) -> Iterator[str]:
    yield from filter(_known_to_polars, [fixed, *_FAMILIAR.split()])
    yield from (name for name in _zones() if "/" in name)


@cache
def _zones() -> list[str]:
    return sorted(filter(_known_to_polars, available_timezones()))


def _known_to_polars(zone: str) -> bool:
    try:
        pl.Series([0], dtype=pl.Datetime("ms")).dt.replace_time_zone(zone)
    except pl.exceptions.ComputeError:
        return False
    return True
