"""How time and memory grow with ten times the days or ten times finer slices, and what a year takes.

Every case has a process of its own, on one core. The homes are simulated. Time is CPU seconds from the loaded
recording to the scores. Memory is read from Linux's /proc. Exits with 1 if a target is missed.
"""

import argparse
import ctypes
import re
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from time import process_time
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

import adlbench
from adlbench.method import Method
from adlbench.protocols import Protocol, prepare
from adlbench.recording import Recording
from adlbench.run import Run

MODELS = ["nb", "hmm", "hsmm", "hsmm:online", "crf", "timing"]
DAYS, FOLDS = 30, 5
MOST_GROWTH, MOST_MEGABYTES = 12, 2000


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def megabytes(field: str) -> float:
    (kibibytes,) = re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kibibytes) * 1024 / 1e6


def timed(work: Callable[[], object]) -> float:
    began = process_time()
    work()
    return process_time() - began


def warm_up(model: str, online: bool) -> None:
    """Load its libraries and kernels, and forget the peak so far."""
    small = prepare(adlbench.simulate(days=3), Protocol(slice_seconds=600))
    Run(small, Method.resolve(model, online=online)).fold(0, probabilities=True)
    ctypes.CDLL(None).malloc_trim(0)  # or a small case lives on what was freed, and seems to need nothing
    Path("/proc/self/clear_refs").write_text("5")


def cross_validation(model: str, online: bool, home: Recording, slice_seconds: int) -> Cost:
    """The growth of the peak over the warmed process, and the best time of those that fit in two seconds."""
    protocol = Protocol(slice_seconds=slice_seconds, split="blocks", folds=FOLDS)

    def work() -> object:
        return adlbench.evaluate(home, model, protocol=protocol, online=online).metrics

    warm_up(model, online)
    before = megabytes("VmRSS")
    times = [timed(work)]
    growth = megabytes("VmHWM") - before
    while sum(times) < 2 and len(times) < 5:
        times.append(timed(work))
    return Cost(min(times), growth)


def one_day_out(model: str, online: bool, home: Recording) -> tuple[float, Cost]:
    """The time until a first fold is done, then that of a second and the whole process's peak."""
    warm_up(model, online)
    began = process_time()
    with threadpool_limits(1):
        run = Run(prepare(home, Protocol()), Method.resolve(model, online=online))
        run.fold(0, probabilities=True)
        first = process_time() - began
        return first, Cost(timed(lambda: run.fold(180, probabilities=True)), megabytes("VmHWM"))


def apart(measure: Callable[..., Any], name: str, *arguments: object) -> Any:
    model, _, mode = name.partition(":")
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(measure, model, mode == "online", *arguments).result()


def tenfold(models: list[str]) -> list[str]:
    """Print the table, and return the targets that were missed."""
    usual, long = (adlbench.simulate(days, 20, 12) for days in (DAYS, 10 * DAYS))
    missed = []
    print(f"20 sensors, 12 activities, {FOLDS} folds. Target: at most {MOST_GROWTH}x.")
    print(f"{'':12}{f'{DAYS} days at 60 s':>18}{f'{10 * DAYS} days':>32}{'6 s slices':>32}")
    for name in models:
        base = apart(cross_validation, name, usual, 60)
        row = f"{name:12}{base.seconds:8.3f} s{base.megabytes:5.0f} MB"
        for case, home, seconds in (("days", long, 60), ("slices", usual, 6)):
            cost = apart(cross_validation, name, home, seconds)
            time, memory = cost.seconds / base.seconds, cost.megabytes / base.megabytes
            row += f"{cost.seconds:10.3f} s{time:5.1f}x{cost.megabytes:5.0f} MB{memory:5.1f}x"
            if max(time, memory) > MOST_GROWTH:
                missed.append(f"{name} grows more than {MOST_GROWTH}x with ten times the {case}")
        print(row, flush=True)
    return missed


def year(models: list[str]) -> list[str]:
    """Print the table, and return the targets that were missed."""
    home, missed = adlbench.simulate(365, 100, 20, rate=3), []
    print(f"A year of 100 sensors and 20 activities, one day out. Target: at most {MOST_MEGABYTES:,} MB.")
    print(f"{'':12}{'to the first fold':>18}{'another fold':>14}{'peak':>10}")
    for name in models:
        first, cost = apart(one_day_out, name, home)
        print(f"{name:12}{first:16.2f} s{cost.seconds:12.3f} s{cost.megabytes:7,.0f} MB", flush=True)
        if cost.megabytes > MOST_MEGABYTES:
            missed.append(f"{name} takes more than {MOST_MEGABYTES:,} MB for a year")
    return missed


def main() -> None:
    tables = {"tenfold": tenfold, "year": year}
    parser = argparse.ArgumentParser("python -m benchmarks.scaling", description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=tables, default=list(tables))
    parser.add_argument("--models", nargs="+", default=MODELS, help="any model, or MODEL:online")
    options = parser.parse_args()
    try:
        missed = [target for table in options.tables for target in tables[table](options.models)]
    except adlbench.ADLBenchError as error:
        parser.exit(2, f"{error}\n")
    if missed:
        parser.exit(1, "".join(f"Missed: {target}\n" for target in missed))


if __name__ == "__main__":
    main()
