"""What every registered model and representation must keep to."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import adlbench
from adlbench.method import Method, plan_grid
from adlbench.protocols import Protocol, prepare
from adlbench.registry import MODELS, REPRESENTATIONS
from adlbench.run import Run

HOME = adlbench.simulate(days=4, seed=3)
PROTOCOL = Protocol(slice_seconds=300)
HELD_OUT = 2


def methods(online):
    """Each model on its own representation, and each representation under the first model that takes it."""
    chosen = [
        Method.resolve(name, online=online) for name in MODELS if not online or "online" in MODELS[name].modes
    ]
    for name, representation in REPRESENTATIONS.items():
        if not (online and representation.looks_ahead):
            chosen.append(plan_grid(list(MODELS), [name], {}, online, 0)[0][0])
    return pytest.mark.parametrize(
        "method", [pytest.param(m, id=name) for name, m in {m.name: m for m in chosen}.items()]
    )


def assert_same(one, other, count=None):
    np.testing.assert_array_equal(one.predicted[:count], other.predicted[:count])
    if one.probabilities is not None:
        classes = one.probabilities.shape[1]
        np.testing.assert_array_equal(one.probabilities[:count], other.probabilities[:count, :classes])


def assert_no_leak(method):
    task = prepare(HOME, PROTOCOL)
    held_out = task.spans[HELD_OUT].slices
    classes = (*task.classes, "only on the held-out day")
    truth = task.truth.copy()
    truth[held_out] = np.random.default_rng(0).integers(0, len(classes), len(truth[held_out]))
    changed = Run(replace(task, classes=classes, truth=truth), method)
    changed.fold(0)  # trains on the changed labels, and must leave no trace of them
    result = changed.fold(HELD_OUT, probabilities=True)

    assert_same(Run(task, method).fold(HELD_OUT, probabilities=True), result)
    assert len(set(result.predicted)) > 1
    if result.probabilities is not None:
        np.testing.assert_allclose(result.probabilities.sum(axis=1), 1, rtol=1e-5)
        assert not result.probabilities[:, -1].any()


@methods(online=False)
def test_held_out_labels_do_not_change_predictions(method):
    assert_no_leak(method)


@methods(online=True)
def test_held_out_labels_do_not_change_online_predictions(method):
    assert_no_leak(method)


def with_other_readings_after(cut):
    """Sensors that are on at the cut go off at another time, and later readings come from another life."""
    earlier = HOME.readings.filter(pl.col("time") < cut).with_columns(
        end=pl.when(pl.col("end") >= cut).then(cut).otherwise("end")
    )
    later = adlbench.simulate(days=4, seed=4, noise=0.9).readings.filter(pl.col("time") >= cut)
    return replace(HOME, readings=pl.concat([earlier, later]).sort(pl.all()))


def last_day_before_and_after(method, count):
    task = prepare(HOME, PROTOCOL)
    cut = task.timeline.starts[task.spans[-1].slices][count]
    tasks = task, prepare(with_other_readings_after(cut), PROTOCOL)
    return [Run(each, method).fold(len(task.folds) - 1, probabilities=True) for each in tasks]


@methods(online=True)
@pytest.mark.parametrize("count", [62, 215])
def test_online_predictions_do_not_depend_on_later_readings(method, count):
    before, after = last_day_before_and_after(method, count)
    assert_same(before, after, count)
    assert (before.predicted[count:] != after.predicted[count:]).any()


def test_that_check_notices_an_offline_model():
    with pytest.raises(AssertionError):
        assert_same(*last_day_before_and_after(Method.resolve("hmm"), 62), 62)


@pytest.mark.parametrize("name", MODELS)
def test_parameters_have_defaults_bounds_and_help(name):
    model = MODELS[name]
    assert model.default_representation in REPRESENTATIONS
    for key, field in model.parameter_class.model_json_schema()["properties"].items():
        assert {"default", "title", "description"} <= field.keys(), key
        for choice in field.get("anyOf", [field]):
            if choice.get("type") in ("number", "integer"):
                assert {"minimum", "exclusiveMinimum"} & choice.keys(), key
                assert {"maximum", "exclusiveMaximum"} & choice.keys(), key
