"""Time `crf` beside sklearn-crfsuite, one core each, on the same fold of each home.

`crf` is charged for its whole fit. crfsuite is charged only for the call to `fit` that converged: not for
building its dictionaries, nor for attempts whose line search gave up. Times are CPU seconds. Exits with 1
if a target is missed.
"""

import argparse
from pathlib import Path
from statistics import geometric_mean
from time import process_time
from typing import NamedTuple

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

SMALL_HOMES = ("kasteren-a", "kasteren-b", "kasteren-c", "ordonez-a")
SMALL_MEAN, SMALL_LEAST, OTHERS = 40, 15, 8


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


def compare(run: Run) -> tuple[Fit, Fit]:
    """Ours and theirs on the middle fold."""
    run.fold(0)  # loads the kernels
    train, _ = run.task.folds[len(run.task.folds) // 2]
    training = [run.sequences[i] for i in train], [run.labels[i] for i in train]
    return fit_crf(run, *training), fit_crfsuite(*training)


def report(data: Path, homes: list[str], representations: list[str] | None) -> list[str]:
    """Print the table and the targets, and return those that were missed."""
    missed, ratios = [], {}
    print(f"{'':34}{'crf s':>8}{'crfsuite s':>12}{'ratio':>8}{'crf loss':>12}{'crfsuite loss':>15}  retries")
    for home in homes:
        task = standard_task(home, data)
        for representation in representations or (CLASSIC[-1:] if home == "simulated-casas" else CLASSIC):
            ours, theirs = compare(Run(task, Method.resolve("crf", representation)))
            ratios[home, representation] = ratio = theirs.seconds / ours.seconds
            print(
                f"{home + ' ' + representation:34}{ours.seconds:8.3f}{theirs.seconds:12.2f}{ratio:7.0f}x"
                f"{ours.loss:12.3f}{theirs.loss:15.3f}{theirs.retries:9}",
                flush=True,
            )
            if ours.loss > theirs.loss:
                missed.append(f"{home} {representation} has a worse loss than crfsuite's")
    print(f"\n{'':44}{'geometric mean':>15}{'target':>8}{'least':>8}{'target':>8}")
    small = [home for home in homes if home in SMALL_HOMES]
    targets = [(small, SMALL_MEAN, SMALL_LEAST)] if small else []
    for group, mean, least in targets + [([home], OTHERS, OTHERS) for home in homes if home not in small]:
        name, found = " ".join(group), [ratio for (home, _), ratio in ratios.items() if home in group]
        print(f"{name:44}{geometric_mean(found):14.0f}x{mean:7}x{min(found):7.0f}x{least:7}x")
        if geometric_mean(found) < mean or min(found) < least:
            missed.append(f"the ratio on {name}")
    return missed


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.crf_speed", description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=DATA, help="the public data folder")
    parser.add_argument("--homes", nargs="+", choices=HOMES, default=HOMES)
    parser.add_argument(
        "--representations",
        nargs="+",
        choices=list(REPRESENTATIONS),
        help="by default the classic four; on simulated-casas, where each takes minutes, only the last",
    )
    try:
        with threadpool_limits(1):
            missed = report(**vars(parser.parse_args()))
    except ADLBenchError as error:
        parser.exit(2, f"{error}\n")
    if missed:
        parser.exit(1, "".join(f"Missed: {target}\n" for target in missed))


if __name__ == "__main__":
    main()
