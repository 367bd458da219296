"""Time leave-one-day-out of `nb` and `hmm` beside refitting each fold with scikit-learn and hmmlearn.

Both sides start from the same features and end with every fold's predictions, on one core. Times are the
best of five, or of as many as fit in a second, in CPU seconds. Exits with 1 if a ratio is under 20.
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from time import process_time

import numpy as np
from hmmlearn.base import BaseHMM
from sklearn.naive_bayes import BernoulliNB
from threadpoolctl import threadpool_limits

from adlbench.arrays import Features, Floats, Labels
from adlbench.method import Method
from adlbench.run import Run
from benchmarks.homes import DATA, HOMES, standard_task

SMOOTHING = 0.01
TARGET = 20


class BernoulliHMM(BaseHMM):
    sensors: BernoulliNB

    def _compute_log_likelihood(self, features: Features) -> Floats:
        return self.sensors.predict_joint_log_proba(features) - self.sensors.class_log_prior_


def script(run: Run) -> Labels:
    predictions = []
    for train, test in run.task.folds:
        labels = [run.labels[i] for i in train]
        features = np.vstack([run.sequences[i].features for i in train])
        sensors = BernoulliNB(alpha=SMOOTHING).fit(features, np.concatenate(labels))
        if run.method.model == "nb":
            predictions += [sensors.predict(run.sequences[i].features) for i in test]
            continue
        classes = len(sensors.classes_)
        starts, transitions = np.full(classes, SMOOTHING), np.full((classes, classes), SMOOTHING)
        for states in (np.searchsorted(sensors.classes_, y) for y in labels):
            starts[states[0]] += 1
            np.add.at(transitions, (states[:-1], states[1:]), 1)
        hmm = BernoulliHMM(classes)
        hmm.sensors, hmm.startprob_ = sensors, starts / starts.sum()
        hmm.transmat_ = transitions / transitions.sum(axis=1, keepdims=True)
        predictions += [sensors.classes_[hmm.predict(run.sequences[i].features)] for i in test]
    return np.concatenate(predictions)


def ours(run: Run) -> Labels:
    run.setting.memo.clear()
    return np.concatenate([run.fold(index).predicted for index in range(len(run.task.folds))])


def best_time(work: Callable[[Run], Labels], run: Run) -> tuple[float, Labels]:
    times: list[float] = []
    while len(times) < 5 and sum(times) < 1:
        began = process_time()
        predicted = work(run)
        times.append(process_time() - began)
    return min(times), predicted


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.counting_speed", description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=DATA, help="the public data folder")
    parser.add_argument("--homes", nargs="+", choices=HOMES, default=HOMES)
    options = parser.parse_args()
    print(f"{'':24}{'ours ms':>9}{'script ms':>11}{'ratio':>8}{'agree':>9}")
    missed = []
    for home in options.homes:
        task = standard_task(home, options.data)
        for model in ("nb", "hmm"):
            run = Run(task, Method.resolve(model, "changepoint+last"))
            run.fold(0)  # loads the kernels
            with threadpool_limits(1):
                (fast, predicted), (slow, expected) = best_time(ours, run), best_time(script, run)
            agree = np.mean(predicted == expected)
            print(f"{home:20}{model:4}{1000 * fast:9.1f}{1000 * slow:11.1f}{slow / fast:7.0f}x{agree:9.2%}")
            if slow / fast < TARGET:
                missed.append(f"Missed: {model} on {home} is under {TARGET}x\n")
    if missed:
        parser.exit(1, "".join(missed))


if __name__ == "__main__":
    main()
