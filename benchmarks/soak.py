"""1,000 runs under 50 random kills: `python -m benchmarks.soak [--production] [--seed N]`.

Each kill strikes while a batch of runs is being launched and computed, on a site, a Redis and a PostgreSQL
that this command has started. It exits with 1 if a run is lost, doubled or scored unlike the library's.
"""

import os
import signal
import sys
from argparse import ArgumentParser
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, sleep
from typing import Any

import httpx

import adlbench
from adlbench.registry import CLASSIC
from tests.faults.bench import Bench, alive, descendants, web_server, workers
from tests.live import PATIENCE, Site, live_site
from tests.services import wait_for

GRIDS = 5  # for each kill, of one run for each classic representation
JOBS = "SELECT id FROM jobs_job"
BUSY = "JOIN jobs_job ON worker = jobs_worker.id"


def kill_worker(site: Site, chance: Random) -> None:
    """One that has a job, if any has."""
    pids = site.wait(lambda: workers(site, BUSY) or workers(site))
    os.kill(chance.choice(pids), signal.SIGKILL)


def kill_web_server(site: Site, chance: Random) -> None:
    os.killpg(site.wait(lambda: web_server(site)), signal.SIGKILL)


def kill_supervisor(site: Site, chance: Random) -> None:
    """Its children die with it. The port is free once they have."""
    web = site.wait(lambda: web_server(site))
    processes = [web, *descendants(web)]
    site.stop(signal.SIGKILL)
    wait_for(lambda: not any(map(alive, processes)))
    site.start()


def kill_redis(site: Site, chance: Random) -> None:
    site.redis.stop()
    sleep(chance.random())
    site.redis.start()


def kill_postgresql(site: Site, chance: Random) -> None:
    """This signal ends all its processes with nothing flushed, so it recovers as after a crash."""
    site.postgresql.process.send_signal(signal.SIGQUIT)
    site.postgresql.process.wait()
    sleep(chance.random())
    site.postgresql.start()


KILLS: dict[str, Callable[[Site, Random], None]] = {
    "worker": kill_worker,
    "web server": kill_web_server,
    "supervisor": kill_supervisor,
    "Redis": kill_redis,
    "PostgreSQL": kill_postgresql,
}


def launch(bench: Bench, batch: int) -> list[dict[str, Any]]:
    """Each request is sent again until it is answered, as a patient client would."""

    def send(seed: int) -> list[dict[str, Any]]:
        grid = {"models": [("nb", "hmm")[seed % 2]], "representations": CLASSIC, "seed": seed}
        return bench.client.post(f"benchmarks/{bench.board}/runs", json=grid).raise_for_status().json()

    seeds = range(batch * GRIDS, (batch + 1) * GRIDS)
    return [run for seed in seeds for run in wait_for(partial(send, seed), PATIENCE, httpx.HTTPError)]


def faults(bench: Bench, launched: list[dict[str, Any]]) -> Iterator[str]:
    site = bench.site
    expected = cache(lambda *method: adlbench.evaluate(bench.recording, *method).metrics)
    rows = site.rows(f"SELECT id FROM benchmarks_entry WHERE benchmark_id = {bench.board} ORDER BY id")
    if [pk for (pk,) in rows] != sorted(run["id"] for run in launched):
        yield f"{len(launched)} runs were acknowledged, but the board's {len(rows)} are not just those"
    folds = Counter(pk for (pk,) in site.rows("SELECT entry_id FROM benchmarks_fold"))
    for run in launched:
        entry = bench.client.get(f"entries/{run['id']}").json()
        if entry.get("status") != "done":
            yield f"entry {run['id']} is {entry.get('status', 'lost')}: {entry['error']}"
        elif not entry["folds_done"] == folds[run["id"]] == run["folds"]:
            yield f"entry {run['id']} counts {entry['folds_done']} folds and has {folds[run['id']]}"
        elif entry["metrics"] != expected(run["model"], run["representation"]):
            yield f"entry {run['id']} has other scores than the library's"
    found, recorded = bench.prediction_files()
    yield from (f"{name} is stray" for name in found - recorded)
    yield from (f"{name} is missing" for name in recorded - found)


def soak(bench: Bench, kills: int, chance: Random) -> list[dict[str, Any]]:
    site, launched = bench.site, []
    victims = ["worker"] * 3 + ["web server", "supervisor"] + ["Redis", "PostgreSQL"] * bool(site.redis)
    recoveries: dict[str, list[float]] = defaultdict(list)
    amid_work = 0
    with ThreadPoolExecutor(1) as launcher:
        for batch in range(kills):
            runs, victim = launcher.submit(launch, bench, batch), chance.choice(victims)
            site.wait(lambda runs=runs: workers(site, BUSY) or (runs.done() and not site.rows(JOBS)))
            sleep(chance.uniform(0, 0.1))
            amid_work += bool(site.rows(JOBS))
            struck = perf_counter()
            KILLS[victim](site, chance)
            launched += runs.result()
            site.wait_until_idle()
            recoveries[victim].append(perf_counter() - struck)
            print(f"{batch + 1}. {victim}: all ended {recoveries[victim][-1]:.1f} s later", file=sys.stderr)
    print(f"{len(launched):,} runs under {kills} kills, {amid_work} of them with jobs unfinished")
    for victim, seconds in recoveries.items():
        ended = f"the batch ended in {median(seconds):.1f} s, at worst {max(seconds):.1f} s"
        print(f"{victim}, {len(seconds)} times: {ended}")
    return launched


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--production", action="store_true")
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with TemporaryDirectory() as folder, live_site(folder, options.production) as site:
        bench = Bench(site)
        launched = soak(bench, options.kills, Random(options.seed))
        bench.settle()
        found = list(faults(bench, launched))
    print("\n".join(found) or "None is lost or doubled, every score is the library's, and no file is stray.")
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
