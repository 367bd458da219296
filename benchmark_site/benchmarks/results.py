"""An entry's stored predictions and confusion counts, and the scores that follow from them."""

from collections import defaultdict
from collections.abc import Iterator
from io import BytesIO

import numpy as np
import polars as pl
from django.core.files import File
from django.core.files.storage import default_storage
from django.utils import timezone

from adlbench.arrays import Ints
from adlbench.metrics import score
from adlbench.protocols import Task
from adlbench.run import FoldResult
from benchmark_site.benchmarks.models import Benchmark, Entry, Fold
from benchmark_site.benchmarks.services import task_of
from benchmark_site.challenges import scoring
from benchmark_site.challenges.models import challenge_of


def write_predictions(name: str, results: list[FoldResult]) -> str:
    return default_storage.save(name, as_parquet(results))


def as_parquet(results: list[FoldResult]) -> File:
    """With `time`, `predicted` and, if there are any, `probabilities`."""
    columns = {
        "time": np.concatenate([result.times for result in results]),
        "predicted": np.concatenate([result.predicted for result in results]),
    }
    if shares := [result.probabilities for result in results if result.probabilities is not None]:
        columns["probabilities"] = np.concatenate(shares, dtype=np.float32)
    pl.DataFrame(columns).write_parquet(buffer := BytesIO(), compression_level=1)
    return File(buffer)


def record_folds(entry: Entry, results: list[FoldResult], predictions_file: str) -> None:
    """Add folds to an entry whose row the caller has locked, and score it once it has them all."""
    challenge = challenge_of(entry.benchmark)
    Fold.objects.bulk_create(
        Fold(
            entry=entry,
            index=result.fold,
            counts=_sparse(
                scoring.recount(challenge, entry.benchmark, result) if challenge else result.counts
            ),
            chosen=result.chosen,
            predictions_file=predictions_file,
        )
        for result in results
    )
    entry.folds_done += len(results)
    entry.seconds += sum(result.seconds for result in results)
    if entry.folds_done == entry.benchmark.folds:
        entry.metrics = score(day_counts(entry)[1])
        entry.status, entry.finished_at = Entry.Status.DONE, timezone.now()
    entry.save(update_fields=["folds_done", "seconds", "metrics", "status", "finished_at"])


def _sparse(counts: dict[int, Ints]) -> list[list[int]]:
    return [
        [day, true, predicted, int(matrix[true, predicted])]
        for day, matrix in counts.items()
        for true, predicted in np.argwhere(matrix).tolist()
    ]


def day_counts(entry: Entry) -> tuple[list[str], Ints]:
    """The days that its scores cover, and their (days, true, predicted) counts."""
    return next(day_counts_of([entry]))


def shown_days(benchmark: Benchmark) -> list[str]:
    """The days that scores may cover now. A challenge's change when it closes."""
    challenge = challenge_of(benchmark)
    return challenge.shown_days if challenge else benchmark.days


def day_counts_of(entries: list[Entry], among: list[str] | None = None) -> Iterator[tuple[list[str], Ints]]:
    """`day_counts` for each of some entries of one board, from one query. `among` is its `shown_days`."""
    if not entries:
        return
    benchmark = entries[0].benchmark
    challenge, classes = challenge_of(benchmark), len(benchmark.classes)
    if challenge:
        classes = len(scoring.true_task(challenge, benchmark).classes)
    shown = np.isin(benchmark.days, among or (challenge.shown_days if challenge else benchmark.days))
    rows: dict[int, list[list[int]]] = defaultdict(list)
    for pk, counts in Fold.objects.filter(entry__in=entries).values_list("entry", "counts"):
        rows[pk] += counts
    for entry in entries:
        cells = np.array(rows[entry.pk], np.int64).reshape(-1, 4)
        day, true, predicted, slices = cells[shown[cells[:, 0]]].T
        days, position = np.unique(day, return_inverse=True)
        counts = np.zeros((len(days), classes, classes), np.int64)
        counts[position, true, predicted] = slices
        yield [benchmark.days[index] for index in days], counts


def read_predictions(entry: Entry) -> pl.DataFrame:
    """What `write_predictions` stored for all of an entry's folds, in order of time."""
    tables = []
    for name in entry.fold_results.values_list("predictions_file", flat=True).distinct():
        with default_storage.open(name) as file:
            tables.append(pl.read_parquet(file.read()))
    return pl.concat(tables).sort("time")


def scoring_task(benchmark: Benchmark) -> Task:
    """The benchmark's task with the truth that entries are scored against. Ask `gate.sees_truth` first."""
    challenge = challenge_of(benchmark)
    return scoring.shown_task(challenge, benchmark) if challenge else task_of(benchmark)


def scored_classes(benchmark: Benchmark) -> list[str]:
    """The classes of `day_counts`. Ask `gate.sees_truth` first."""
    challenge = challenge_of(benchmark)
    return list(scoring.true_task(challenge, benchmark).classes) if challenge else benchmark.classes
