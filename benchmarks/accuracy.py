"""Score `timing` with its defaults: on the development homes beside the targets, and on the other homes."""

import argparse
import os
from functools import partial
from pathlib import Path
from statistics import mean

import adlbench
from benchmarks.homes import DATA, PUBLIC

# For each house: the best published F and accuracy, and our targets for F offline and online.
KASTEREN = {"a": (72.4, 96.7, 84, 78), "b": (55.7, 92.9, 73, 60), "c": (47.9, 89.7, 66, 56)}
UCAMI_TARGET = 86
OTHERS = ("ordonez-a", "mit-1", "mit-2", "aras-a")
RIVALS = ("hmm", "hsmm", "crf")


def development(data: Path, jobs: int) -> None:
    evaluate = partial(adlbench.evaluate, model="timing", jobs=jobs)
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


def others(data: Path, jobs: int) -> None:
    print(f"{'macro F1':12}" + "".join(f"{name:>8}" for name in ("timing", *RIVALS, "gain")))
    gains = []
    for name in OTHERS:
        home = adlbench.read(data / PUBLIC[name])
        ours, *rivals = (
            100 * adlbench.evaluate(home, model, jobs=jobs).metrics["macro_f1"]
            for model in ("timing", *RIVALS)
        )
        gains.append(ours - max(rivals))
        print(f"{name:12}" + "".join(f"{value:8.1f}" for value in (ours, *rivals, gains[-1])), flush=True)
    print(f"Mean gain over the best of {', '.join(RIVALS)}: {mean(gains):.1f} points")


def main() -> None:
    parts = {"development": development, "others": others}
    parser = argparse.ArgumentParser("python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=DATA, help="the public data folder")
    parser.add_argument("--homes", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1)
    options = parser.parse_args()
    for part in options.homes:
        parts[part](options.data, options.jobs)


if __name__ == "__main__":
    main()
