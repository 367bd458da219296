"""What a gateway sends to a live home, what people annotate, and the snapshots of both."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from adlbench.clock import HOUR, MINUTE, iso_times
from adlbench.protocols import Protocol, prepare
from benchmark_site.datasets.models import Dataset
from benchmark_site.live import hearing, homes, posting, times
from benchmark_site.live.models import Event, LiveHome
from tests.jobs import drain
from tests.site.live_steps import Routes, bearer, clock, gateway, mine  # noqa: F401

# ruff: noqa: F811

NOON = 1_718_013_600_000  # the clock's time


def stored(mine, **query):
    return [(e["sensor"], e["value"], e["time"][11:-6]) for e in mine.get("events", **query)["items"]]


def test_values_and_times_are_read_as_gateways_write_them(gateway, mine):
    receipt = gateway.post(
        ("Door", "Open", "2024-06-10T08:00:00Z"),
        ("Door", True, "2024-06-10 10:00"),
        (" Door ", 1, NOON / 1000 - 7200),
        ("Door", "1.0", NOON - 2 * HOUR),
        ("Door", "not_home", "2024-06-10T10:00:01.250123+02:00"),
        (7, "-21.5", str(NOON // 1000 - 60)),
        ("Door", "unavailable"),
        ("Door", None),
        ("Tap", "ON"),
    ).json()
    assert receipt == {"stored": 4, "repeated": 3, "without_value": 2, "refused": []}
    assert stored(mine) == [
        ("Door", 1, "10:00:00"),
        ("Door", 0, "10:00:01.250"),
        ("7", -21.5, "11:59:00"),
        ("Tap", 1, "12:00:00"),
    ]


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        ({"sensor": "Door", "value": "ajar"}, "neither a number nor a word"),
        ({"sensor": "Door", "value": 10**400}, "neither a number nor a word"),
        ({"sensor": "Door", "value": "1e999"}, "neither a number nor a word"),
        ({"sensor": "Door", "value": [1]}, "neither a number nor a word"),
        ({"sensor": "Door", "value": 1, "time": "2024-06-10T12:06"}, "in the future"),
        ({"sensor": "Door", "value": 1, "time": 10**400}, "in the future"),
        ({"sensor": "Door", "value": 1, "time": 12}, "Is the clock set?"),
        ({"sensor": "Door", "value": 1, "time": "noon\0"}, "is not a time"),
        ({"sensor": "Door", "value": 1, "time": "2023-10-29T02:30"}, "skip or repeat"),
        ({"sensor": "Door", "value": 1, "timestamp": NOON}, "and nothing else"),
        ({"sensor": "\0 ", "value": 1}, "needs a name"),
        ({"sensor": "x" * 201, "value": 1}, "the limit is 200"),
        ("Door", "has a sensor, a value"),
    ],
)
def test_a_bad_event_is_named_and_holds_up_no_other(gateway, mine, event, cause):
    receipt = gateway.send("events", {"events": [{"sensor": "Tap", "value": 1}, event]}).json()
    [refused] = receipt["refused"]
    assert refused["index"] == 1
    assert cause in refused["reason"]
    assert stored(mine) == [("Tap", 1, "12:00:00")]
    assert mine.get("state")["last_refusal"]["reason"] == refused["reason"]


def test_a_batch_of_nothing_but_bad_events_is_no_success_and_no_heartbeat(gateway, mine):
    assert gateway.post(("Door", 1, "2031-01-01")).status_code == 422
    state = mine.get("state")
    assert (state["gateway"], state["why_unknown"]) == ("silent", "The gateway's last events were refused.")
    gateway.post()
    assert mine.get("state")["gateway"] == "live"


def test_limits_on_a_batch_and_on_sensors(gateway, mine, monkeypatch):
    assert "5,000 events" in gateway.post(*[("Door", 1)] * 5001).json()["error"]["message"]
    assert gateway.post(since=NOON, until=NOON - 1).status_code == 422
    assert not Event.objects.exists()
    monkeypatch.setattr(posting, "MOST_SENSORS", 2)
    assert [each["index"] for each in gateway.post(*((n, 1) for n in "CAB")).json()["refused"]] == [0]
    assert gateway.post(("A", 0)).json()["stored"] == 1


def test_a_post_asks_the_database_no_more_when_it_has_more_events(gateway):
    def queries(count, start):
        with CaptureQueriesContext(connection) as asked:
            gateway.post(*(("Door", n % 2, start + n) for n in range(count)))
        return len(asked)

    queries(2, NOON - 9000)
    assert queries(2, NOON - 5000) == queries(200, NOON - 4000)


def test_a_gateways_token_posts_to_its_home_and_does_nothing_else(gateway, mine, owner, settings):
    other, others_secret = homes.create(owner, "Cottage", "UTC")
    assert Routes(other, gateway.client).post(("Door", 1)).status_code == 404
    assert Routes(other, gateway.client).send("start", {"activity": "Cook"}).status_code == 404
    for route in ("state", "day", "events", "annotations", "guests", ""):
        assert gateway.send(route, method="get").status_code == 401
    for route in ("token", "snapshots"):
        assert gateway.send(route).status_code == 401
    assert gateway.client.get("/api/v1/datasets").status_code == 401

    secret = mine.send("token").json()["token"]
    assert secret not in str(list(LiveHome.objects.values()))
    assert gateway.post().status_code == 401
    assert Routes(gateway.home, bearer(secret)).post().status_code == 200

    settings.REQUESTS_PER_MINUTE = 2  # seven posts span two minutes at most
    assert 429 in {Routes(gateway.home, bearer(secret)).post().status_code for _ in range(7)}
    assert Routes(other, bearer(others_secret)).post().status_code == 200


def heard(home):
    spans = hearing.heard(home, 0, 2**60, times.now())
    return [tuple(times.iso(at, home.zone)[8:16] for at in span) for span in spans]


def test_heartbeats_events_and_backlogs_tell_when_the_gateway_listened(gateway, clock):
    for minutes in (15, 16, 180, 0):
        gateway.post()
        clock.wait(minutes=minutes)
    assert heard(gateway.home) == [("10T12:00", "10T12:15"), ("10T12:31", "10T12:31"), ("10T15:31",) * 2]
    gateway.post(
        ("Door", 1, "2024-06-01T09:00"), ("Door", 0, "2024-06-10T12:40"), ("Door", 1, "2024-06-10T14:00")
    )
    assert heard(gateway.home)[:3] == [("01T09:00",) * 2, ("10T12:00", "10T12:15"), ("10T12:31", "10T14:00")]
    gateway.post(since="2024-06-10T12:10")
    assert heard(gateway.home)[1:] == [("10T12:00", "10T15:31")]


def test_starting_and_stopping_twice_is_the_same_as_once(gateway, mine, clock):
    sleep = gateway.send("start", {"activity": "Sleep"}).json()
    clock.wait(minutes=1)
    assert mine.send("start", {"activity": " sleep"}).json() == sleep
    toilet = mine.send("start", {"activity": "Toilet"}).json()
    assert mine.send("stop", {"activity": "Toilet", "time": NOON}).status_code == 422
    assert mine.send("stop", {"activity": "Tiolet"}).status_code == 422
    clock.wait(minutes=2)
    assert mine.send("stop", {"activity": "Toilet"}).json() == [toilet | {"end": "2024-06-10T12:03:00+02:00"}]
    assert mine.send("stop", {"activity": "Toilet"}).json() == []
    assert mine.get("state")["running"] == [sleep]
    assert mine.send(f"annotations/{toilet['id']}", method="delete").status_code == 204
    assert [each["id"] for each in mine.send("stop").json()] == [sleep["id"]]
    assert mine.get("annotations")["count"] == 1
    assert mine.get("")["activities"] == ["Sleep", "Toilet"]
    assert mine.send("start", {"activity": "Unknown"}).status_code == 422


def test_finished_annotations_are_stored_once_and_all_or_none(gateway, mine):
    cook = {"activity": "Cook", "start": "2024-06-10T08:00", "end": "2024-06-10T08:30"}
    refused = gateway.send("annotations", {"annotations": [cook, cook | {"end": "2024-06-10T07:00"}]})
    assert "Annotation 2 (Cook)" in refused.json()["error"]["message"]
    assert (mine.get("annotations")["count"], mine.get("")["activities"]) == (0, [])
    [first] = gateway.send("annotations", {"annotations": [cook, cook]}).json()
    gateway.send("annotations", {"annotations": [cook | {"end": "2024-06-10T08:45"}]})
    assert mine.get("annotations")["items"] == [first | {"end": "2024-06-10T08:45:00+02:00"}]


def test_a_snapshot_is_a_private_dataset_in_which_silence_is_not_idle(gateway, mine, teammate, visit):
    assert mine.send("snapshots").status_code == 409
    gateway.post(
        ("Stove", 1, "2024-06-08T08:00"),
        ("Heat", 21.5, "2024-06-08T09:00"),
        since="2024-06-08T06:00",
        until="2024-06-08T20:00",
    )
    gateway.post(("Stove", 0, "2024-06-09T07:00"), since="2024-06-09T06:00")
    days = ("08T08", "09T07", "10T07")
    rows = [{"activity": "Cook", "start": f"2024-06-{day}:00", "end": f"2024-06-{day}:30"} for day in days]
    gateway.send("annotations", {"annotations": rows})
    gateway.send("start", {"activity": "Read", "time": NOON - 10 * MINUTE})
    mine.send("guests", {"username": "teammate", "role": "editor"})
    assert Routes(gateway.home, visit(teammate)).send("snapshots").status_code == 201
    mine.send("snapshots", {"name": "Later", "start": "2024-06-09T06:30"})
    assert mine.send("", method="delete").status_code == 204
    drain()

    dataset = Dataset.objects.get(owner=teammate)
    assert (dataset.name, dataset.visibility) == ("Flat, 2024-06-10 12:00", "private")
    assert dataset.benchmarks.get().classes == ["idle", "Cook", "Read"]
    recording = dataset.recording()
    assert [(each.name, each.numeric) for each in recording.sensors] == [("Heat", True), ("Stove", False)]
    assert (recording.readings.height, recording.labels.height) == (3, 4)
    starts = iso_times(prepare(recording, Protocol()).timeline.starts, recording.zone).str.slice(8, 8)
    assert (starts[0], starts[-1]) == ("08T08:00", "10T11:59")
    assert starts.filter((starts >= "08T20:00") & (starts <= "09T06:00")).to_list() == [
        "08T20:00",
        "09T06:00",
    ]
    later = Dataset.objects.get(name="Later").recording()
    assert (later.readings["value"].to_list(), later.labels.height) == ([21.5, 1, 0], 3)
    assert not Event.objects.exists()


def test_pages_keep_names_as_text_and_say_what_went_wrong(gateway, mine):
    page, evil = f"/live/{gateway.home.pk}/", "<img src=x>"
    mine.client.post(f"{page}start/", {"activity": evil})
    gateway.post((evil, evil), ("Door", 1))
    shown = mine.client.get(page).text
    assert evil not in shown
    assert shown.count("&lt;img src=x&gt;") >= 3
    assert "is not a date" in mine.client.get(page, {"day": "soon"}, follow=True).text
    removal = mine.client.post(f"{page}activities/", {"activity": evil, "remove": ""}, follow=True)
    assert "Delete them first" in removal.text
    for day in ("2024-06-10", "1990-01-01"):
        assert mine.client.get(page, {"day": day}).status_code == 200
        assert mine.get("timeline", day=day)["lanes"][0]["name"] == "Annotated"
    again = mine.client.post("/live/new/", {"name": "Flat", "zone": "UTC", "silence_minutes": 5})
    assert "You have a live home named" in again.text
