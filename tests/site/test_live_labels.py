"""A live home's labels are those of its model in batch, however its events arrive."""

from dataclasses import replace
from datetime import date, timedelta
from functools import cache
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from django.core.cache import caches
from django.db import transaction
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

import adlbench
from adlbench import replay
from adlbench.clock import DAY, HOUR, MINUTE
from adlbench.recogniser import Recogniser, fit
from benchmark_site.live import history, homes, posting, times
from benchmark_site.live.models import LiveHome
from benchmark_site.live.monitor import Monitor
from benchmark_site.recognisers.models import FittedModel
from tests.homes import make_home
from tests.jobs import drain
from tests.site.live_steps import clock, gateway, mine  # noqa: F401

# ruff: noqa: F811

METHODS = {
    "timing": ("timing", None, {"trees": 10, "rounds": 5}),
    "hmm": ("hmm", "changepoint+last", {}),
    "raw": ("hmm", "raw", {}),
}
ZONE = "Europe/Amsterdam"


@cache
def recogniser(name):
    model, representation, parameters = METHODS[name]
    return fit(adlbench.simulate(days=4), model, representation, parameters=parameters, online=True)


@pytest.fixture
def use(gateway, dataset, monkeypatch):
    """Give the home a model that this module fits only once."""

    def put_to_work(model):
        summary = {"classes": list(model.classes)}
        fitted = FittedModel.objects.create(
            owner=dataset.owner, dataset=dataset, protocol={}, method={}, summary=summary
        )
        LiveHome.objects.update(model=fitted)
        monkeypatch.setattr("benchmark_site.recognisers.services.loaded", lambda _: model)
        return model

    return put_to_work


@cache
def replayed():
    """Five days across a change of the clocks: their batches, and the same recording for use in batch."""
    home = adlbench.simulate(days=5, seed=1)
    shift = int(np.datetime64("2024-03-28", "ms").astype(int)) - home.readings["time"].min() // DAY * DAY
    home = replace(
        home, readings=home.readings.with_columns(pl.col("time", "end") + shift), labels=home.labels.clear()
    )
    script, batches = replay.script(home, ZONE), []

    def post(*batch):
        batches.append(batch)
        return {"stored": 0, "repeated": 0, "refused": []}

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(replay, "BATCH", 60)
        replay.play(script, SimpleNamespace(post=post), float("inf"), 2**60)
    in_utc = home.readings.with_columns(
        pl.col("time", "end")
        .cast(pl.Datetime("ms"))
        .dt.replace_time_zone(ZONE, non_existent="raise")
        .cast(pl.Int64)
    )
    return batches, replace(home, readings=in_utc, zone=ZONE), script.spans[0][0], script.spans[-1][1]


def watch():
    return Monitor(LiveHome.objects.get(), times.now())


def assert_as_in_batch(batch, start, end):
    """Slice by slice, with probabilities."""
    course, inside = watch().course(start, end), (batch.starts >= start) & (batch.starts < end)
    assert course.edges[:-1].tolist() == batch.starts[inside].tolist()
    assert course.label.tolist() == batch.predicted[inside].tolist()
    np.testing.assert_allclose(course.probability, batch.probabilities[inside].max(axis=1), atol=1e-6)


