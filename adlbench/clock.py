"""Times are integer milliseconds: the home's wall clock, or UTC where the recording has a zone."""

import numpy as np
import polars as pl

from adlbench.arrays import Ints

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR


def _moments(times: Ints, zone: str | None) -> pl.Series:
    moments = pl.Series(times, dtype=pl.Int64).cast(pl.Datetime("ms"))
    return moments.dt.convert_time_zone(zone) if zone else moments


def wall_clock(times: Ints, zone: str | None) -> Ints:
    """What the home's clock showed at each time."""
    if zone is None:
        return times
    return _moments(times, zone).dt.replace_time_zone(None).cast(pl.Int64).to_numpy()


def iso_times(times: Ints, zone: str | None) -> pl.Series:
    """ISO 8601 text, with a fraction only where there is one and the offset only where there is a zone."""
    return _moments(times, zone).dt.to_string("%Y-%m-%dT%H:%M:%S%.f" + ("%:z" if zone else ""))


def iso_date(day: int) -> str:
    """The date of a day counted from 1970-01-01."""
    return str(np.datetime64(int(day), "D"))
