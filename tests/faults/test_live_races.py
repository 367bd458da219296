"""A live home on PostgreSQL, with gateways, phones and onlookers all at once."""

import random
from concurrent.futures import ThreadPoolExecutor

from adlbench.clock import HOUR, MINUTE

START = 1_717_200_000_000  # 1 June 2024, 00:00 UTC
DAYS = ("2024-06-01", "2024-06-02", "2024-06-03")


def test_parallel_requests_leave_what_one_orderly_gateway_would(production):
    site, ann = production.site, production.client
    [(entry,)] = site.rows("SELECT min(id) FROM benchmarks_entry")
    busy, calm = (
        "homes/{id}".format_map(ann.post("homes", json={"name": name, "zone": "UTC", "entry": entry}).json())
        for name in ("Busy", "Calm")
    )
    sensors = site.wait(lambda: ann.get(f"{busy}/state").json()["silent_sensors"])
    chance = random.Random(0)
    events = [
        {
            "sensor": chance.choice(sensors),
            "value": value,
            "time": START + chance.randrange(144) * 30 * MINUTE,
        }
        for value in (0, 1) * 200
    ]
    ann.post(f"{calm}/events", json={"events": events, "since": START, "until": START + 72 * HOUR})

    def post(hour, batch):
        body = {"events": batch, "since": START + hour * HOUR, "until": START + (hour + 3) * HOUR}
        return "POST", f"{busy}/events", body

    twice = chance.sample(events * 2, 800)
    requests = [post(hour, twice[hour // 3 :: 24]) for hour in range(0, 72, 3)]
    requests += [("POST", f"{busy}/start", {"activity": name}) for name in ("Knit", "knit") * 3]
    requests += [("GET", f"{busy}/day?day={day}", None) for day in DAYS * 3]
    chance.shuffle(requests)

    def together(requests):
        with ThreadPoolExecutor(10) as pool:
            return list(pool.map(lambda each: ann.request(*each[:2], json=each[2]), requests))

    answers = together(requests)
    assert {answer.status_code for answer in answers} == {200}
    assert sum(each.json().get("stored", 0) for each in answers) == len({str(each) for each in events})
    assert ann.get(f"{busy}/annotations").json()["count"] == 1
    for day in DAYS:
        found, expected = (ann.get(f"{home}/day", params={"day": day}).json() for home in (busy, calm))
        assert found == expected
        assert "unknown" not in {row["activity"] for row in found["intervals"]}
    assert site.rows("SELECT count(*) FROM live_stretch") == [(2,)]
    assert ann.post(f"{busy}/snapshots", json={}).status_code == 201

    answers = together([*requests[:6], ("DELETE", busy, None), *requests[6:16]])
    assert {answer.status_code for answer in answers} <= {200, 204, 404}
    assert site.rows("SELECT count(DISTINCT home_id) FROM live_livesensor") == [(1,)]
