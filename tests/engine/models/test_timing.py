import os
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import adlbench
from adlbench import timing_features
from adlbench.clock import MINUTE, SECOND
from adlbench.errors import InputError
from adlbench.method import Method, plan_grid
from adlbench.models.decoders import normalise
from adlbench.models.timing import boosting, forest
from adlbench.models.timing.cuts import shuffled
from adlbench.models.timing.model import Timing, TimingParameters, _draw, _episode_lengths
from adlbench.protocols import Protocol, prepare
from adlbench.run import Run
from adlbench.timing_features import AHEAD, PAST, TIMING, TIMING_PAST
from tests.homes import at, make_home

ORIGIN, TICK, SLICES = at("1 02:50"), 20 * SECOND, 20
HOME = adlbench.simulate(days=3)
TASK = prepare(HOME, Protocol(slice_seconds=300))
BASELINES = ("logistic", "svm")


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
    features = TIMING.compute(timeline_of(ticks.tolist()))
    never = timing_features.LONG_AGO // TICK

    def wait(length):
        return np.log1p(min(length, never) * 2) / np.log1p(never * 2)

    def count(first, stop):
        return np.log1p(np.sum((first <= ticks) & (ticks < stop))) / np.log1p(1000)

    for t, row in enumerate(features):
        start, end = 3 * t, 3 * t + 3
        since = min(end - ticks[ticks < end], default=never)
        until = min(ticks[ticks >= start] - start, default=never)
        share = np.mean([np.sum(ticks <= tick) % 2 for tick in range(start, end)])
        past = [share, wait(since), *(count(start - 3 * m, end) for m in (0, 1, 4, 15)), since < never]
        ahead = [*map(wait, (until, since + until, min(since, until)))]
        ahead += [*(count(start, end + 3 * m) for m in (1, 4, 15)), until < never]
        assert row[PAST.home : PAST.width(1)] == pytest.approx(np.array(past), abs=0.002)
        assert row[PAST.width(1) + AHEAD.home :] == pytest.approx(np.array(ahead), abs=0.002)


def test_features_are_the_same_packed_in_pieces_and_as_the_past_alone(monkeypatch):
    timeline = TASK.timeline
    whole = TIMING.compute(timeline)
    monkeypatch.setattr(timing_features, "CELLS_AT_ONCE", 1000)
    np.testing.assert_array_equal(TIMING.packed(timeline), timing_features.to_bytes(whole))
    np.testing.assert_array_equal(TIMING_PAST.compute(timeline), whole[:, : PAST.width(len(HOME.sensors))])


def test_features_past_the_limit_are_refused(monkeypatch):
    monkeypatch.setattr(timing_features, "MOST_BYTES", 100)
    with pytest.raises(InputError, match="use longer slices"):
        TIMING.compute(timeline_of([]))


def table_of(features, classes):
    order, random = classes.argsort(), np.random.default_rng(0)
    columns, weights = np.arange(features.shape[1]), np.ones(classes.max() + 1)
    return shuffled(features[order], columns, classes[order], weights, random)


@given(st.integers(1, 60), st.integers(1, 150), st.integers(0, 99))
@settings(deadline=None)
def test_an_extra_tree_knows_each_distinct_training_slice(rows, columns, seed):
    random = np.random.default_rng(seed)
    sparse = random.integers(0, 256, (rows, columns), np.uint8) * (random.random((rows, columns)) < 0.03)
    features = np.unique(sparse, axis=0)
    classes, votes = random.integers(0, 4, len(features)), np.zeros((len(features), 4))
    forest.vote(forest.grow(table_of(features, classes), seed), features, votes)
    np.testing.assert_array_equal(votes, np.eye(4)[classes])


def test_boosting_finds_the_true_probabilities_among_noise():
    random = np.random.default_rng(0)
    features = random.integers(0, 2, (20_000, 6), np.uint8)
    chance = np.where(features[:, 1] == features[:, 4], 0.8, 0.05)
    booster = boosting.boost(table_of(features, (random.random(len(chance)) < chance).astype(int)), 100, 0)
    scores = np.zeros((2, len(chance)))
    boosting.add_scores(booster, features.T.copy(), scores)
    assert np.abs(normalise(scores.T)[:, 1] - chance).mean() < 0.03


