"""The training queue's jobs. A run's computes folds for about a second, stores them, and queues the rest."""

from functools import lru_cache
from time import monotonic
from typing import Any

from adlbench.errors import TrainingError
from adlbench.method import Method
from adlbench.protocols import Protocol, prepare
from adlbench.run import FoldResult, Run
from adlbench.simulator import simulate
from benchmark_site.benchmarks.models import Entry
from benchmark_site.benchmarks.results import record_folds, write_predictions
from benchmark_site.benchmarks.services import task_of
from benchmark_site.jobs import rules
from benchmark_site.jobs.attempts import holding, release
from benchmark_site.jobs.models import Job
from benchmark_site.jobs.queue import enqueue_folds
from workers import recognising

# Between them, these reach every Numba kernel: a model, a representation, and parameters that keep it short.
COMPILED: list[tuple[str, str | None, dict[str, Any]]] = [
    *((name, None, {}) for name in ("nb", "hmm", "crf", "hsmm", "neural-hmm")),
    ("crf", "lago", {}),
    ("timing", None, {"samples": 1, "trees": 1, "rounds": 1}),
    ("rules", None, {"rules": "simulated"}),
]
LOOK_EVERY = 0.05  # seconds; the cheapest folds take less time than a look for a cancel


def work(job: Job) -> None:
    {"entry": train, "fitted": recognising.fit, "labelling": recognising.label}[job.kind](job)


def train(job: Job) -> None:
    assert job.entry is not None
    _check_versions(job.entry)
    results = _compute(job, _run(job.entry, job.entry.folder))
    if not results:
        return
    file = write_predictions(job.predictions_file, results)
    with holding(job) as held:
        if held and held.entry and len(held.folds) < len(results):
            # The sweep has just shared out some of these folds, so the file holds too many.
            release(job, None)
        elif held and held.entry:
            job.this_attempt().delete()
            record_folds(held.entry, results, file)
            enqueue_folds(held.entry, held.folds[len(results) :])


def _compute(job: Job, run: Run) -> list[FoldResult]:
    """Results for the first of the job's folds; none if the job is no longer this attempt's."""
    results: list[FoldResult] = []
    folds = job.folds
    began = looked = monotonic()
    while len(results) < len(folds):
        results.append(run.fold(folds[len(results)], probabilities=True))
        if monotonic() - looked > LOOK_EVERY:
            folds = job.this_attempt().values_list("folds", flat=True).first() or []
            looked = monotonic()
        spent = monotonic() - began
        remaining = spent / len(results) * (len(folds) - len(results))
        if spent >= rules.CHUNK and remaining > rules.CHUNK / 2:
            break
    return results[: len(folds)]


def _check_versions(entry: Entry) -> None:
    method = entry.run_method()
    current = Method.resolve(method.model, method.representation, method.parameters, method.online)
    for name, launched, here in [
        (method.model, method.model_version, current.model_version),
        (method.representation, method.representation_version, current.representation_version),
    ]:
        if launched != here:
            raise TrainingError(
                f"This run is of version {launched} of {name}, but the worker has version {here}. "
                "Launch it anew, once the site and its workers are of the same release."
            )


@lru_cache(maxsize=1)
def _run(entry: Entry, folder: str) -> Run:
    """An entry's chunks share its features. `folder` is in the key because a row's id can be used again."""
    return Run(task_of(entry.benchmark), entry.run_method())


def warm_up() -> None:
    """Compile or load every kernel, so that no fold's time includes it."""
    task = prepare(simulate(days=2), Protocol(slice_seconds=600))
    for choices in COMPILED:
        for online in (False, True):
            Run(task, Method.resolve(*choices, online=online)).fold(0, probabilities=True)
