"""Benchmarks, and the engine's tasks behind them."""

import json
from functools import lru_cache

from adlbench.protocols import Protocol, Task, prepare
from adlbench.recording import Recording
from benchmark_site.benchmarks.models import Benchmark
from benchmark_site.datasets.models import Dataset


def draft_benchmark(dataset: Dataset, recording: Recording, protocol: Protocol) -> Benchmark:
    """An unsaved benchmark, or an InputError that says why the protocol does not fit the recording."""
    task = prepare(recording, protocol)
    return Benchmark(
        dataset=dataset,
        name=task.protocol.name[:200],
        protocol=task.protocol.model_dump(mode="json"),
        ranking_metric=protocol.ranking_metric,
        classes=list(task.classes),
        days=list(task.days),
        folds=len(task.folds),
        slices=len(task.timeline),
    )


def task_of(benchmark: Benchmark) -> Task:
    return _task(benchmark.dataset, benchmark.dataset.recording_file, json.dumps(benchmark.protocol))


@lru_cache(maxsize=2)
def _task(dataset: Dataset, file: str, protocol: str) -> Task:
    """A grid's runs share one task. `file` is in the key because a row's id can be used again."""
    return prepare(dataset.recording(), Protocol.model_validate_json(protocol))
