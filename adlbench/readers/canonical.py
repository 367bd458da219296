"""Our own export, which must come back identical: it is checked strictly, and nothing is repaired."""

from typing import Annotated, Literal

import polars as pl
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from adlbench import export
from adlbench.clock import DAY
from adlbench.errors import InputError
from adlbench.readers import limits, zones
from adlbench.readers.canonical_tables import COLUMNS, read_table
from adlbench.readers.part import Context
from adlbench.readers.source import Source
from adlbench.recording import Activity, Origin, Recording, Sensor

Prose = Annotated[str, Field(max_length=10_000, pattern=r"^[^\x00]*$")]


class _Origin(BaseModel):
    name: Prose
    citation: Prose
    terms: Prose
    simulated: bool


class _Description(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    version: Literal[1]
    origin: _Origin
    zone: str | None
    files: list[Annotated[str, Field(pattern=rf"^({'|'.join(COLUMNS)})\.(csv|parquet)$")]] = Field(
        max_length=5
    )
    sensors: list[Sensor] = Field(max_length=limits.SENSORS.most)
    activities: list[Activity] = Field(max_length=limits.ACTIVITIES.most)


def take(context: Context) -> tuple[list[Recording], list[Source]]:
    """The exports among the sources, and the sources that are no part of one."""
    left, recordings = {source: source.path for source in context.sources}, []
    for source in context.sources:
        if source.path.suffix == ".json" and f'"format":"{export.FORMAT}"'.encode() in b"".join(
            source.head.split()
        ):
            description = _describe(source)
            tables = {}
            for name in description.files:
                found = next(
                    (each for each, path in left.items() if path == source.path.with_name(name)), None
                )
                if found is None:
                    raise InputError(f"{name} belongs beside it, and is missing", source.name)
                of_sensors = found.path.stem in ("events", "intervals")
                known = description.sensors if of_sensors else description.activities
                tables[found.path.stem] = read_table(found, known, description.zone, context)
                del left[found]
            del left[source]
            recordings.append(_assemble(source, description, tables))
    return recordings, list(left)


def _describe(source: Source) -> _Description:
    try:
        description = _Description.model_validate_json(source.read(2**24))
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(
            f"{'.'.join(map(str, fault['loc'])) or 'it'} is wrong: {fault['msg']}", source.name
        ) from None
    items: list[Sensor | Activity] = [*description.sensors, *description.activities]
    for item in items:
        if not all(
            0 < len(text) <= 2 * limits.NAME_LENGTH.most and "\0" not in text for text in (item.id, item.name)
        ):
            raise InputError("an id or name is empty, too long or not text", source.name)
    if any(each.lasts is not None and not 0 < each.lasts <= DAY for each in description.sensors):
        raise InputError("a sensor's reports must last from 1 ms to a day", source.name)
    if description.zone is not None and description.zone not in zones.known_zones():
        raise InputError(f"there is no time zone {description.zone[:60]!r}", source.name)
    return description


def _assemble(source: Source, description: _Description, tables: dict[str, pl.DataFrame]) -> Recording:
    def table(kind: str, **names: str) -> pl.DataFrame:
        return tables.get(kind, pl.DataFrame(schema=COLUMNS[kind])).rename(names)

    readings = pl.concat(
        [table("events", id="sensor"), table("intervals", id="sensor", start="time")], how="diagonal"
    )
    if readings.is_empty():
        raise InputError("there are no sensor readings", source.name)
    times = pl.concat(
        [each[name] for each in tables.values() for name in export.TIMES if name in each.columns]
    )
    limits.DAYS.check(int(times.to_numpy().max() - times.to_numpy().min()) // DAY, source.name)
    return Recording.build(
        readings,
        table("labels", id="activity"),
        Origin(export.FORMAT, **description.origin.model_dump()),
        sensors=description.sensors,
        activities=description.activities,
        periods=table("periods"),
        slots=table("slots", id="activity"),
        zone=description.zone,
    )
