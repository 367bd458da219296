"""A recording as one file: a zip of its description in JSON and its tables in Parquet."""

import json
from dataclasses import asdict, fields
from typing import IO
from zipfile import ZipFile

import polars as pl

from adlbench.recording import Activity, Origin, Recording, Sensor

VERSION = 1


def save(recording: Recording, file: IO[bytes]) -> None:
    origin = {field.name: getattr(recording.origin, field.name) for field in fields(Origin)}
    tables = {**recording.tables(), "report": origin.pop("report")}
    description = {
        "version": VERSION,
        "origin": origin,
        "zone": recording.zone,
        "sensors": [asdict(sensor) for sensor in recording.sensors],
        "activities": [asdict(activity) for activity in recording.activities],
    }
    with ZipFile(file, "w") as archive:
        archive.writestr("recording.json", json.dumps(description))
        for name, table in tables.items():
            with archive.open(f"{name}.parquet", "w", force_zip64=True) as member:
                table.write_parquet(member)


def load(file: IO[bytes]) -> Recording:
    """Open what `save` wrote. It checks nothing, so it is not for uploaded files."""
    with ZipFile(file) as archive:
        description = json.loads(archive.read("recording.json"))
        tables = {
            name.removesuffix(".parquet"): pl.read_parquet(archive.read(name))
            for name in archive.namelist()
            if name.endswith(".parquet")
        }
    return Recording(
        sensors=tuple(Sensor(**sensor) for sensor in description["sensors"]),
        activities=tuple(Activity(**activity) for activity in description["activities"]),
        origin=Origin(**description["origin"], report=tables["report"]),
        zone=description["zone"],
        readings=tables["readings"],
        labels=tables["labels"],
        periods=tables["periods"],
        slots=tables["slots"],
    )
