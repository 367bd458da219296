"""A stretch of a live home's events, as the engine takes them."""

from collections.abc import Iterable
from itertools import islice

import polars as pl
from django.db import connection
from django.db.models import QuerySet

from adlbench.recording import Origin, Recording, Sensor
from benchmark_site.live.models import Annotation, Event, LiveHome, LiveSensor

ROWS = pl.Schema({"sensor": pl.Int64, "time": pl.Int64, "value": pl.Float64})
ROWS_AT_ONCE = 100_000

# Two index searches for each sensor, which the ORM cannot say. CROSS keeps SQLite to this order.
_OPENING = """
SELECT e.sensor_id, e.time, e.value FROM live_livesensor s CROSS JOIN live_event e
WHERE s.home_id = %s AND e.sensor_id = s.id AND e.time = (
    SELECT max(time) FROM live_event WHERE sensor_id = s.id AND time < %s AND NOT pulse)
"""


def events(sensors: Iterable[LiveSensor], start: int, end: int) -> QuerySet[Event]:
    return Event.objects.filter(sensor__in=[sensor.pk for sensor in sensors], time__gte=start, time__lt=end)


def readings(home: LiveHome, sensors: list[LiveSensor], start: int, end: int) -> pl.DataFrame:
    """Those from `start` up to `end`, and the earlier ones that give each sensor's state at `start`."""
    with connection.cursor() as cursor:
        cursor.execute(_OPENING, [home.pk, start])
        tables = [pl.DataFrame(cursor.fetchall(), ROWS, orient="row")]
    rows = events(sensors, start, end).values_list(*ROWS).iterator(ROWS_AT_ONCE)
    while chunk := list(islice(rows, ROWS_AT_ONCE)):
        tables.append(pl.DataFrame(chunk, ROWS, orient="row"))
    names = {sensor.pk: sensor.name for sensor in sensors}
    named = pl.col("sensor").replace_strict(names, default=None, return_dtype=pl.String)
    return pl.concat(tables).with_columns(named).drop_nulls("sensor")


def labels(annotations: Iterable[Annotation], start: int, end: int) -> pl.DataFrame:
    """Cut to these times, at whose end those that still run are ended."""
    rows = [(each.start, end if each.end is None else each.end, each.activity) for each in annotations]
    table = pl.DataFrame(rows, {"start": pl.Int64, "end": pl.Int64, "activity": pl.String}, orient="row")
    return table.with_columns(pl.col("start", "end").clip(start, end))


def recording(
    home: LiveHome,
    sensors: list[LiveSensor],
    table: pl.DataFrame,
    labelled: pl.DataFrame | None = None,
    periods: pl.DataFrame | None = None,
) -> Recording:
    return Recording.build(
        table,
        pl.DataFrame() if labelled is None else labelled,
        Origin("live", home.name),
        sensors=[Sensor(each.name, each.name, each.numeric) for each in sensors],
        periods=periods,
        zone=home.zone,
    )
