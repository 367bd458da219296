"""Time `crf` beside sklearn-crfsuite, one core each, on the same three folds of each home.

`crf` is charged for its whole fit. crfsuite is charged only for the call to `fit` that converged: not for
building its dictionaries, nor for attempts whose line search gave up. Times are CPU seconds and, like the
losses, are summed over the folds. Exits with 1 if a target is missed.
"""

import argparse
from pathlib import Path
from statistics import geometric_mean
from time import process_time
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from adlbench.arrays import Labels
from adlbench.errors import ADLBenchError, TrainingError
from adlbench.method import Method
from adlbench.models.crf.model import ConditionalRandomField, CrfParameters
from adlbench.models.crfsuite import CrfsuiteParameters, estimators, failure_of, items_of
from adlbench.registry import CLASSIC, REPRESENTATIONS
from adlbench.run import Run
from adlbench.timeline import Sequence
from benchmarks.homes import DATA, HOMES, standard_task

KASTEREN_MEAN, KASTEREN_LEAST, OTHER_LEAST = 40, 15, 8


class Fit(NamedTuple):
    seconds: float
    loss: float
    retries: int = 0


def fit_crf(run: Run, sequences: list[Sequence], labels: list[Labels]) -> Fit:
    began = process_time()
    model = ConditionalRandomField(CrfParameters(), run.setting).fit(sequences, labels)
    return Fit(process_time() - began, model.loss)


def fit_crfsuite(sequences: list[Sequence], labels: list[Labels]) -> Fit:
    items, names = [items_of(each.features) for each in sequences], [y.astype(str).tolist() for y in labels]
    for retries, estimator in enumerate(estimators(CrfsuiteParameters())):
        began = process_time()
        estimator.fit(items, names)
        seconds = process_time() - began
        if not (failure := failure_of(estimator)):
            return Fit(seconds, estimator.training_log_.last_iteration["loss"], retries)
    raise TrainingError(f"crfsuite did not converge: {failure}")


def compare(run: Run) -> list[tuple[Fit, Fit]]:
    """Ours and theirs on the first, the middle and the last fold."""
    run.fold(0)  # loads the kernels
    pairs = []
    for fold in (0, len(run.task.folds) // 2, -1):
        train, _ = run.task.folds[fold]
        training = [run.sequences[i] for i in train], [run.labels[i] for i in train]
        pairs.append((fit_crf(run, *training), fit_crfsuite(*training)))
    return pairs


def report(data: Path, homes: list[str], representations: list[str]) -> list[str]:
    """Print the table, and return the targets that were missed."""
    missed, kasteren = [], []
    print(f"{'':34}{'crf s':>8}{'crfsuite s':>12}{'ratio':>8}{'crf loss':>12}{'crfsuite loss':>15}  retries")
    for home in homes:
        task = standard_task(home, data)
        for representation in representations:
            pairs = compare(Run(task, Method.resolve("crf", representation)))
            ours, theirs = (Fit(*total) for total in np.sum(pairs, axis=0))
            case, ratio = f"{home} {representation}", theirs.seconds / ours.seconds
            print(
                f"{case:34}{ours.seconds:8.3f}{theirs.seconds:12.2f}{ratio:7.0f}x"
                f"{ours.loss:12.3f}{theirs.loss:15.3f}{theirs.retries:9.0f}",
                flush=True,
            )
            least = OTHER_LEAST
            if home.startswith("kasteren"):
                least = KASTEREN_LEAST
                kasteren.append(ratio)
            if ratio < least:
                missed.append(f"{case} is under {least}x")
            if any(our.loss > their.loss for our, their in pairs):
                missed.append(f"{case} has a fold with a worse loss than crfsuite's")
    if kasteren:
        print(f"Kasteren: geometric mean {geometric_mean(kasteren):.0f}x, least {min(kasteren):.0f}x")
        if geometric_mean(kasteren) < KASTEREN_MEAN:
            missed.append(f"the geometric mean is under {KASTEREN_MEAN}x")
    return missed


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.crf_speed", description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=DATA, help="the public data folder")
    parser.add_argument("--homes", nargs="+", choices=HOMES, default=HOMES)
    parser.add_argument("--representations", nargs="+", choices=list(REPRESENTATIONS), default=CLASSIC)
    try:
        with threadpool_limits(1):
            missed = report(**vars(parser.parse_args()))
    except ADLBenchError as error:
        parser.exit(2, f"{error}\n")
    if missed:
        parser.exit(1, "".join(f"Missed: {target}\n" for target in missed))


if __name__ == "__main__":
    main()
