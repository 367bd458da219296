"""A challenge on a real site: parallel requests, and a close that nobody attends."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from tests.challenges import FILES, HIDDEN, all_idle
from tests.live import live_site


@pytest.mark.parametrize("production", [False, True], ids=["sqlite", "postgresql"])
def test_parallel_entries_keep_to_the_quota_and_the_close_needs_no_one(tmp_path, production):
    with (
        live_site(tmp_path, production, workers=1) as site,
        site.client("ann") as ann,
        site.client("bo") as bo,
    ):
        sent = ann.post(
            "uploads", data={"hide": HIDDEN[0] + "..2099-01-01"}, files=[("files", f) for f in FILES.items()]
        )
        [dataset] = site.wait(lambda: ann.get(f"uploads/{sent.json()['id']}").json()["datasets"])
        challenge, board = (
            f"datasets/{dataset['id']}/challenge",
            f"benchmarks/{dataset['benchmarks'][0]['id']}",
        )
        ann.patch(f"datasets/{dataset['id']}", json={"visibility": "public"})
        ann.patch(challenge, json={"daily_quota": 3, "private_days": [HIDDEN[1]]}).raise_for_status()
        file = {"file": ("idle.csv", all_idle(bo.get(f"{board}/template.csv").content))}
        first = bo.post(f"{board}/submissions", data={"name": "First"}, files=file).json()

        def enter(number):
            if number % 2:
                return bo.post(f"{board}/submissions", data={"name": "Mine"}, files=file).status_code
            return bo.post(
                f"{board}/runs", json={"models": ["nb"], "seed": number, "online": not number}
            ).status_code

        with ThreadPoolExecutor(12) as pool:
            statuses = list(pool.map(enter, range(12)))
        assert set(statuses) <= {200, 201, 409}
        assert site.rows(
            f"SELECT count(*) FROM benchmarks_entry WHERE benchmark_id = {first['benchmark_id']}"
        ) == [(3,)]

        soon = datetime.now(UTC) + timedelta(seconds=1.5)
        ann.patch(challenge, json={"closes_at": soon.isoformat()}).raise_for_status()
        site.wait(lambda: site.rows("SELECT id FROM challenges_challenge WHERE final"), 60)
        assert bo.get(f"entries/{first['id']}").json()["metrics"] != first["metrics"]
