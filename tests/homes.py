"""Small made-up homes for tests."""

import numpy as np
import polars as pl

from adlbench.clock import iso_times
from adlbench.recording import Origin, Recording, display_names


def at(text):
    """Milliseconds of `day hh:mm[:ss]` in January 2024."""
    day, time = text.split()
    return int(np.datetime64(f"2024-01-{int(day):02}T{time}", "ms").astype(np.int64))


def make_home(labels, intervals=(), events=(), **options):
    """From rows of (start, end, activity), (on, off, sensor) and (time, sensor, value), with times in ms."""
    readings = [(sensor, on, 1.0, off) for on, off, sensor in intervals]
    readings += [(sensor, time, float(value), None) for time, sensor, value in events]
    schema = {"sensor": pl.String, "time": pl.Int64, "value": pl.Float64, "end": pl.Int64}
    return Recording.build(
        pl.DataFrame(readings, schema=schema, orient="row"),
        pl.DataFrame(list(labels), schema=["start", "end", "activity"], orient="row"),
        Origin("made up"),
        **options,
    )


def csv_files(home):
    """A home of on-intervals as the text of plain CSV files, by name."""

    def table(rows, start, column, items):
        times = {
            key: iso_times(rows[name].to_numpy(), home.zone)
            for key, name in [("start", start), ("end", "end")]
        }
        return pl.DataFrame(
            {**times, column: pl.Series(display_names(items)).gather(rows[column])}
        ).write_csv()

    return {
        "sensors.csv": table(home.readings, "time", "sensor", home.sensors),
        "activities.csv": table(home.labels, "start", "activity", home.activities),
    }


def write_csv_files(home, folder):
    folder.mkdir(exist_ok=True)
    for name, text in csv_files(home).items():
        (folder / name).write_text(text)
    return folder
