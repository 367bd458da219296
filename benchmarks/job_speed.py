"""What the job system adds to the computing: `python -m benchmarks.job_speed [--production] [--grid]`.

`--grid` times 16 runs on Kasteren's house A, from the request to a leaderboard that has them all, against
the command line on as many cores. Sixteen commands pay for sixteen starts, which flatters the site. So it is
also set against the commands' engine in processes that are warm, as workers are, and that store nothing.
The sides take turns, each has its best of two, and all must give the same scores.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from datetime import datetime
from functools import cache
from itertools import count, product
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, sleep, time
from typing import Any

import adlbench
from adlbench.registry import CLASSIC
from benchmark_site.children import ONE_THREAD
from benchmarks.homes import DATA, PUBLIC
from tests.live import ADLBENCH, Site, live_site

SEEDS = count(1)
IDLE_SECONDS = 10
HOUSE = DATA / PUBLIC["kasteren-a"]
MODELS = ["nb", "hmm", "hsmm", "crf"]
PAIRS = list(product(MODELS, CLASSIC))
ROUNDS = 2

Timed = tuple[float, list[Any]]  # seconds, and the scores of PAIRS


def cpu_seconds(pid: int) -> float:
    """Of a process and its descendants."""
    ticks = sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]))
    children = [
        each for task in Path(f"/proc/{pid}/task").glob("*/children") for each in task.read_text().split()
    ]
    return ticks / os.sysconf("SC_CLK_TCK") + sum(cpu_seconds(int(child)) for child in children)


def grid(site: Site, models: list[str], representations: list[str]) -> tuple[float, float]:
    """On the simulated home: seconds from the first entry's creation to the last score, and in folds."""
    sleep(0.3)
    client = site.client("timer")
    body = {"models": models, "representations": representations, "seed": next(SEEDS)}
    entries: list[dict[str, Any]] = client.post("benchmarks/1/runs", json=body).json()
    site.wait_until_idle()
    entries = [site.ended(client, entry) for entry in entries]
    began = min(datetime.fromisoformat(entry["created_at"]) for entry in entries)
    ended = max(datetime.fromisoformat(entry["finished_at"]) for entry in entries)
    return (ended - began).total_seconds(), sum(entry["seconds"] for entry in entries)


def on_site(site: Site, board: int) -> Timed:
    """The end is by the rows' own times, so that no busy polling takes a core from the workers."""
    client, clicked = site.client("timer"), time()
    body = {"models": MODELS, "representations": CLASSIC, "seed": next(SEEDS)}
    entries = client.post(f"benchmarks/{board}/runs", json=body).raise_for_status().json()
    while site.rows("SELECT id FROM jobs_job"):
        sleep(0.5)
    page = client.get(f"benchmarks/{board}/leaderboard").raise_for_status().elapsed.total_seconds()
    ended = {(each["model"], each["representation"]): site.ended(client, each) for each in entries}
    last = max(datetime.fromisoformat(entry["finished_at"]) for entry in ended.values())
    return last.timestamp() - clicked + page, [ended[pair]["metrics"] for pair in PAIRS]


def by_command(pair: tuple[str, str]) -> Any:
    options = ["--model", pair[0], "--representation", pair[1], "--jobs", "1", "--json"]
    return json.loads(subprocess.check_output([ADLBENCH, "evaluate", HOUSE, *options]))["metrics"]


@cache
def house() -> adlbench.Recording:
    return adlbench.read(HOUSE)


def by_engine(pair: tuple[str, str]) -> Any:
    return adlbench.evaluate(house(), *pair).metrics


def in_pool(pool: Executor, evaluate: Callable[[tuple[str, str]], Any]) -> Timed:
    """The dearest runs go first, so that the cores finish together."""
    began = perf_counter()
    scores = list(pool.map(evaluate, reversed(PAIRS)))
    return perf_counter() - began, scores[::-1]


def best(rounds: Iterable[Timed], scores: list[Any]) -> float:
    seconds, found = zip(*rounds, strict=True)
    assert all(each == scores for each in found), "the scores differ, so the work was not the same"
    return min(seconds)


def house_grid(production: bool) -> None:
    os.environ.update(ONE_THREAD, POLARS_MAX_THREADS="1")
    with ThreadPoolExecutor(2) as pool:
        commands, scores = in_pool(pool, by_command)
    hosted, warm = {}, {}
    with TemporaryDirectory() as folder, live_site(folder, production) as site:
        upload = site.upload(site.client("timer"), {path.name: path.read_bytes() for path in HOUSE.iterdir()})
        board = upload["datasets"][0]["benchmarks"][0]["id"]
        for cores in (2, 1):
            if site.workers != cores:
                site.stop()
                site.workers = cores
                site.start()
            site.wait_until_idle()
            site.wait(lambda: len(site.rows("SELECT id FROM jobs_worker WHERE ready")) > site.workers)
            with ProcessPoolExecutor(cores, get_context("spawn")) as processes:
                in_pool(processes, by_engine)
                rounds = [(on_site(site, board), in_pool(processes, by_engine)) for _ in range(ROUNDS)]
            hosted[cores], warm[cores] = (best(side, scores) for side in zip(*rounds, strict=True))
    print(f"16 runs on two workers, from click to last row: {hosted[2]:.2f} s")
    for name, seconds in [("16 commands, two at a time (once)", commands), ("their warm engine", warm[2])]:
        print(f"{name}: {seconds:.2f} s, which allows {1.2 * seconds + 1:.2f} s")
    print(f"one worker: {hosted[1]:.2f} s, so two are {hosted[1] / hosted[2]:.2f}x (target 1.7x)")
    print(f"one warm engine: {warm[1]:.2f} s, so two are {warm[1] / warm[2]:.2f}x on this machine")


def overheads(production: bool) -> None:
    began = perf_counter()
    with TemporaryDirectory() as folder, live_site(folder, production) as site:
        print(f"first start, to the address: {perf_counter() - began:.1f} s")
        site.wait_until_idle()
        print(f"first start, to a full board: {perf_counter() - began:.1f} s")
        delays = [wall - folds for wall, folds in (grid(site, ["nb"], ["raw"]) for _ in range(15))]
        print(f"one run, beyond its folds: median {median(delays):.3f} s, worst {max(delays):.3f} s")
        for models in (["nb", "hmm"], ["nb", "hmm", "crf"]):
            wall, folds = min(grid(site, models, list(CLASSIC)) for _ in range(3))
            print(f"grid of {models}: {wall:.2f} s, with {folds / site.workers:.2f} s of folds a worker")
        sleep(1)
        before = cpu_seconds(site.process.pid)
        sleep(IDLE_SECONDS)
        print(f"idle: {(cpu_seconds(site.process.pid) - before) / IDLE_SECONDS:.1%} of a core")
        began = perf_counter()
        site.stop()
        print(f"Ctrl-C: {perf_counter() - began:.1f} s")
        began = perf_counter()
        site.start()
        print(f"next start, to the address: {perf_counter() - began:.1f} s")
        site.wait(lambda: len(site.rows("SELECT id FROM jobs_worker WHERE ready")) > site.workers)
        print(f"next start, to ready workers: {perf_counter() - began:.1f} s")


if __name__ == "__main__":
    (house_grid if "--grid" in sys.argv else overheads)("--production" in sys.argv)
