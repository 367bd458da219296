"""What the job system adds to the computing: `python -m benchmarks.job_speed [--production]`."""

import os
import sys
from datetime import datetime
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, sleep
from typing import Any

from adlbench.registry import CLASSIC
from tests.live import Site, live_site

SEEDS = count(1)
IDLE_SECONDS = 10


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


def main() -> None:
    began = perf_counter()
    with TemporaryDirectory() as folder, live_site(folder, "--production" in sys.argv) as site:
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
    main()
