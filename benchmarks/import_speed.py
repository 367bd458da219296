"""Time whole imports, checks and all, beside pandas scripts that only parse the same files' lines and times.

Each measurement is a fresh process, timed from after its imports, and the best of `--repeats`. The large
files are simulated. Ratios compare CPU seconds, so a second core does not count in our favour.
"""

import argparse
import io
import multiprocessing
import resource
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from time import perf_counter, process_time
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from adlbench import archive
from adlbench.protocols import Protocol, prepare
from adlbench.readers import read
from adlbench.readers.formats import FORMATS
from adlbench.summary import summarise
from benchmarks.homes import DATA

EVENTS = 2_000_000
BLOCK = 500_000
ACTIVITIES = np.array(
    ["Sleeping", "Meal_Preparation", "Relax", "Eating", "Work", "Wash_Dishes", "Leave_Home"]
)
TIME_STYLES = {
    "ISO": "%Y-%m-%d %H:%M:%S%.3f",
    "ISO with Z": "%Y-%m-%dT%H:%M:%S%.3fZ",
    "d/m/Y": "%d/%m/%Y %H:%M:%S",
}


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.cpu:6.2f} s CPU {self.wall:6.2f} s wall {self.megabytes:6,.0f} MB"


def simulated_events(count: int) -> Iterator[pl.DataFrame]:
    """About 10,000 events a day from 40 motion sensors, 5 thermometers and a power meter."""
    rng, now = np.random.default_rng(0), 1_288_828_800 * 10**6
    for _ in range(0, count, BLOCK):
        time = now + rng.exponential(8.6e6, BLOCK).astype(np.int64).cumsum()
        now, kind, row = time[-1], rng.random(BLOCK), pl.int_range(BLOCK)
        table = pl.DataFrame({"time": time, "kind": kind, "id": rng.integers(40, size=BLOCK)})
        table = table.with_columns(level=rng.random(BLOCK), activity=rng.choice(ACTIVITIES, BLOCK))
        motion, heat, level = pl.col("kind") < 0.9, pl.col("kind") < 0.98, pl.col("level")
        state = (
            pl.when(level.cum_count().over("id", motion) % 2 == 1).then(pl.lit("ON")).otherwise(pl.lit("OFF"))
        )
        number = pl.when(heat).then((level * 30).round() / 2 + 15).otherwise((level * 5000).round(1))
        yield table.select(
            pl.col("time").cast(pl.Datetime("us")),
            sensor=pl.when(motion)
            .then("M" + pl.col("id").cast(pl.String).str.zfill(3))
            .when(heat)
            .then(pl.format("T00{}", pl.col("id") % 5))
            .otherwise(pl.lit("P001")),
            value=pl.when(motion).then(state).otherwise(number.cast(pl.String)),
            label=pl.when(row % 250 == 0)
            .then(pl.col("activity") + " begin")
            .when(row % 250 == 200)
            .then(pl.col("activity").shift(200) + " end"),
        )


def write_casas(path: Path, count: int) -> None:
    """The classic dialect, with mixed spacing, bad values, bad and missing marks, and a day logged twice."""
    rng = np.random.default_rng(1)
    with path.open("wb") as file:
        for i, events in enumerate(simulated_events(count)):
            slip, time = pl.lit(pl.Series(rng.random(BLOCK))), pl.col("time")
            gaps = [
                pl.Series([" ", "\t", "  ", " \t"]).gather(rng.choice(4, BLOCK, p=[0.6, 0.3, 0.05, 0.05]))
                for _ in range(3)
            ]
            mangled = pl.Series(["ON0", "O", "ONM026", "OFF5"]).gather(rng.integers(4, size=BLOCK))
            label = (
                pl.when(slip > 0.995)
                .then(pl.col("label").str.replace("begin", "begub"))
                .when(slip > 0.005)
                .then("label")
            )
            line = pl.concat_str(
                time.dt.to_string("%Y-%m-%d"),
                pl.lit(" " if i % 2 else "\t"),
                time.dt.to_string("%H:%M:%S%.6f").str.strip_chars_end("0").str.strip_suffix("."),
                *(gaps[0], "sensor", gaps[1]),
                pl.when(slip < 5e-5).then(mangled).otherwise("value"),
                (pl.lit(gaps[2]) + label).fill_null(""),
            )
            lines = events.select(line)
            for part in [lines, lines.tail(10_000)] if i == 0 else [lines]:
                part.write_csv(file, include_header=False, quote_style="never")


