from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import adlbench
from adlbench import timing_features
from adlbench.clock import MINUTE, SECOND
from adlbench.errors import InputError
from adlbench.method import Method, plan_grid
from adlbench.protocols import Protocol, prepare
from tests.homes import at, make_home

ORIGIN, TICK, SLICES = at("1 02:50"), 20 * SECOND, 20
SCALE = np.log1p(timing_features.LONG_AGO / (10 * SECOND))


def timeline_of(ticks):
    times = [ORIGIN + tick * TICK for tick in ticks]
    intervals = [(on, off, "a") for on, off in zip(times[::2], times[1::2], strict=True)]
    home = make_home(
        [(ORIGIN, ORIGIN + SLICES * MINUTE, "rest")], [(ORIGIN - 99 * MINUTE,) * 2 + ("a",), *intervals]
    )
    return prepare(home, Protocol()).timeline


@given(st.lists(st.integers(0, 3 * SLICES - 1), unique=True, max_size=12))
def test_a_sensors_features_follow_their_definitions(ticks):
    ticks = np.sort(ticks)[: len(ticks) // 2 * 2].astype(int)
    features = timing_features.TIMING.compute(timeline_of(ticks.tolist())).astype(float)
    never = timing_features.LONG_AGO // TICK
    for t, (since, until, share, own, before, after, *_) in enumerate(features):
        start, end = 3 * t, 3 * t + 3
        waits = np.expm1(np.array([since, until]) * SCALE) * 10 * SECOND / TICK
        expected = (
            min(end - ticks[ticks < end], default=never),
            min(ticks[ticks >= start] - start, default=never),
        )
        assert waits == pytest.approx(expected, rel=1e-4, abs=1e-4)
        assert share == pytest.approx(np.mean([np.sum(ticks <= tick) % 2 for tick in range(start, end)]))
        windows = [(start, end), (start - 3, end), (start, end + 3)]
        counts = [np.sum((first <= ticks) & (ticks < stop)) for first, stop in windows]
        assert np.expm1([own, before, after]) == pytest.approx(counts, abs=1e-4)


def test_features_past_the_limit_are_refused(monkeypatch):
    monkeypatch.setattr(timing_features, "MOST_CELLS", 100)
    with pytest.raises(InputError, match="use longer slices"):
        timing_features.TIMING.compute(timeline_of([]))


def test_a_grid_runs_it_once_on_the_features_that_suit_the_mode():
    for online, representation in [(False, "timing"), (True, "timing-past")]:
        [method], left_out = plan_grid(["timing"], ["raw", "last"], {}, online, 0)
        assert (method.representation, method.online, left_out) == (representation, online, [])
    assert not Method.resolve("logistic", "timing").online


def test_it_beats_the_published_scores_on_the_smallest_house(public_data):
    home = adlbench.read(public_data / "kasteren" / "2011-benchmark" / "houseB")
    daily = adlbench.evaluate(home, "timing", protocol="kasteren2011", online=True, jobs=2).metrics["per_day"]
    assert (daily["f_measure"] > 0.557, daily["accuracy"] > 0.929) == (True, True)


def test_it_keys_on_no_name():
    home, choices = adlbench.simulate(days=3), {"protocol": {"split": "holdout"}, "parameters": {"trees": 10}}
    result = adlbench.evaluate(home, "timing", **choices)
    unnamed = {
        kind: tuple(replace(each, name=each.id) for each in getattr(home, kind))
        for kind in ("sensors", "activities")
    }
    assert adlbench.evaluate(replace(home, **unnamed), "timing", **choices).metrics == result.metrics
