"""A live home with a day, a month and a year of simulated history: `python -m benchmarks.live_speed`.

With `--postgresql` it runs on a PostgreSQL of its own, and takes elapsed time, to include the server.
"""

import gc
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from datetime import UTC, datetime
from time import perf_counter, process_time
from typing import Any
from unittest.mock import patch

import django
import numpy as np
from threadpoolctl import threadpool_limits

import adlbench
from adlbench.clock import DAY, HOUR, MINUTE

HISTORIES = (1, 30, 365)  # days
EVENTS_A_DAY = 1_000
ROUNDS = 7
NOW = datetime(2024, 6, 10, 18, tzinfo=UTC)


def measure(clock: Callable[[], float]) -> None:
    """Whole requests, best of ROUNDS, with the homes taking turns. The model is `timing`."""
    from django.core.management import call_command
    from django.db import connection
    from django.test import Client

    from benchmark_site.accounts.models import User
    from benchmark_site.accounts.tokens import make_token
    from benchmark_site.benchmarks.runs import launch
    from benchmark_site.datasets.services import draft_dataset
    from benchmark_site.live import homes, posting, times
    from tests.jobs import drain

    call_command("migrate", verbosity=0)
    owner, recording = User.objects.create_user("owner"), adlbench.simulate(days=4)
    board = draft_dataset(recording, owner=owner, name="Simulated").save().benchmarks.get()
    [entry] = launch(owner, board, ["timing"], [], online=True).entries
    drain()
    entry.refresh_from_db()
    now, chance, ids = times.now(), np.random.default_rng(0), []
    sensors = [sensor.name for sensor in recording.sensors]

    def events(number: int, start: int, end: int) -> list[dict[str, Any]]:
        rows = zip(
            np.sort(chance.integers(start, end, number)), *chance.integers(0, 2**30, (2, number)), strict=True
        )
        return [
            {"time": int(t), "sensor": sensors[s % len(sensors)], "value": int(v % 2)} for t, s, v in rows
        ]

    for days in HISTORIES:
        home, _ = homes.create(owner, f"{days} days", "UTC", entry=entry)
        for start in range(now - days * DAY, now, DAY):
            posting.post(home, events(EVENTS_A_DAY, start, start + DAY), start, start + DAY)
        ids.append(home.pk)
    drain()
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":  # as its autovacuum would have in a year
            cursor.execute("ANALYZE")
    client = Client(headers={"Host": "localhost", "Authorization": f"Bearer {make_token(owner, 'Timing')}"})
    client.force_login(owner)

    def post(home: int, number: int, age: int = MINUTE) -> Any:
        body = {"events": events(number, now - age, now - age + MINUTE)}
        return lambda: client.post(f"/api/v1/homes/{home}/events", body, content_type="application/json")

    def get(address: str, home: int, after: int | None = None) -> Any:
        if after is not None:
            post(home, 1, after)()
        return lambda: client.get(address.format(home))

    state, page = "/api/v1/homes/{}/state", "/live/{}/"
    cases: dict[str, Callable[[int], Any]] = {
        "post a heartbeat": lambda home: post(home, 0),
        "post 1 event": lambda home: post(home, 1),
        "post 100 events": lambda home: post(home, 100),
        "post 100, 20 h late": lambda home: post(home, 100, 20 * HOUR),
        "state after an event": lambda home: get(state, home, MINUTE),
        "state again": lambda home: get(state, home),
        "page after an event": lambda home: get(page, home, MINUTE),
        "page again": lambda home: get(page, home),
        "timeline": lambda home: get("/live/{}/timeline/", home),
        "post 5,000 events": lambda home: post(home, 5000),  # last, since it makes today much busier
    }

    def timed(request: Callable[[], Any]) -> float:
        gc.collect()
        began = clock()
        assert request().status_code == 200
        return 1000 * (clock() - began)

    print(f"{'ms, with days of history:':26}" + "".join(f"{days:>8}" for days in HISTORIES))
    for title, prepare in cases.items():
        best = np.min([[timed(prepare(home)) for home in ids] for _ in range(ROUNDS)], axis=0)
        print(f"{title:26}" + "".join(f"{each:8.1f}" for each in best))


def main() -> None:
    with ExitStack() as stack:
        os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"  # which keep away from any real site
        if postgresql := "--postgresql" in sys.argv:
            from tests.services import own_postgresql

            os.environ["ADLBENCH_TEST_DATABASE_URL"] = stack.enter_context(own_postgresql()).url
        django.setup()
        with threadpool_limits(1), patch("django.utils.timezone.now", return_value=NOW):
            measure(perf_counter if postgresql else process_time)


if __name__ == "__main__":
    main()
