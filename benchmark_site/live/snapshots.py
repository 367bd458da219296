"""Turn a live home's events and annotations into a dataset, by way of an ordinary upload."""

from tempfile import TemporaryFile
from typing import Any

import polars as pl
from django.core.files.uploadedfile import UploadedFile

from adlbench import export
from adlbench.errors import InputError
from adlbench.protocols.standard import UNOBSERVED_GAP
from adlbench.recording import PERIODS
from benchmark_site.accounts.models import User
from benchmark_site.conflicts import Conflict
from benchmark_site.datasets.models import Upload
from benchmark_site.datasets.uploads import start_upload
from benchmark_site.live import annotations, hearing, history, times
from benchmark_site.live.hearing import Span
from benchmark_site.live.models import LiveHome

MOST_EVENTS = 20_000_000


def take(home: LiveHome, user: User, name: str = "", start: Any = None, end: Any = None) -> Upload:
    """The dataset is the user's, and private. A worker imports it."""
    now = times.now()
    first = 0 if start is None else times.read_time(start, home.zone, now)
    last = now if end is None else min(times.read_time(end, home.zone, now), now)
    if last <= first:
        raise InputError("A snapshot must end after it starts.")
    sensors = list(home.sensors.all())
    if history.events(sensors, first, last + 1)[MOST_EVENTS:].exists():
        raise InputError(f"A snapshot may hold {MOST_EVENTS:,} events. Choose a shorter time.")
    readings = history.readings(home, sensors, first, last + 1)
    latest: Any = readings["time"].max()
    if latest is None or latest < first:
        raise Conflict("There are no events in that time, so there is nothing to make a dataset of.")
    readings = readings.with_columns(pl.col("time").clip(lower_bound=first - 1))
    labels = history.labels(annotations.between(home, first, last + 1), first, last)
    # Heartbeats long after the last event, as follow a replay of old times, are no part of the recording.
    heard = hearing.heard(home, first, min(last, max([latest, *labels["end"]]) + UNOBSERVED_GAP), now)
    annotated = hearing.joined(labels.select("start", "end").rows(), UNOBSERVED_GAP)
    recording = history.recording(home, sensors, readings, labels, _periods(heard, annotated))
    name = name.strip() or f"{home.name}, {times.local(last, home.zone):%Y-%m-%d %H:%M}"
    with TemporaryFile() as file:
        export.write_zip(recording, file, "parquet")
        return start_upload(user, name, [UploadedFile(file, "snapshot.zip", size=file.tell())], [])


def _periods(heard: list[Span], annotated: list[Span]) -> pl.DataFrame:
    """Only time that was both heard and annotated can be idle. Silences are in no period at all."""
    rows = []
    for start, end in heard:
        for first, last in annotated:
            if (first := max(first, start)) < (last := min(last, end)):
                rows += [(start, first, None, False), (first, last, None, True)]
                start = last
        rows.append((start, end, None, False))
    return pl.DataFrame([row for row in rows if row[0] < row[1]], PERIODS, orient="row")
