"""Time every model's whole cross-validation, with its defaults, in CPU seconds on one core."""

import argparse
from pathlib import Path
from time import process_time

import adlbench
from adlbench.registry import MODELS
from benchmarks.homes import DATA

HOMES = {"kasteren-a": "kasteren/2011-benchmark/houseA", "ucami": "ucami"}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.model_times", description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=DATA, help="the public data folder")
    parser.add_argument("--homes", nargs="+", choices=HOMES, default=list(HOMES))
    parser.add_argument("--models", nargs="+", choices=list(MODELS), default=list(MODELS))
    options = parser.parse_args()
    small = adlbench.simulate(days=3)
    print(f"{'':26}{'CPU s':>8}{'macro F1':>10}{'accuracy':>10}")
    for home in options.homes:
        recording = adlbench.read(options.data / HOMES[home])
        for model in options.models:
            adlbench.evaluate(small, model, protocol={"slice_seconds": 600})  # loads its libraries
            began = process_time()
            try:
                scores = adlbench.evaluate(recording, model).metrics
            except adlbench.ADLBenchError as error:
                print(f"{home:14}{model:12}{error}")
                continue
            figures = f"{100 * scores['macro_f1']:10.1f}{100 * scores['timeslice_accuracy']:10.1f}"
            print(f"{home:14}{model:12}{process_time() - began:8.2f}{figures}", flush=True)


if __name__ == "__main__":
    main()
