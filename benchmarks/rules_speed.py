"""The rules model on a simulated month and on ten: python -m benchmarks.rules_speed"""

from time import process_time

import adlbench
from adlbench.method import Method
from adlbench.protocols import Protocol, Task, prepare
from adlbench.run import Run


def seconds(task: Task) -> float:
    """CPU time to parse the rules and predict every fold."""
    run = Run(task, Method.resolve("rules"))
    began = process_time()
    for fold in range(len(task.folds)):
        run.fold(fold)
    return process_time() - began


if __name__ == "__main__":
    for days, slice_seconds in ((30, 60), (30, 1), (300, 60)):
        task = prepare(adlbench.simulate(days), Protocol(slice_seconds=slice_seconds))
        print(f"{days} days at {slice_seconds} s: {min(seconds(task) for _ in range(3)):.3f} s")