def write_csv(path: Path, style: str) -> None:
    pl.concat(simulated_events(EVENTS)).drop("label").write_csv(path, datetime_format=style)


def pandas_casas(path: Path) -> None:
    import pandas as pd

    names = ["date", "clock", "sensor", "value", "activity", "mark"]
    table = pd.read_csv(path, sep=r"\s+", names=names, dtype=object)  # the C parser, which knows this `sep`
    pd.to_datetime(table["date"] + " " + table["clock"], format="ISO8601")


def pandas_csv(path: Path, style: str) -> None:
    import pandas as pd

    table = pd.read_csv(path, dtype=object)
    pd.to_datetime(table["time"], format="ISO8601" if style.startswith("%Y") else style)


def pandas_aras(path: Path) -> None:
    import pandas as pd

    with zipfile.ZipFile(path) as house:
        days = (house.read(name) for name in house.namelist() if "DAY_" in name)
        pd.concat(pd.read_csv(io.BytesIO(day), sep=" ", header=None) for day in days)


def _timed(job: Callable[[], Any]) -> Cost:
    cpu, wall = process_time(), perf_counter()
    job()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return Cost(process_time() - cpu, perf_counter() - wall, peak)


def _script(job: Callable[[], None]) -> Cost:
    import_module("pandas")
    return _timed(job)


def _import(path: Path) -> dict[str, Cost]:
    """The import, and then what the site does with its result."""
    list(FORMATS.values())
    found = []
    costs = {"import": _timed(lambda: found.append(read(path)))}
    (recording,) = found
    costs["summarise"] = _timed(partial(summarise, recording))
    if recording.labels.height:
        costs["prepare"] = _timed(partial(prepare, recording, Protocol()))
    with TemporaryFile() as file:
        costs["archive.save"] = _timed(partial(archive.save, recording, file))
    return costs


def apart(job: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def compare(name: str, path: Path, script: Callable[[], None] | None, repeats: int) -> Cost:
    ours, theirs = [], []
    for _ in range(repeats):
        ours.append(apart(_import, path))
        theirs += [apart(_script, script)] if script else []
    best = {step: min(costs[step] for costs in ours) for step in ours[0]}
    print(name, *(f"  {step:<13}{cost}" for step, cost in best.items()), sep="\n")
    if theirs:
        print(
            f"  {'pandas':<13}{min(theirs)}   {min(theirs).cpu / best['import'].cpu:.1f}x the import",
            flush=True,
        )
    return best["import"]


def main() -> None:
    cases = ["casas", "large", "aras", "csv"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=cases, default=cases)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--data", type=Path, default=DATA)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        path = Path(folder, "simulated.txt")
        if {"casas", "large"} & set(options.cases):
            apart(write_casas, path, EVENTS)
            usual = compare("CASAS, 2 million events", path, partial(pandas_casas, path), options.repeats)
        if "large" in options.cases:
            apart(write_casas, path, 10 * EVENTS)
            large = compare("CASAS, 20 million events", path, None, options.repeats)
            print(f"  {large.cpu / usual.cpu:.1f}x the CPU time of 2 million")
        if "aras" in options.cases:
            house = options.data / "aras" / "house-a.zip"
            compare("ARAS house A", house, partial(pandas_aras, house), options.repeats)
        for name, style in TIME_STYLES.items() if "csv" in options.cases else ():
            apart(write_csv, path, style)
            compare(f"CSV, 2 million events, {name}", path, partial(pandas_csv, path, style), options.repeats)


if __name__ == "__main__":
    main()
