"""A challenge on a real site: parallel requests, and a close that nobody attends."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

from tests.challenges import FILES, HIDDEN, all_idle


def test_parallel_entries_keep_to_the_quota_and_the_close_needs_no_one(bench):
    site, ann, bo = bench.site, bench.client, bench.site.client("bo")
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
    here = f"WHERE benchmark_id = {first['benchmark_id']}"
    admitted = [str(at)[:10] for (at,) in site.rows(f"SELECT at FROM challenges_admission {here}")]
    assert len(site.rows(f"SELECT id FROM benchmarks_entry {here}")) == len(admitted) >= 3
    assert max(map(admitted.count, admitted)) <= 3  # by day, since the quota starts anew at midnight

    soon = datetime.now(UTC) + timedelta(seconds=1.5)
    ann.patch(challenge, json={"closes_at": soon.isoformat()}).raise_for_status()
    site.wait(lambda: site.rows("SELECT id FROM challenges_challenge WHERE final"))
    assert bo.get(f"entries/{first['id']}").json()["metrics"] != first["metrics"]