@pytest.mark.parametrize("name", ["timing", "hmm"])
@settings(max_examples=3, suppress_health_check=list(HealthCheck))
@given(chance=st.integers(1, 1000).map(np.random.default_rng))
@example(chance=None)
def test_replayed_days_get_the_labels_of_the_online_model_in_batch(use, gateway, clock, name, chance):
    batches, recording, first, last = replayed()
    clock.set(last)
    if chance:  # some events come late and on their own, and a third of the batches twice
        late = [
            ([event], event["time"], event["time"])
            for b in batches
            for event in b[0]
            if chance.random() < 0.03
        ]
        held = [each[0][0] for each in late]
        batches = [([event for event in events if event not in held], *rest) for events, *rest in batches]
        batches += [each for each in batches if chance.random() < 0.3]
        batches = [batches[i] for i in chance.permutation(len(batches))] + late
    with transaction.atomic():
        model = use(recogniser(name))
        for number, batch in enumerate(batches):
            posting.post(gateway.home, *batch)
            if number in (len(batches) // 3, len(batches) - 4):  # someone looks, so that labels are kept
                watch().course(first, last)
        in_batch = model.label(recording, first, last + 1)
        assert len(set(in_batch.predicted)) > 4
        for day in range(4, -1, -1):  # one at a time, so that each comes from its own window
            assert_as_in_batch(
                in_batch, in_batch.starts[0] + day * DAY, min(in_batch.starts[0] + (day + 1) * DAY, last)
            )
        caches["default"].clear()
        transaction.set_rollback(True)


@pytest.mark.parametrize("name", METHODS)
def test_what_happened_weeks_ago_still_counts_as_it_does_in_batch(use, gateway, clock, name):
    model, now = use(recogniser(name)), times.now()
    held, last, pressed, *_ = (sensor.name for sensor in model.sensors)
    first = now - 40 * DAY
    events = [(first, held, 1), (first + 5, pressed, 1), (first + DAY, last, 1), (first + 9 * DAY, last, 0)]
    events += [(first + 2 * DAY, pressed, value) for value in (0, 1)]  # a pulse, which leaves it on
    events += [(now - n * DAY, held, 1) for n in range(1, 20)]  # reports that change nothing
    for time, sensor, value in events:
        gateway.post((sensor, value, time), since=first)
    in_batch = model.label(make_home([], events=events, zone=ZONE), first, now + 1)
    assert_as_in_batch(in_batch, now - DAY, now + 1)


def test_a_sensor_that_goes_off_with_each_period_stays_on_through_the_window(use, gateway):
    model, now = recogniser("raw"), times.now()
    model = use(replace(model, sensors=tuple(replace(each, resets=True) for each in model.sensors)))
    held, other, *_ = (sensor.name for sensor in model.sensors)
    events = [(now - 6 * DAY, held, 1), *((now - n * DAY, other, n % 2) for n in range(6))]
    gateway.post(*((sensor, value, time) for time, sensor, value in events))
    in_batch = model.label(make_home([], events=events, zone=ZONE), now - 6 * DAY, now + 1)
    assert_as_in_batch(in_batch, now - HOUR, now + 1)


def test_an_event_that_comes_while_a_day_is_labelled_is_not_missed(use, gateway, monkeypatch):
    model, now = use(recogniser("hmm")), times.now()
    one, other, *_ = (sensor.name for sensor in model.sensors)
    events = [(now - 3 * DAY, one, 1), (now - 3 * DAY + 1, other, 0), (now - 2 * DAY, other, 1)]
    gateway.post(*((sensor, value, time) for time, sensor, value in events[:2]), since=events[0][0])
    label = Recogniser.label

    def interrupted(*arguments, **options):
        gateway.post((other, 1, events[2][0]))
        return label(*arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Recogniser, "label", interrupted)
        watch().course(now - 2 * DAY, now - DAY)
    in_batch = model.label(make_home([], events=events, zone=ZONE), events[0][0], now + 1)
    assert_as_in_batch(in_batch, now - 2 * DAY, now - DAY)


def test_a_look_reads_days_not_history_and_a_second_look_reads_nothing(use, gateway, mine, monkeypatch):
    sensor, now, read = use(recogniser("hmm")).sensors[0].name, times.now(), []
    gateway.post(*((sensor, n % 2, now - n * 6 * HOUR) for n in range(1500)))
    readings = history.readings
    monkeypatch.setattr(history, "readings", lambda *given: read.append(readings(*given)) or read[-1])
    for _ in range(2):
        mine.get("state"), mine.get("day")
    assert len(read) == 3
    assert max(table.height for table in read) < 4 * 18


def test_a_silent_gateway_is_unknown_until_its_backlog_comes(gateway, mine, entry, clock):
    def totals():
        return {row["activity"]: row["seconds"] for row in mine.get("day")["activities"]}

    assert mine.get("state")["why_unknown"] == "No gateway has been heard yet."
    gateway.post(("Cat flap", 1), since="2024-06-10T00:00")
    assert "no model yet" in mine.get("state")["why_unknown"]
    assert mine.send("", {"entry": entry.pk}, "patch").json()["model"] == "hmm on changepoint"
    assert mine.get("state")["why_unknown"] == "The model is being fitted."
    drain()
    state = mine.get("state")
    assert (state["activity"], state["unknown_sensors"]) == ("unknown", ["Cat flap"])

    sensor = state["silent_sensors"][0]
    gateway.post((sensor, "on"))
    clock.wait(minutes=15)
    state = mine.get("state")
    assert state["activity"] in entry.benchmark.classes
    assert 0 < state["probability"] <= 1
    assert totals()["unknown"] == 0

    clock.wait(seconds=1)
    state = mine.get("state")
    assert (state["activity"], state["probability"], state["gateway"]) == ("unknown", None, "silent")
    assert state["last_heard"] == "2024-06-10T12:00:00+02:00"
    clock.set("2024-06-10T15:00:00+02:00")
    gateway.post()
    gap = mine.get("day")["intervals"][-2]
    assert (gap["activity"], gap["start"][11:16], gap["end"][11:16]) == ("unknown", "12:01", "15:00")
    assert (totals()["unknown"], sum(totals().values())) == (179 * 60, 15 * 3600)
    drawn = mine.get("timeline")
    assert drawn["classes"][drawn["lanes"][0]["label"][-2]]["name"] == "unknown"

    gateway.post((sensor, "off", "2024-06-10T12:10"), (sensor, "on", "2024-06-10T14:50"))
    assert totals()["unknown"] == 0
    assert "probable" in mine.client.get(f"/live/{gateway.home.pk}/").text

    FittedModel.objects.get().delete()
    assert mine.get("state")["activity"] == "unknown"
    assert mine.get("events")["count"] == 4


def test_a_gateway_that_sends_the_past_tells_nothing_of_now(use, gateway, mine):
    sensor = use(recogniser("hmm")).sensors[0].name
    gateway.post((sensor, 1, "2008-02-25T09:00"), until="2008-02-25T10:00")
    state = mine.get("state")
    assert (state["activity"], state["gateway"]) == ("unknown", "behind")
    assert state["reached"]["time"] == "2008-02-25T10:00:00+01:00"
    assert state["reached"]["activity"] != "unknown"
    assert mine.get("day")["day"] == "2008-02-25"


def test_the_usual_is_of_well_heard_days_up_to_the_same_hour(use, gateway, mine):
    sensors, now = use(recogniser("hmm")).sensors, times.now()
    events = [(sensors[n % 5].name, n % 2, now - n * 97 * MINUTE) for n in range(60)]
    days = [date(2024, 6, 10) - timedelta(n) for n in (1, 2)]
    silence = times.moment(days[1] - timedelta(1), ZONE) + 3 * HOUR, times.moment(days[1], ZONE)
    gateway.post(*(event for event in events if event[2] < silence[0]))
    gateway.post(*(event for event in events if event[2] >= silence[1]), since=silence[1])
    expected = {}
    for row in (row for day in days for row in mine.get("day", day=day)["intervals"]):
        start, end = (
            times.read_time(min(row[key], f"{row['start'][:10]}T12:00:00+02:00"), ZONE, now)
            for key in ("start", "end")
        )
        expected[row["activity"]] = expected.get(row["activity"], 0) + (end - start) / 2000
    today = mine.get("day")
    assert today["usual_days"] == 2
    usual = {row["activity"]: row["usual_seconds"] for row in today["activities"] if row["usual_seconds"]}
    assert usual == {name: seconds for name, seconds in expected.items() if seconds}
    assert len(usual) > 1


def test_a_model_must_be_of_a_run_that_the_owner_may_see(entry, outsider, visit, clock):
    body = {"name": "Mine", "zone": "utc", "entry": entry.pk}
    assert visit(outsider).post("/api/v1/homes", body, content_type="application/json").status_code == 404
    assert visit(outsider).get("/live/new/", {"entry": entry.pk}).status_code == 404
    assert not LiveHome.objects.exists()
    made = visit(entry.owner).post("/api/v1/homes", body, content_type="application/json").json()
    assert (made["zone"], homes.home_of_token(made["token"]).model.online) == ("UTC", True)
