"""A recording as a zip of CSV or Parquet tables that people can use, and that imports back identically."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import IO, Literal
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import polars as pl

from adlbench.recording import Recording, display_names

FORMAT, VERSION = "adlbench", 1
DESCRIPTION = "recording.json"
TIMES = ("time", "start", "end")
ROWS_AT_ONCE = 500_000


def spreadsheet_safe(table: pl.DataFrame) -> pl.DataFrame:
    """Put an apostrophe before text that a spreadsheet would take for a formula, or that starts with one."""
    return table.with_columns(pl.col(pl.String).str.replace(r"^(\s*[=+\-@]|[\t\r'])", "'$1"))


def unguarded(column: pl.Expr) -> pl.Expr:
    """Undo `spreadsheet_safe`."""
    return column.str.strip_prefix("'")


def csv_time_format(zone: str | None) -> str:
    return "%Y-%m-%dT%H:%M:%S%.f" + ("%:z" if zone else "")


def write_zip(recording: Recording, file: IO[bytes], kind: Literal["csv", "parquet"]) -> None:
    tables = dict(_tables(recording))
    origin = recording.origin
    description = {
        "format": FORMAT,
        "version": VERSION,
        "origin": {key: getattr(origin, key) for key in ("name", "citation", "terms", "simulated")},
        "zone": recording.zone,
        "files": [f"{name}.{kind}" for name in tables],
        "sensors": [asdict(sensor) for sensor in recording.sensors],
        "activities": [asdict(activity) for activity in recording.activities],
    }
    with ZipFile(file, "w", ZIP_DEFLATED if kind == "csv" else ZIP_STORED, compresslevel=1) as archive:
        archive.writestr(DESCRIPTION, json.dumps(description, indent=1))
        for name, table in tables.items():
            with archive.open(f"{name}.{kind}", "w", force_zip64=True) as member:
                if kind == "parquet":
                    _readable(recording, table).write_parquet(member)
                    continue
                for position, rows in enumerate(table.iter_slices(ROWS_AT_ONCE)):
                    text = spreadsheet_safe(_readable(recording, rows)).write_csv(
                        include_header=position == 0, datetime_format=csv_time_format(recording.zone)
                    )
                    member.write(text.encode())


def _tables(recording: Recording) -> Iterator[tuple[str, pl.DataFrame]]:
    """Events, intervals and labels have the columns of the plain CSV format."""
    tables = dict(recording.tables())
    readings = tables.pop("readings").sort("time", maintain_order=True)
    events = readings.filter(pl.col("end").is_null()).select("time", "sensor", "value")
    intervals = readings.drop_nulls("end").select(pl.col("time").alias("start"), "end", "sensor", "value")
    for name, table in {"events": events, "intervals": intervals, **tables}.items():
        if table.height:
            yield name, table


def _readable(recording: Recording, table: pl.DataFrame) -> pl.DataFrame:
    times = pl.col([name for name in TIMES if name in table.columns]).cast(pl.Datetime("ms"))
    table = table.with_columns(times.dt.convert_time_zone(recording.zone) if recording.zone else times)
    for column, items in (("sensor", recording.sensors), ("activity", recording.activities)):
        if column in table.columns:
            names, ids = display_names(items), [item.id for item in items]
            table = table.with_columns(
                pl.Series(column, names, pl.String).gather(table[column]),
                pl.Series("id", ids, pl.String).gather(table[column]),
            )
    return table
