"""Score `timing` with its defaults on the development homes and the others, and time it beside crfsuite."""

import argparse
import os
from functools import partial
from pathlib import Path
from statistics import mean
from time import process_time

from threadpoolctl import threadpool_limits

import adlbench
from adlbench.method import Method
from adlbench.protocols import Protocol, prepare
from adlbench.run import Run
from benchmarks.crf_speed import fit_crfsuite
from benchmarks.homes import DATA, PUBLIC

# For each house: the best published F and accuracy, and our targets for F offline and online.
KASTEREN = {"a": (72.4, 96.7, 84, 78), "b": (55.7, 92.9, 73, 60), "c": (47.9, 89.7, 66, 56)}
UCAMI_TARGET = 86
GAIN_TARGET = 10
OTHERS = ("ordonez-a", "mit-1", "mit-2", "aras-a")
RIVALS = ("hmm", "hsmm", "crf")


def development(data: Path, jobs: int, seed: int) -> None:
    evaluate = partial(adlbench.evaluate, model="timing", jobs=jobs, seed=seed)
    print("Development homes, on which the defaults were chosen")
    print(
        f"{'kasteren2011':20}{'F':>7}{'target':>8}{'published':>11}{'accuracy':>10}{'published':>11}{'s':>6}"
    )
    for house, (f_measure, accuracy, *targets) in KASTEREN.items():
        home = adlbench.read(data / PUBLIC[f"kasteren-{house}"])
        for online, target in zip((False, True), targets, strict=True):
            result = evaluate(home, protocol="kasteren2011", online=online)
            daily = result.metrics["per_day"]
            print(
                f"{house.upper() + ', online' * online:20}"
                f"{100 * daily['f_measure']:7.1f}{target:8}{f_measure:11}"
                f"{100 * daily['accuracy']:10.1f}{accuracy:11}{result.seconds:6.0f}",
                flush=True,
            )
    accuracy = 100 * evaluate(adlbench.read(data / "ucami")).metrics["timeslice_accuracy"]
    print(f"UCAmI's training days: accuracy {accuracy:.1f}, target {UCAMI_TARGET}", flush=True)


def others(data: Path, jobs: int, seed: int) -> None:
    print(f"{'macro F1':12}" + "".join(f"{name:>8}" for name in ("timing", *RIVALS, "gain")))
    gains = []
    for name in OTHERS:
        home = adlbench.read(data / PUBLIC[name])
        ours, *rivals = (
            100 * adlbench.evaluate(home, model, jobs=jobs, seed=seed).metrics["macro_f1"]
            for model in ("timing", *RIVALS)
        )
        gains.append(ours - max(rivals))
        print(f"{name:12}" + "".join(f"{value:8.1f}" for value in (ours, *rivals, gains[-1])), flush=True)
    print(f"Mean gain over the best of {', '.join(RIVALS)}: {mean(gains):.1f} points, target {GAIN_TARGET}")


def speed(data: Path, jobs: int, seed: int) -> None:
    """One core each, whatever `jobs` is. Folds are alike, so a few stand for all."""
    task = prepare(adlbench.read(data / PUBLIC["kasteren-a"]), Protocol(rules="kasteren2011"))
    some, method = range(4, len(task.folds), 8), Method.resolve("timing", seed=seed)
    with threadpool_limits(1):
        Run(task, method).fold(0)  # loads the kernels
        began = process_time()
        run = Run(task, method)
        features = process_time() - began
        for fold in some:
            run.fold(fold)
        ours = features + (process_time() - began - features) * len(task.folds) / len(some)
        rival = Run(task, Method.resolve("crfsuite"))
        theirs = len(task.folds) * mean(
            fit_crfsuite([rival.sequences[i] for i in train], [rival.labels[i] for i in train]).seconds
            for train in (task.folds[fold].train for fold in some)
        )
    print(
        f"House A's {len(task.folds)} folds in CPU seconds, scaled up from {len(some)}: timing {ours:.0f}, "
        f"sklearn-crfsuite's fits on {rival.method.representation} {theirs:.0f}",
        flush=True,
    )


def main() -> None:
    parts = {"development": development, "others": others, "speed": speed}
    parser = argparse.ArgumentParser("python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=DATA, help="the public data folder")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for part in options.parts:
        parts[part](options.data, options.jobs, options.seed)


if __name__ == "__main__":
    main()
