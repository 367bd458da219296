"""Cross-validate a model on a recording."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from time import perf_counter
from typing import Any

import numpy as np
import polars as pl
from threadpoolctl import ThreadpoolController

from adlbench.arrays import Flags, Floats, Ints
from adlbench.clock import iso_times
from adlbench.method import Method
from adlbench.metrics import METRICS, class_scores, metric_value, score
from adlbench.protocols import Protocol, Task, chosen_protocol, prepare
from adlbench.recording import Recording
from adlbench.run import FoldResult, Run

WORTH_SHARING = 0.5  # seconds of folds below which starting a pool costs more than it saves


def labels_above_chance(probabilities: Floats) -> Flags:
    """(slices, classes): the paper's output, every class whose probability is above 1 / classes."""
    return probabilities > (1 + 1e-9) / probabilities.shape[1]  # rounding must not lift an even spread


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    task: Task
    method: Method
    folds: list[FoldResult]
    seconds: float  # from the loaded recording to the predictions

    @cached_property
    def counts(self) -> Ints:
        """(scored days, true, predicted)"""
        return np.stack([counts for fold in self.folds for counts in fold.counts.values()])

    @cached_property
    def metrics(self) -> dict[str, Any]:
        return score(self.counts)

    @property
    def per_activity(self) -> pl.DataFrame:
        scores = class_scores(self.counts.sum(axis=0))
        columns = {
            "slices": scores.true,
            "precision": scores.precision,
            "recall": scores.recall,
            "f1": scores.f1,
        }
        return pl.DataFrame({"activity": self.task.classes, **columns}).filter(pl.col("slices") > 0)

    @property
    def predictions(self) -> pl.DataFrame:
        """`time, activity` for every scored slice.

        With probabilities there is also `above_chance`: every class above 1 / classes, joined by "|".
        """
        times = np.concatenate([fold.times for fold in self.folds])
        predicted = np.concatenate([fold.predicted for fold in self.folds])
        activities = pl.Series(self.task.classes).gather(predicted)
        table = pl.DataFrame({"time": iso_times(times, self.task.timeline.zone), "activity": activities})
        shares = [fold.probabilities for fold in self.folds if fold.probabilities is not None]
        if not shares:
            return table
        above = labels_above_chance(np.concatenate(shares))
        names = (
            pl.when(pl.Series(column)).then(pl.lit(name))
            for name, column in zip(self.task.classes, above.T, strict=True)
        )
        return table.with_columns(above_chance=pl.concat_str(names, separator="|", ignore_nulls=True))

    def to_dict(self) -> dict[str, Any]:
        return {
            **asdict(self.method),
            "protocol": self.task.protocol.model_dump(mode="json"),
            "folds": len(self.folds),
            "slices": int(self.counts.sum()),
            "seconds": self.seconds,
            "metrics": self.metrics,
            "per_activity": self.per_activity.to_dicts(),
            "chosen": [fold.chosen for fold in self.folds],
        }

    def __repr__(self) -> str:
        heading = f"{self.method.model} on {self.method.representation}, {len(self.folds)} folds"
        rows = (f"  {name:<20}{metric_value(self.metrics, name):>7.1%}" for name in METRICS)
        return "\n".join([heading, *rows])


def evaluate(
    recording: Recording,
    model: str,
    representation: str | None = None,
    *,
    protocol: str | Protocol | Mapping[str, Any] | None = None,
    ignore: Iterable[str | int] = (),
    parameters: Mapping[str, Any] | None = None,
    online: bool = False,
    seed: int = 0,
    jobs: int = 1,
    probabilities: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Result:
    """Cross-validate `model` on `recording`. `progress` hears how many folds are done, of how many.

    `protocol` is a Protocol, some of its fields, or the name of its rules; by default, what suits the format.
    """
    method = Method.resolve(model, representation, parameters, online, seed)
    began = perf_counter()
    task = prepare(recording, chosen_protocol(recording, protocol, ignore))
    folds: list[FoldResult] = []
    progress(0, len(task.folds))
    with _thread_pools(len(sys.modules)).limit(limits=1):  # sums then round as they do on a worker
        for fold in _compute(Run(task, method), jobs, probabilities):
            folds.append(fold)
            progress(len(folds), len(task.folds))
    return Result(task, method, folds, perf_counter() - began)


@lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> ThreadpoolController:
    """Finding the BLAS libraries takes as long as a cheap run, so look again only after an import."""
    return ThreadpoolController()


def _compute(run: Run, jobs: int, probabilities: bool) -> Iterator[FoldResult]:
    """Folds in order, shared among `jobs` cores once they have proved slow enough for that to pay."""
    count = len(run.task.folds)
    for index in range(count):
        result = run.fold(index, probabilities)
        yield result
        # The first fold also pays for loading kernels, so it does not tell how long the others take.
        if jobs > 1 and index and result.seconds * (count - index - 1) > WORTH_SHARING:
            from joblib import Parallel, delayed, parallel_config

            with (
                parallel_config("threading")
                if run.model_class.releases_gil
                else parallel_config("loky", inner_max_num_threads=1)
            ):
                rest = (delayed(run.fold)(later, probabilities) for later in range(index + 1, count))
                yield from Parallel(jobs, return_as="generator")(rest)
            return
