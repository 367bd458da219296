"""The scorer of challenges: the one place in which hidden labels meet predictions."""

import json
from dataclasses import replace
from functools import lru_cache

import numpy as np

from adlbench.arrays import Ints
from adlbench.protocols import Fold, Protocol, Task
from adlbench.protocols.hidden import prepare_hidden, with_truth
from adlbench.run import FoldResult, count_by_day
from benchmark_site.benchmarks.models import Benchmark
from benchmark_site.challenges.models import Challenge


def true_task(challenge: Challenge, benchmark: Benchmark) -> Task:
    """With every test day, private or not."""
    return _true_task(challenge, challenge.secret_file, json.dumps(benchmark.protocol))


@lru_cache(maxsize=2)
def _true_task(challenge: Challenge, file: str, protocol: str) -> Task:
    """`file` is in the key because a row's id can be used again."""
    public = challenge.dataset.recording()
    task = prepare_hidden(public, Protocol.model_validate_json(protocol))
    return with_truth(task, public, challenge.secret())


def shown_task(challenge: Challenge, benchmark: Benchmark) -> Task:
    """It tests only the days that scores cover now."""
    task, shown = true_task(challenge, benchmark), set(challenge.shown_days)
    [fold] = task.folds
    kept = np.array([task.days[task.spans[index].day] in shown for index in fold.test], bool)
    return replace(task, folds=(Fold(fold.train, fold.test[kept]),))


def recount(challenge: Challenge, benchmark: Benchmark, result: FoldResult) -> dict[int, Ints]:
    task = true_task(challenge, benchmark)
    predicted = np.zeros(len(task.timeline), np.int16)
    predicted[np.searchsorted(task.timeline.starts, result.times)] = result.predicted
    tests = task.folds[result.fold].test.tolist()
    return count_by_day(task, tests, (predicted[task.spans[index].slices] for index in tests))
