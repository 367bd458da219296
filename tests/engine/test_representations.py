from itertools import groupby

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adlbench.clock import SECOND
from adlbench.protocols import Protocol, prepare
from adlbench.recording import Sensor
from adlbench.registry import REPRESENTATIONS
from tests.homes import at, make_home

ORIGIN, TICK, SLICES = at("1 02:55"), 20 * SECOND, 10
LABELS = [(ORIGIN, ORIGIN + 3 * SLICES * TICK, "rest")]
LATE = [(ORIGIN + 100 * TICK, ORIGIN + 101 * TICK, sensor) for sensor in "ab"]  # so both sensors exist

ticks = st.integers(-5, 3 * SLICES + 3)
sensors = st.sampled_from("ab")


def features(name, intervals=(), events=(), **options):
    home = make_home(
        LABELS,
        [(ORIGIN + on * TICK, ORIGIN + off * TICK, sensor) for on, off, sensor in intervals] + LATE,
        [(ORIGIN + time * TICK, sensor, value) for time, sensor, value in events],
        **options,
    )
    return REPRESENTATIONS[name].compute(prepare(home, Protocol()).timeline)


@given(st.lists(st.tuples(ticks, st.integers(0, 9), sensors), max_size=8))
def test_representations_follow_their_definitions(rows):
    intervals = [(on, on + length, sensor) for on, length, sensor in rows]
    merged = []
    for on, off, sensor in sorted(intervals, key=lambda row: (row[2], row[:2])):
        if merged and merged[-1][2] == sensor and on < merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], off)
        else:
            merged.append([on, off, sensor])
    changes = [(time, "ab".index(sensor)) for *times, sensor in merged for time in times]
    raw, changepoint, last = np.zeros((3, SLICES, 2), np.uint8)
    for t in range(SLICES):
        for on, off, sensor in merged:
            raw[t, "ab".index(sensor)] |= on // 3 <= t <= off // 3
        for time, sensor in changes:
            changepoint[t, sensor] |= time // 3 == t
        if so_far := [(-time, sensor) for time, sensor in changes if 0 <= time // 3 <= t]:
            last[t, min(so_far)[1]] = 1

    expected = {
        "raw": raw,
        "changepoint": changepoint,
        "last": last,
        "changepoint+last": np.hstack([changepoint, last]),
    }
    for name, matrix in expected.items():
        np.testing.assert_array_equal(features(name, intervals), matrix, name)


@given(st.lists(ticks, max_size=10), st.randoms())
def test_events_in_any_order_equal_their_intervals(times, random):
    times = sorted(times)[: len(times) // 2 * 2]
    events = [(time, "a", 1 - position % 2) for position, time in enumerate(times)]
    random.shuffle(events)
    intervals = [(on, off, "a") for on, off in zip(times[::2], times[1::2], strict=True)]
    for name in ("raw", "changepoint", "last"):
        np.testing.assert_array_equal(features(name, events=events), features(name, intervals))


def test_a_repeated_state_is_no_change_and_a_sensor_may_stay_on():
    events = [(0, "a", 0), (3, "a", 1), (7, "a", 1), (12, "a", 0), (16, "a", 0), (24, "a", 1)]
    assert features("changepoint", events=events)[:, 0].tolist() == [0, 1, 0, 0, 1, 0, 0, 0, 1, 0]
    assert features("raw", events=events)[:, 0].tolist() == [0, 1, 1, 1, 1, 0, 0, 0, 1, 1]


@pytest.mark.parametrize("count", [255, 256, 257])
def test_many_firings_in_one_slice_are_one_mark(count):
    home = make_home(LABELS, [(ORIGIN + 10 * n, ORIGIN + 10 * n + 1, "a") for n in range(count)])
    raw = REPRESENTATIONS["raw"].compute(prepare(home, Protocol()).timeline)
    assert [(value, len(list(run))) for value, run in groupby(raw[:, 0])] == [(1, 1), (0, SLICES - 1)]


def test_readings_between_periods_only_set_the_opening_state():
    periods = pl.DataFrame(
        {"start": [ORIGIN, ORIGIN + 18 * TICK], "end": [ORIGIN + 6 * TICK, ORIGIN + 27 * TICK]}
    )
    intervals = [(1, 2, "b"), (10, 22, "a")]
    assert features("raw", intervals, periods=periods)[:, 0].tolist() == [0, 0, 1, 1, 0]
    assert features("last", intervals, periods=periods).tolist() == [[0, 1], [0, 1], [0, 0], [1, 0], [1, 0]]


def test_a_repeated_state_is_a_change_where_devices_share_a_name():
    events = [(3, "a", 1), (7, "a", 1), (12, "a", 0), (18, "a", 0)]
    shared = [Sensor("a", "a", shared=True)]
    assert features("changepoint", events=events, sensors=shared)[:, 0].tolist() == [
        0,
        1,
        1,
        0,
        1,
        0,
        1,
        0,
        0,
        0,
    ]


def test_a_report_lapses_unless_another_follows_in_time():
    beacon = [Sensor("a", "a", numeric=True, threshold=-97, lasts=4 * TICK)]
    events = [(0, "a", -80), (4, "a", -90), (15, "a", -99), (22, "a", -70)]
    assert features("raw", events=events, sensors=beacon)[:, 0].tolist() == [1, 1, 1, 0, 0, 0, 0, 1, 1, 0]
    assert features("changepoint", events=events, sensors=beacon)[:, 0].tolist() == [
        1,
        0,
        1,
        0,
        0,
        0,
        0,
        1,
        1,
        0,
    ]


@pytest.mark.parametrize(
    ("thresholds", "on"), [({}, [0, 1, 2, 3, 4]), ({"*": 50}, [2, 3, 4]), ({"*": 1, "kettle": 900}, [3, 4])]
)
def test_the_protocol_sets_a_numeric_sensors_threshold(thresholds, on):
    events = [(ORIGIN + 3 * n * TICK, "a", watts) for n, watts in enumerate([2, 50, 900, 1800, 0])]
    home = make_home(LABELS, LATE[1:], events, sensors=[Sensor("a", "Kettle", numeric=True)])
    raw = REPRESENTATIONS["raw"].compute(prepare(home, Protocol(thresholds=thresholds)).timeline)
    assert np.flatnonzero(raw[:, 0]).tolist() == on
