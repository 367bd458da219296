"""Benchmarks, and the engine's tasks behind them."""

import hashlib
import json
from functools import lru_cache

from adlbench.protocols import Protocol, Task, prepare, wording
from adlbench.protocols.hidden import prepare_hidden
from adlbench.recording import Recording
from benchmark_site.benchmarks.models import Benchmark
from benchmark_site.challenges.models import challenge_of
from benchmark_site.datasets.models import Dataset

LONGEST_NAME = 200


def draft_benchmark(dataset: Dataset, recording: Recording, protocol: Protocol) -> Benchmark:
    """An unsaved benchmark, or an InputError that says why the protocol does not fit the recording."""
    return benchmark_for(dataset, recording, prepare(recording, protocol))


def benchmark_for(dataset: Dataset, recording: Recording, task: Task) -> Benchmark:
    choices = task.protocol.model_dump(mode="json")
    return Benchmark(
        dataset=dataset,
        name=wording.title(task.protocol, recording)[:LONGEST_NAME],
        protocol=choices,
        fingerprint=hashlib.sha256(json.dumps(choices, sort_keys=True).encode()).hexdigest(),
        facts=wording.facts(task, recording),
        mislabelled=task.mislabelled,
        ranking_metric=task.protocol.ranking_metric,
        classes=list(task.classes),
        days=list(task.days),
        folds=len(task.folds),
        slices=len(task.timeline),
    )


def task_of(benchmark: Benchmark) -> Task:
    """What anyone who sees the benchmark may know: on a challenge, the test slices have no truth."""
    dataset, hidden = benchmark.dataset, challenge_of(benchmark) is not None
    return _task(dataset, dataset.recording_file, json.dumps(benchmark.protocol), hidden)


@lru_cache(maxsize=2)
def _task(dataset: Dataset, file: str, protocol: str, hidden: bool) -> Task:
    """A grid's runs share one task. `file` is in the key because a row's id can be used again."""
    return (prepare_hidden if hidden else prepare)(
        dataset.recording(), Protocol.model_validate_json(protocol)
    )
