"""Our own export, which must come back identical: it is checked strictly, and nothing is repaired."""

from collections.abc import Sequence
from typing import Annotated, Literal

import polars as pl
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from adlbench import export
from adlbench.clock import DAY
from adlbench.errors import InputError
from adlbench.readers import limits, rows, sheets, zones
from adlbench.readers.source import Source
from adlbench.recording import Activity, Origin, Recording, Sensor

_WAY_OUT = f"To read changed files as plain tables, leave {export.DESCRIPTION} out"
_MOMENT = pl.Datetime("ms")
# Each table's columns; those in _OPTIONAL may have empty cells.
_COLUMNS: dict[str, dict[str, pl.DataType]] = {
    "events": {"time": _MOMENT, "id": pl.String(), "value": pl.Float64()},
    "intervals": {"start": _MOMENT, "end": _MOMENT, "id": pl.String(), "value": pl.Float64()},
    "labels": {"start": _MOMENT, "end": _MOMENT, "id": pl.String(), "resident": pl.String()},
    "periods": {"start": _MOMENT, "end": _MOMENT, "tag": pl.String(), "annotated": pl.Boolean()},
    "slots": {"start": _MOMENT, "end": _MOMENT, "id": pl.String()},
}
_OPTIONAL = {("labels", "resident"), ("periods", "tag"), ("slots", "id")}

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
    files: list[Annotated[str, Field(pattern=rf"^({'|'.join(_COLUMNS)})\.(csv|parquet)$")]] = Field(
        max_length=5
    )
    sensors: list[Sensor] = Field(max_length=limits.SENSORS.most)
    activities: list[Activity] = Field(max_length=limits.ACTIVITIES.most)


def take(sources: Sequence[Source]) -> tuple[list[Recording], list[Source]]:
    """The exports among the sources, and the sources that are no part of one."""
    left, recordings = {source: source.path for source in sources}, []
    for source in sources:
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
                tables[found.path.stem] = _read_table(found, description)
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


def _read_table(source: Source, description: _Description) -> pl.DataFrame:
    kind, is_csv = source.path.stem, source.path.suffix == ".csv"
    columns = _COLUMNS[kind]
    try:
        if is_csv:
            limits.LINES.check((text := source.read()).count(b"\n"), source.name)
            table = pl.read_csv(text, columns=list(columns), infer_schema=False)
            table = table.select(export.unguarded(pl.all()))
        else:
            [(_, cells)] = sheets.text_tables(source, "parquet")
            table = cells[1:].rename(dict(zip(cells.columns, cells.row(0), strict=True)))
        table = table.select(
            _from_text(name, dtype, description.zone).to_physical() for name, dtype in columns.items()
        )
    except pl.exceptions.PolarsError:
        raise InputError(f"this is not the table that was exported. {_WAY_OUT}", source.name) from None

    known = description.sensors if kind in ("events", "intervals") else description.activities
    checks = {
        f"its {name} cannot be read": pl.col(name).is_null()
        for name in columns
        if (kind, name) not in _OPTIONAL
    }
    for name, dtype in columns.items():
        if dtype == _MOMENT:
            checks[f"its {name} is before 1900 or after 2199"] = ~pl.col(name).is_between(
                rows.EARLIEST, rows.LATEST
            )
        elif (kind, name) in _OPTIONAL:
            checks[f"its {name} is no name"] = pl.col(name).str.contains(
                rf"(?s)\x00|^.{{{limits.NAME_LENGTH.most + 1}}}"
            )
    if "end" in columns:
        checks["it ends before it starts"] = pl.col("end") < pl.col("start")
    if "value" in columns:
        checks["its value is not a finite number"] = ~pl.col("value").is_finite()
    if "id" in columns:
        checks[f"its id is not in {export.DESCRIPTION}"] = ~pl.col("id").is_in([item.id for item in known])
    for cause, wrong in checks.items():
        if (row := table.select(wrong.arg_true().first()).item()) is not None:
            raise InputError(f"{cause}. {_WAY_OUT}", source.name, row + 1 + is_csv)
    return table


def _from_text(name: str, dtype: pl.DataType, zone: str | None) -> pl.Expr:
    text = pl.col(name)
    if dtype == _MOMENT:
        return text.str.replace(" ", "T", literal=True).str.to_datetime(
            export.csv_time_format(zone), time_unit="ms", strict=False
        )
    if dtype == pl.Boolean:
        return text.replace_strict({"true": True, "false": False}, default=None)
    return text.cast(dtype, strict=False)


def _assemble(source: Source, description: _Description, tables: dict[str, pl.DataFrame]) -> Recording:
    def table(kind: str, **names: str) -> pl.DataFrame:
        empty = pl.DataFrame(schema=_COLUMNS[kind]).select(pl.all().to_physical())
        return tables.get(kind, empty).rename(names)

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
