import math
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adlbench import intervals, replay
from adlbench.clock import DAY, HOUR, MINUTE, SECOND, iso_times
from adlbench.errors import InputError
from adlbench.recording import Origin, Recording
from tests.homes import at, make_home

NOW = at("20 12:00") + 182 * DAY  # in summer time
HOME = make_home(
    [(at("1 08:00"), at("1 08:30"), "Cook"), (at("5 08:00"), at("5 09:00"), "Cook")],
    [(at(f"{day} 08:00"), at(f"{day} 08:10"), "Stove") for day in (1, 2, 5)],
)


class Site:
    """Takes what is posted, on a clock that moves only while the replay sleeps."""

    def __init__(self, monkeypatch):
        self.seconds, self.batches, self.annotations = 0, [], []
        monkeypatch.setattr(replay, "monotonic", lambda: self.seconds)
        monkeypatch.setattr(replay, "sleep", lambda pause: setattr(self, "seconds", self.seconds + pause))

    def post(self, events, since, until):
        assert since <= until <= NOW + self.seconds * SECOND
        self.batches.append((self.seconds, events, since, until))
        return {"stored": len(events), "repeated": 0, "refused": []}

    def annotate(self, rows):
        self.annotations += rows


@pytest.fixture
def site(monkeypatch):
    return Site(monkeypatch)


def test_a_replay_keeps_to_its_speed_and_neither_waits_through_nor_vouches_for_a_gap(site):
    counts = replay.play(replay.script(HOME, "UTC", annotations=True), site, 3600, NOW)
    assert counts == {"stored": 6, "repeated": 0, "annotations": 2}
    assert [seconds for seconds, events, *_ in site.batches if events] == [0, 0.5, 24, 24.5, 24.5, 25]
    assert not any(since < at("3 12:00") < until for *_, since, until in site.batches)
    assert site.annotations[1] == {"start": at("5 08:00"), "end": at("5 09:00"), "activity": "Cook"}


def test_days_without_a_reading_are_observed_if_they_are_labelled():
    away = make_home(
        [(at("1 08:00"), at("5 08:00"), "Away")], [(at(f"{n} 08:00"),) * 2 + ("Door",) for n in (1, 5)]
    )
    assert replay.script(away, "UTC").spans[0] == (at("1 08:00"), at("5 08:00"))


def test_a_live_replay_keeps_the_time_of_day_and_never_runs_ahead_of_the_clock(site, monkeypatch):
    monkeypatch.setattr(replay, "TICK", 60)
    script = replay.script(HOME, "America/New_York", live_at=NOW, start="2024-01-02", end="2024-01-03")
    assert iso_times(script.events["time"].to_numpy(), "America/New_York").to_list() == [
        f"2024-07-{day}T08:{minute}:00-04:00" for day in (19, 20) for minute in ("00", "10")
    ]
    replay.play(script, site, math.inf, NOW)
    assert [(seconds, len(events)) for seconds, events, *_ in site.batches if events] == [(0, 3), (600, 1)]


def test_a_live_replay_has_a_week_behind_it_by_default():
    month = make_home([], events=[(at("1 00:00") + n * 12 * HOUR, "Door", n % 2) for n in range(60)])
    assert replay.script(month, "UTC", live_at=NOW).events["time"][0] == NOW // DAY * DAY - 7 * DAY


@given(
    st.lists(st.tuples(st.integers(0, 12), st.integers(0, 3)), min_size=1, max_size=8),
    st.lists(st.tuples(st.integers(0, 6), st.integers(0, 1)), max_size=12),
)
def test_events_that_are_each_kept_once_give_the_states_of_the_recording(spells, reports):
    home = make_home(
        [],
        [(on * MINUTE, (on + length) * MINUTE, "Spells") for on, length in spells],
        [(time * MINUTE, "Reports", value) for time, value in reports],
    )
    events = replay.script(home, "UTC").events
    assert not events.is_duplicated().any()

    def states(recording):
        sensor, on, off = intervals.on_intervals(recording.readings, recording.sensors, np.zeros(0, np.int64))
        probes = np.arange(16) * MINUTE + SECOND
        return {(s, t) for s, a, b in zip(sensor, on, off, strict=True) for t in probes if a < t < b}

    assert states(Recording.build(events, pl.DataFrame(), Origin("sent"))) == states(home)


def test_times_and_residents_that_the_recording_lacks_are_refused():
    with pytest.raises(InputError, match="none of the recording"):
        replay.script(HOME, "UTC", start="2025-01-01")
    with pytest.raises(InputError, match="names nobody"):
        replay.script(HOME, "UTC", annotations=True, resident="Bo")


def test_a_replay_needs_no_django():
    code = "import sys, adlbench.replay, benchmark_site.cli.replay; assert 'django' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
