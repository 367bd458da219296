"""A board of 5,000 simulated entries against one of 50: `python -m benchmarks.board_speed`."""

import gc
import os
from time import process_time

import django
import numpy as np
from threadpoolctl import threadpool_limits

import adlbench

SIZES = (50, 5000)
DAYS, CLASSES = 28, 10
ROUNDS = 7
VIEWS = {
    "page": "/benchmarks/{}/",
    "REST": "/api/v1/benchmarks/{}/leaderboard",
    "an open page's poll": "/benchmarks/{}/stamp/",
}


def measure() -> None:
    """CPU time on SQLite, best of ROUNDS. No score or test is cached, so every request does all the work."""
    from django.core.management import call_command
    from django.db import connection, transaction
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from benchmark_site.comparisons.evidence import remembered
    from benchmark_site.datasets.services import draft_dataset, set_visibility
    from tests.boards import fill_board

    call_command("migrate", verbosity=0)
    boards = []
    for size in SIZES:
        dataset = draft_dataset(adlbench.simulate(days=3), owner=None, name=f"{size} entries").save()
        set_visibility(dataset, "public")
        boards.append(dataset.benchmarks.get())
        with transaction.atomic():
            fill_board(boards[-1], np.random.default_rng(size).normal(1, 0.5, size), DAYS, CLASSES)
    client = Client(headers={"Host": "localhost"})

    def request(address: str) -> tuple[float, int]:
        connection.queries_log.clear()
        remembered.clear()
        gc.collect()  # or one board pays for the garbage of the other
        with CaptureQueriesContext(connection) as queries:
            began = process_time()
            assert client.get(address).status_code == 200
            return process_time() - began, len(queries)

    for view, address in VIEWS.items():
        rounds = [[request(address.format(board.pk)) for board in boards] for _ in range(ROUNDS)]
        (few, few_queries), (many, many_queries) = map(min, zip(*rounds, strict=True))
        print(
            f"{view}: {1000 * few:.0f} ms and {few_queries} queries for {SIZES[0]} entries, "
            f"{1000 * many:.0f} ms and {many_queries} for {SIZES[1]:,}: {many / few:.2f}x"
        )


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"  # which keep away from any real site
    with threadpool_limits(1):
        django.setup()
        measure()


if __name__ == "__main__":
    main()
