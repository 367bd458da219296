"""An entry's episodes, read from the files of the days that are asked for."""

from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl
from django.core.files.storage import default_storage

from adlbench.events import Episodes, find_episodes
from benchmark_site.benchmarks import results
from benchmark_site.benchmarks.models import Entry


class Found(NamedTuple):
    episodes: Episodes
    days: list[str]  # of each sequence of the task
    length: int  # of a slice
    zone: str | None


def episodes_on(entry: Entry, days: list[str], classes: list[str]) -> Found:
    return _read(entry, entry.finished_at, frozenset(days), tuple(classes))


@lru_cache(maxsize=6)
def _read(entry: Entry, finished: datetime, days: frozenset[str], classes: tuple[str, ...]) -> Found:
    """Paging and zooming ask again. The key has `finished` and `classes` because ids can be used again."""
    task = results.scoring_task(entry.benchmark)
    day_of = [task.days[span.day] for span in task.spans]
    fold_of = {
        sequence: index
        for index, fold in enumerate(task.folds)
        for sequence in fold.test.tolist()
        if day_of[sequence] in days
    }
    sequences = sorted(fold_of)
    times = np.concatenate([task.timeline.starts[task.spans[index].slices] for index in sequences])
    files = dict(entry.fold_results.values_list("index", "predictions_file"))
    names = dict.fromkeys(files[fold_of[sequence]] for sequence in sequences)
    stored = pl.concat(_predictions(name, times[0], times[-1]) for name in names).sort("time")
    predicted = stored["predicted"].to_numpy()
    if len(predicted) > len(times):
        predicted = predicted[np.searchsorted(stored["time"].to_numpy(), times)]
    episodes = find_episodes(task, sequences, predicted)
    return Found(episodes, day_of, task.timeline.length, task.timeline.zone)


def _predictions(name: str, first: int, last: int) -> pl.DataFrame:
    """Without the probabilities, which are most of the file, and the row groups outside these times."""
    with default_storage.open(name) as stored:
        assert stored.file is not None
        table = pl.scan_parquet(stored.file).select("time", "predicted")
        return table.filter(pl.col("time").is_between(first, last)).collect()