def test_the_periods_tag_tells_apart_what_the_sensors_cannot():
    run = Run(TASK, Method.resolve("timing"))
    blank = replace(run.sequences[0], features=np.zeros_like(run.sequences[0].features))
    early, late, other = (replace(blank, tag=tag) for tag in ("early", "late", "other"))
    labels = [np.full(len(blank), k, np.int16) for k in (1, 2)]
    model = Timing(TimingParameters(rounds=20), run.setting).fit([early, late], labels)
    np.testing.assert_array_equal(model.predict([early, late]), labels)
    assert set(np.concatenate(model.predict([blank, other]))) <= {1, 2}


def test_one_activity_and_features_that_never_vary_give_that_activity():
    run = Run(TASK, Method.resolve("timing"))
    blank = replace(run.sequences[0], features=np.zeros_like(run.sequences[0].features))
    model = Timing(TimingParameters(), run.setting).fit([blank], [np.full(len(blank), 2, np.int16)])
    assert set(model.predict(run.sequences[1:2])[0]) == {2}


def test_a_pickled_model_holds_no_timeline_and_takes_real_features_as_it_takes_bytes():
    run = Run(TASK, Method.resolve("timing", online=True))
    model = Timing(TimingParameters(rounds=20), run.setting).fit(run.sequences[1:], run.labels[1:])
    stored, day = pickle.dumps(model), run.sequences[0]
    real = replace(day, features=TIMING_PAST.compute(TASK.timeline)[day.span])
    assert b"Timeline" not in stored
    np.testing.assert_array_equal(pickle.loads(stored).probabilities([real]), model.probabilities([day]))


@pytest.mark.parametrize("online", [False, True])
@pytest.mark.parametrize(
    ("model", "parameters", "classifier"),
    [
        ("timing", {"rounds": 5}, "_votes"),
        *((m, {"hmm": h}, "posterior") for m in BASELINES for h in (False, True)),
    ],
)
def test_keeping_probabilities_classifies_once_and_changes_no_label(
    monkeypatch, model, parameters, classifier, online
):
    run, calls = Run(TASK, Method.resolve(model, None, parameters, online)), []
    plain, classify = run.fold(0), getattr(run.model_class, classifier)
    monkeypatch.setattr(run.model_class, classifier, lambda *given: calls.append(1) or classify(*given))
    np.testing.assert_array_equal(run.fold(0, probabilities=True).predicted, plain.predicted)
    assert len(calls) == len(TASK.folds[0].test)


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


def test_a_large_activity_is_sampled_by_its_odds_and_a_small_one_is_kept_whole():
    lengths = _episode_lengths(np.repeat(np.int16([0, 1, 0, 1]), [900, 4, 100, 1]))
    assert lengths.tolist() == [900] * 900 + [4] * 4 + [100] * 100 + [1]
    rows, random = np.r_[:900, 904:1004], np.random.default_rng(0)
    drawn = _draw(rows, lengths**-0.5, 200, random)
    assert ((drawn < 900).sum(), (drawn >= 904).sum()) == (150, 50)
    assert _draw(rows, lengths**-0.5, 1000, random).tolist() == rows.tolist()


def test_kernels_compiled_anew_for_another_processor_give_the_same_probabilities(tmp_path):
    script = (
        "import adlbench, pickle, sys; home = adlbench.simulate(days=3);"
        "pickle.dump(adlbench.evaluate(home, 'timing', probabilities=True).folds, sys.stdout.buffer)"
    )
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_CPU_NAME": "generic"}
    theirs = pickle.loads(subprocess.check_output([sys.executable, "-c", script], env=env))
    for ours, other in zip(adlbench.evaluate(HOME, "timing", probabilities=True).folds, theirs, strict=True):
        np.testing.assert_array_equal(ours.probabilities, other.probabilities)
