"""Tell which of a model's sensors a new recording's sensors are."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np
import polars as pl

from adlbench.arrays import Ints
from adlbench.recording import Sensor, display_names

UNKNOWN = -1


def _plain(text: str) -> str:
    return " ".join(text.split()).casefold()


def match_sensors(sensors: Sequence[Sensor], fitted: Sequence[Sensor]) -> Ints:
    """Each sensor's position among the fitted ones, or UNKNOWN.

    Names count before ids, and an id alone only where one side has no name: every home has a sensor 1.
    """

    def index(key: Callable[[Sensor, str], Hashable]) -> dict[Hashable, int]:
        """A key that several have tells nothing."""
        found: dict[Hashable, int] = {}
        for position, pair in enumerate(zip(fitted, display_names(fitted), strict=True)):
            found[key(*pair)] = UNKNOWN if key(*pair) in found else position
        return found

    exactly = index(lambda sensor, _: (sensor.id, sensor.name))
    by_both = index(lambda sensor, _: (_plain(sensor.id), _plain(sensor.name)))
    by_name = index(lambda _, name: _plain(name))
    by_id = index(lambda sensor, _: _plain(sensor.id))

    def position(sensor: Sensor) -> int:
        key, name = _plain(sensor.id), _plain(sensor.name)
        found = [exactly.get((sensor.id, sensor.name)), by_both.get((key, name)), by_name.get(name)]
        same_id = by_id.get(key, UNKNOWN)
        if same_id != UNKNOWN and key in (name, _plain(fitted[same_id].name)):
            found.append(same_id)
        return next((each for each in found if each is not None and each != UNKNOWN), UNKNOWN)

    return np.array([position(sensor) for sensor in sensors], np.int64)


def renumber(readings: pl.DataFrame, positions: Ints) -> pl.DataFrame:
    """The readings of the matched sensors under their new positions, sorted as a recording's are."""
    sensor = pl.Series(positions[readings["sensor"].to_numpy()], dtype=pl.Int32)
    kept = readings.with_columns(sensor=sensor).filter(pl.col("sensor") != UNKNOWN)
    matched = positions[positions != UNKNOWN]
    if len(set(matched)) < len(matched):
        return kept.sort(kept.columns)
    return kept if kept["sensor"].is_sorted() else kept.sort("sensor", maintain_order=True)
