"""50 readers and submitters while workers train: `python -m benchmarks.load [--production] [--pause S]`.

The site is this command's own, on loopback, with the simulated home. Each visitor sends its next request as
soon as it has an answer, or after a pause of S seconds on average. It exits with 1 on any error.
"""

import subprocess
import sys
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count, repeat
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

import httpx
import numpy as np

import adlbench
from adlbench.registry import CLASSIC
from tests.homes import csv_files
from tests.live import PATIENCE, Site, live_site
from tests.services import free_port, wait_for

READERS, SUBMITTERS, ACCOUNTS = 40, 10, 3
RUNS = 12  # the simulated board starts with these
SEEDS = count(1)
READS = {  # and how often each is asked for
    "/": 3,
    "/datasets/1/": 2,
    "/benchmarks/1/": 5,
    "/benchmarks/1/stamp/": 10,
    "/benchmarks/1/compare/?a={a}&b={b}": 1,
    "/benchmarks/1/badge.svg": 1,
    "/entries/{a}/": 4,
    "/entries/{a}/episodes/": 1,
    "/entries/{a}/timeline/": 1,
    "/api/v1/datasets": 1,
    "/api/v1/benchmarks/1/leaderboard": 3,
    "/api/v1/benchmarks/1/template.csv": 1,
    "/api/v1/entries/{a}": 5,
}
WRITES = {"POST submissions": 6, "POST runs": 3, "POST uploads": 1}


class Crowd:
    def __init__(self, site: Site, url: str) -> None:
        def client(**headers: str) -> httpx.Client:
            # Requests pause for longer than the server keeps a connection, so reusing one would race its end.
            return httpx.Client(
                base_url=url, headers=headers | {"Connection": "close"}, timeout=120, trust_env=False
            )

        self.readers = [client(), client()]
        self.readers[0].get("/accounts/signup/")
        form = dict.fromkeys(["password1", "password2"], "a long password") | {"username": "reader"}
        form["csrfmiddlewaretoken"] = self.readers[0].cookies["csrftoken"]
        assert self.readers[0].post("/accounts/signup/", data=form).is_redirect
        self.submitters = [client(Authorization=f"Bearer {site.token(f'user{n}')}") for n in range(ACCOUNTS)]
        self.predictions = [
            self.submitters[0].get(f"/entries/{pk}/predictions.csv").raise_for_status().content
            for pk in range(1, RUNS + 1)
        ]
        self.home = [("files", file) for file in csv_files(adlbench.simulate(days=7)).items()]
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.errors: list[str] = []

    def send(self, route: str, chance: Random) -> httpx.Response:
        if route in READS:
            a, b = chance.sample(range(1, RUNS + 1), 2)
            return chance.choice(self.readers).get(route.format(a=a, b=b))
        post = chance.choice(self.submitters).post
        if route == "POST submissions":
            file = {"file": ("mine.csv", chance.choice(self.predictions))}
            return post("/api/v1/benchmarks/1/submissions", data={"name": f"No. {next(SEEDS)}"}, files=file)
        if route == "POST runs":
            return post("/api/v1/benchmarks/1/runs", json={"models": ["hmm"], "seed": next(SEEDS)})
        return post("/api/v1/uploads", data={"name": "Flat"}, files=self.home)

    def time(self, route: str, chance: Random) -> float:
        began = perf_counter()
        try:
            self.send(route, chance).raise_for_status()
        except httpx.HTTPError as error:
            self.errors.append(f"{route}: {error!r}")
        return perf_counter() - began

    def visit(self, number: int, pause: float, until: float) -> None:
        chance, routes = Random(number), READS if number < READERS else WRITES
        while perf_counter() < until:
            sleep(chance.uniform(0, 2 * pause))
            [route] = chance.choices(list(routes), list(routes.values()))
            self.seconds[route].append(self.time(route, chance))


@contextmanager
def front(site: Site) -> Iterator[str]:
    """In production it is `adlbench web`, with a process for each core, as in a deployment."""
    if not site.redis:
        yield site.url
        return
    port = free_port()
    with site.log.open("a") as log:
        process = subprocess.Popen([site.program, "web", "--port", str(port)], env=site.env, stderr=log)
    try:
        url = f"http://127.0.0.1:{port}"
        wait_for(lambda: httpx.get(url, trust_env=False).is_success, PATIENCE, httpx.TransportError)
        yield url
    finally:
        process.terminate()
        process.wait()


def measure(site: Site, crowd: Crowd, options: Namespace) -> None:
    with ThreadPoolExecutor(8) as pool:  # so that every web process has loaded what it needs
        list(pool.map(crowd.time, [route for route in READS | WRITES for _ in range(4)], repeat(Random(0))))
    site.wait_until_idle()
    alone = {route: min(crowd.time(route, Random(0)) for _ in range(4)) for route in READS | WRITES}
    site.wait_until_idle()
    trainer, busy = site.client("trainer"), []
    began = perf_counter()
    with ThreadPoolExecutor(READERS + SUBMITTERS) as pool:
        until = began + options.seconds
        visits = [pool.submit(crowd.visit, n, options.pause, until) for n in range(READERS + SUBMITTERS)]
        while perf_counter() < until:
            [(jobs, running)] = site.rows(
                "SELECT count(*), count(token) FROM jobs_job WHERE queue = 'training'"
            )
            busy.append(running)
            if jobs < 50:
                grid = {"models": ["crf", "hsmm"], "representations": CLASSIC, "seed": next(SEEDS)}
                trainer.post("benchmarks/1/runs", json=grid).raise_for_status()
            sleep(1)
        for visit in visits:
            visit.result()
    total = sum(map(len, crowd.seconds.values()))
    print(f"{total:,} requests, {total / (perf_counter() - began):.0f} a second, ", end="")
    print(f"with {np.mean(busy[1:]):.1f} of {site.workers} workers training")
    print(f"{'milliseconds':<40}{'requests':>9}{'alone':>8}{'median':>8}{'95th':>8}")
    for route, seconds in sorted(crowd.seconds.items(), key=lambda item: -np.percentile(item[1], 95)):
        figures = 1000 * np.array([alone[route], *np.percentile(seconds, [50, 95])])
        print(f"{route:<40}{len(seconds):>9}" + "".join(f"{each:>8.0f}" for each in figures))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--production", action="store_true")
    parser.add_argument("--seconds", type=float, default=45)
    parser.add_argument("--pause", type=float, default=0)
    options = parser.parse_args()
    env = {"ADLBENCH_REQUESTS_PER_MINUTE": "1000000", "ADLBENCH_LOG_LEVEL": "WARNING"}  # all share an address
    with (
        TemporaryDirectory() as folder,
        live_site(folder, options.production, env=env) as site,
        front(site) as url,
    ):
        site.wait_until_idle()
        crowd = Crowd(site, url)
        measure(site, crowd, options)
        failed = "SELECT error FROM benchmarks_entry UNION ALL SELECT error FROM datasets_upload"
        errors = crowd.errors + [error for (error,) in site.rows(failed) if error]
        errors += [line for line in site.output.splitlines() if "ERROR" in line or "locked" in line]
    print("\n".join([f"{len(errors)} errors in answers, jobs and the log", *errors[:20]]))
    sys.exit(bool(errors))


if __name__ == "__main__":
    main()
