"""One home's data in canonical form: what every reader makes, and all that later stages see."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import polars as pl

from adlbench.errors import InputError

IDLE = "idle"

# A reading with an `end` is an on-interval. One without reports a state that holds until the next.
READINGS = pl.Schema({"sensor": pl.Int32, "time": pl.Int64, "value": pl.Float64, "end": pl.Int64})
LABELS = pl.Schema({"start": pl.Int64, "end": pl.Int64, "activity": pl.Int32, "resident": pl.String})
# A period that is not `annotated` was observed, but what was done in it is unknown: it is never idle time.
PERIODS = pl.Schema({"start": pl.Int64, "end": pl.Int64, "tag": pl.String, "annotated": pl.Boolean})
# A format's own slices: a row for each true activity of a slot, or one with a null `activity` if it has none
# or its period is not annotated.
SLOTS = pl.Schema({"start": pl.Int64, "end": pl.Int64, "activity": pl.Int32})
# `action` is "repaired" or "left out". `line` counts from 1, and is the row's number in a binary file.
REPORT = pl.Schema({"file": pl.String, "line": pl.Int64, "action": pl.String, "reason": pl.String})


@dataclass(frozen=True)
class Sensor:
    id: str
    name: str
    numeric: bool = False
    kind: str = ""  # where the format tells: contact, pressure, motion, beacon, floor, acceleration, ...
    threshold: float = 0  # it is on above this, unless the protocol sets another
    lasts: int | None = None  # milliseconds after which a report lapses to off, if no other follows
    shared: bool = False  # several devices have this name, so even a repeated state is a change
    resets: bool = False  # it is off when a period begins, whatever it reported before


@dataclass(frozen=True)
class Activity:
    id: str  # its name, in formats that have no ids
    name: str


@dataclass(frozen=True, eq=False)
class Origin:
    """Where a recording came from, and what its reader had to do to it."""

    format: str
    name: str = ""
    citation: str = ""
    terms: str = ""
    simulated: bool = False
    report: pl.DataFrame = field(default_factory=REPORT.to_frame)


@dataclass(frozen=True, eq=False)
class Recording:
    """Sensors and activities are sorted by id, and the tables refer to them by position.

    Tables are sorted by their columns from left to right, so nothing downstream can depend on the order
    of a file's rows. Two recordings are equal if their data are, whatever their origins.
    """

    sensors: tuple[Sensor, ...]
    readings: pl.DataFrame
    activities: tuple[Activity, ...]
    labels: pl.DataFrame
    origin: Origin
    periods: pl.DataFrame = field(default_factory=PERIODS.to_frame)  # empty: the protocol derives them
    zone: str | None = None
    slots: pl.DataFrame = field(default_factory=SLOTS.to_frame)
    # The truth of slots that are not annotated, where the files bring it. Only `adlbench.hiding` opens it:
    # it is never trained on, summarised, saved or exported.
    answer_key: "Recording | None" = None

    @classmethod
    def build(
        cls,
        readings: pl.DataFrame,
        labels: pl.DataFrame,
        origin: Origin,
        *,
        sensors: Iterable[Sensor] = (),
        activities: Iterable[Activity] = (),
        periods: pl.DataFrame | None = None,
        zone: str | None = None,
        slots: pl.DataFrame | None = None,
    ) -> Self:
        """Make a recording from tables whose `sensor` and `activity` columns hold ids as text.

        Missing columns are null, but periods are annotated unless they say otherwise. `sensors` and
        `activities` describe ids: an id without a description is its own name, and a description that no
        row uses is dropped.
        """
        (readings,), sensor_ids = _number([readings], "sensor")
        (labels, slots), activity_ids = _number(
            [labels, pl.DataFrame() if slots is None else slots], "activity"
        )
        periods = _conform(pl.DataFrame() if periods is None else periods, PERIODS)
        known_sensors = {sensor.id: sensor for sensor in sensors}
        known_activities = {activity.id: activity for activity in activities}
        return cls(
            sensors=tuple(known_sensors.get(key) or Sensor(key, key) for key in sensor_ids),
            readings=_conform(readings, READINGS),
            activities=tuple(known_activities.get(key) or Activity(key, key) for key in activity_ids),
            labels=_conform(labels, LABELS),
            origin=origin,
            periods=periods.with_columns(pl.col("annotated").fill_null(True)),
            zone=zone,
            slots=_conform(slots, SLOTS),
        )

    @property
    def residents(self) -> list[str]:
        return sorted(self.labels["resident"].drop_nulls().unique(), key=_id_order)

    def tables(self) -> Mapping[str, pl.DataFrame]:
        return {
            "readings": self.readings,
            "labels": self.labels,
            "periods": self.periods,
            "slots": self.slots,
        }

    def __eq__(self, other: Any) -> bool:
        return (
            isinstance(other, Recording)
            and (self.sensors, self.activities, self.zone) == (other.sensors, other.activities, other.zone)
            and all(table.equals(other.tables()[name]) for name, table in self.tables().items())
        )

    def __repr__(self) -> str:
        return (
            f"<Recording {self.origin.name!r}: {self.readings.height} readings of {len(self.sensors)} "
            f"sensors, {self.labels.height} labels of {len(self.activities)} activities>"
        )


def is_idle(activity: Activity) -> bool:
    """Some files label idle time outright. Such a label marks observed time, and is no activity."""
    return activity.name.casefold() == IDLE


def display_names(items: Iterable[Sensor | Activity]) -> list[str]:
    """Names to show and to match predictions by; a name that several share gets its id added."""
    items = list(items)
    uses = Counter(item.name.casefold() for item in items)
    return [item.name if uses[item.name.casefold()] == 1 else f"{item.name} ({item.id})" for item in items]


def find(items: Sequence[Sensor | Activity], keys: Iterable[str], noun: str) -> set[int]:
    """The positions of the items with these ids or names, in any letter case."""
    names = display_names(items)
    found = set()
    for key in keys:
        wanted = key.strip().casefold()
        matches = {i for i, item in enumerate(items) if item.id.casefold() == wanted} or {
            i for i, item in enumerate(items) if wanted in (item.name.casefold(), names[i].casefold())
        }
        if not matches:
            known = (item.name if item.id == item.name else f"{item.id} ({item.name})" for item in items)
            raise InputError(f"the recording has no {noun} {key!r}; it has {', '.join(known) or 'none'}")
        found |= matches
    return found


def _id_order(key: str) -> tuple[bool, int, str, str]:
    whole_number = re.fullmatch(r"[0-9]{1,18}", key) is not None
    return not whole_number, int(key) if whole_number else 0, key.casefold(), key


def _number(tables: list[pl.DataFrame], column: str) -> tuple[list[pl.DataFrame], list[str]]:
    used = (table[column].unique().drop_nulls().cast(pl.String) for table in tables if table.height)
    ids = sorted({key for keys in used for key in keys}, key=_id_order)
    position = pl.col(column).cast(pl.Enum(ids)).to_physical()
    return [table.with_columns(position) if table.height else table for table in tables], ids


def _conform(table: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    if table.is_empty():
        return schema.to_frame()
    table = table.select(
        (pl.col(name) if name in table.columns else pl.lit(None)).cast(dtype).alias(name)
        for name, dtype in schema.items()
    )
    return _sort_readings(table) if schema is READINGS else table.sort(schema.names())


def _sort_readings(table: pl.DataFrame) -> pl.DataFrame:
    """What `sort` on all columns gives, several times faster: logs are mostly in order of time already."""
    table = table.rechunk() if table["time"].is_sorted() else table.sort("time")
    sensor = table["sensor"].to_numpy()
    sensor = sensor.astype(np.min_scalar_type(sensor.max()))
    order = np.argsort(sensor, kind="stable")  # of small integers, a radix sort
    sensor, time = sensor.take(order), table["time"].to_numpy().take(order)
    same = np.zeros(len(order) + 1, bool)
    same[1:-1] = (time[1:] == time[:-1]) & (sensor[1:] == sensor[:-1])
    tied = same[1:] | same[:-1]
    ties = table[order[tied]].select(pl.arg_sort_by(table.columns)).to_series()
    order[tied] = order[tied][ties.to_numpy()]
    rows = pl.Series(order, dtype=pl.UInt32)
    rest = [column.gather(rows) for column in table.select("value", "end") if column.count()]
    return table.with_columns(rest, sensor=sensor.astype(np.int32), time=time)
