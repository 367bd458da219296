"""A live home's clock. Times are UTC milliseconds, and days are on the home's own clock."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.utils import timezone

from adlbench.clock import MINUTE, SECOND
from adlbench.errors import InputError
from adlbench.periods import parse_time

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
FIRST_DAY = date(1990, 1, 1)  # a clock that was never set shows 1970
AHEAD = 5 * MINUTE  # how fast a gateway's clock may run
MILLISECONDS_FROM = 1e11  # a smaller count from the epoch is of seconds


def now() -> int:
    return _milliseconds(timezone.now())


def _milliseconds(moment: datetime) -> int:
    return (moment - EPOCH) // timedelta(milliseconds=1)


def local(at: int, zone: str) -> datetime:
    return (EPOCH + timedelta(milliseconds=int(at))).astimezone(ZoneInfo(zone))


def iso(at: int, zone: str) -> str:
    return local(at, zone).isoformat(timespec="milliseconds" if at % SECOND else "seconds")


def moment(day: date, zone: str, clock: time = time()) -> int:
    return _milliseconds(datetime.combine(day, clock, ZoneInfo(zone)))


def bounds(day: date, zone: str, hour: int = 0) -> tuple[int, int]:
    """From an hour of the day to that hour of the next."""
    return moment(day, zone, time(hour)), moment(day + timedelta(1), zone, time(hour))


def read_time(given: Any, zone: str, present: int) -> int:
    """ISO 8601, or seconds or milliseconds from the epoch. It must be a time that can have been."""
    if isinstance(given, str) and given.replace(".", "", 1).isdecimal():
        given = float(given)
    if isinstance(given, str):
        at: float = parse_time(given, zone)
    elif isinstance(given, int | float) and not isinstance(given, bool):
        at = given if given >= MILLISECONDS_FROM else given * SECOND
    else:
        raise InputError("a time is ISO 8601 text, or seconds or milliseconds since 1970.")
    if at > present + AHEAD:
        raise InputError(
            f"the time {given!r:.40} is in the future: it is {iso(present - present % SECOND, zone)} here. "
            "Check the clock and its time zone."
        )
    if at < moment(FIRST_DAY, "UTC"):
        raise InputError(f"the time {given!r:.40} is before {FIRST_DAY.year}. Is the clock set?")
    return round(at)
