"""Reading and scoring a month's submission, beside pandas reading the same file. The goal is at most 3x.

python -m benchmarks.submission_speed [DAYS]
"""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from io import BytesIO
from time import perf_counter, process_time

import numpy as np
import pandas as pd
import polars as pl

from adlbench import Recording, simulate
from adlbench.metrics import score
from adlbench.protocols import Protocol, Task, prepare
from adlbench.readers.source import Source
from adlbench.submission import fold_results, read_submission, tables

REPEATS = 15


def submission(task: Task, probabilities: bool, shuffled: bool) -> bytes:
    rng = np.random.default_rng(0)
    stored = pl.DataFrame({"time": task.timeline.starts, "predicted": np.roll(task.truth, 5)})
    if probabilities:
        shares = rng.dirichlet(np.ones(len(task.classes)), len(task.truth))
        stored = stored.with_columns(probabilities=pl.Series(shares))
    if shuffled:
        stored = stored[rng.permutation(stored.height)]
    tables.write(tables.predictions(task, stored), file := BytesIO(), "csv", task.timeline.zone)
    return file.getvalue()


def scored(content: bytes, task: Task, home: Recording) -> object:
    source = Source("predictions.csv", len(content), partial(BytesIO, content))
    folds = fold_results(task, read_submission(source, task, lambda: home))
    return score(np.array([counts for fold in folds for counts in fold.counts.values()]))


def with_pandas(content: bytes) -> object:
    return pd.read_csv(BytesIO(content))


def best(*jobs: Callable[[], object]) -> np.ndarray:
    """(jobs, 2): the least elapsed and processor milliseconds of each, taking turns."""
    times = np.empty((REPEATS, len(jobs), 2))
    for repeat, index in np.ndindex(REPEATS, len(jobs)):
        began = np.array([perf_counter(), process_time()])
        jobs[index]()
        times[repeat, index] = [perf_counter(), process_time()] - began
    return 1000 * times.min(axis=0)


def main(days: int) -> None:
    home = simulate(days=days)
    print(f"A simulated home of {days} days; milliseconds, elapsed (processor), best of {REPEATS}")
    for title, zone, probabilities, shuffled in (
        ("time,activity", None, False, False),
        ("shuffled", None, False, True),
        ("with offsets", "Europe/Amsterdam", False, False),
        ("with probabilities", None, True, False),
    ):
        task = prepare(replace(home, zone=zone), Protocol())
        content = submission(task, probabilities, shuffled)
        ours, theirs = best(partial(scored, content, task, home), partial(with_pandas, content))
        cells = ["{:.1f} ({:.1f})".format(*pair) for pair in (ours, theirs, ours / theirs)]
        print("{:<19} {:,} rows  ours {:<15} pandas {:<15} ratio {}".format(title, len(task.truth), *cells))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 30)
