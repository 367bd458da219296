from dataclasses import replace
from io import BytesIO

import numpy as np
import polars as pl
import pytest
from sklearn.naive_bayes import BernoulliNB

import adlbench
from adlbench import archive, evaluation
from adlbench.errors import InputError
from adlbench.method import Method, plan_grid
from adlbench.registry import REPRESENTATIONS
from adlbench.run import Run

HOME = adlbench.simulate(days=5)


def test_naive_bayes_equals_a_refit_of_scikit_learns_in_every_fold():
    result = adlbench.evaluate(HOME, "nb", "changepoint+last", probabilities=True)
    run = Run(result.task, result.method)
    for fold, (train, [test]) in zip(result.folds, result.task.folds, strict=True):
        features = np.vstack([run.sequences[i].features for i in train])
        reference = BernoulliNB(alpha=0.01).fit(features, np.concatenate([run.labels[i] for i in train]))
        held_out = run.sequences[test].features
        np.testing.assert_array_equal(fold.predicted, reference.predict(held_out))
        np.testing.assert_allclose(
            fold.probabilities[:, reference.classes_], reference.predict_proba(held_out)
        )


@pytest.mark.parametrize("releases_gil", [True, False])
def test_sharing_folds_among_cores_changes_nothing(monkeypatch, releases_gil):
    monkeypatch.setattr(evaluation, "WORTH_SHARING", 0)
    monkeypatch.setattr("adlbench.models.hmm.HiddenMarkovModel.releases_gil", releases_gil)
    heard = []
    shared = adlbench.evaluate(HOME, "hmm", jobs=2, progress=lambda *step: heard.append(step))
    assert shared.predictions.equals(adlbench.evaluate(HOME, "hmm").predictions)
    assert heard == [(done, 5) for done in range(6)]


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"model": "hmn"}, "no model 'hmn'; choose from nb, hmm"),
        ({"representation": "first"}, "no representation 'first'"),
        ({"protocol": "mine"}, "protocol rules: Input should be 'standard'"),
        ({"parameters": {"alpha": 1}}, "hmm has no parameter 'alpha'; its parameters are: smoothing"),
        ({"parameters": {"smoothing": 0}}, "hmm smoothing: Input should be greater"),
        ({"parameters": {"smoothing": "nan"}}, "finite"),
        ({"seed": -1}, "seed"),
    ],
)
def test_a_wrong_choice_is_named(choices, cause):
    with pytest.raises(InputError, match=cause):
        adlbench.evaluate(HOME, **{"model": "hmm"} | choices)


def test_a_grid_leaves_out_the_pairs_that_do_not_fit(monkeypatch):
    monkeypatch.setattr("adlbench.representations.RAW", replace(REPRESENTATIONS["raw"], kind="real"))
    monkeypatch.setattr("adlbench.representations.LAST", replace(REPRESENTATIONS["last"], looks_ahead=True))
    methods, left_out = plan_grid(["hmm", "hmm"], ["raw", "last", "changepoint"], {}, True, 0)
    assert [method.name for method in methods] == ["hmm on changepoint"]
    assert left_out == [
        "hmm cannot use raw, whose features are real",
        "last looks ahead, so it cannot be used online",
    ]
    assert not Method.resolve("nb", "last").online
    assert Method.resolve("nb", "changepoint").online


@pytest.mark.parametrize(("days", "sensors", "activities"), [(2, 1, 1), (3, 5, 20), (9, 60, 4)])
def test_the_simulator_makes_what_was_asked_for(days, sensors, activities):
    home = adlbench.simulate(days, sensors, activities, seed=7)
    assert (len(home.sensors), len(home.activities), home.origin.simulated) == (sensors, activities, True)
    assert len(adlbench.evaluate(home, "nb").folds) == days
    assert home == adlbench.simulate(days, sensors, activities, seed=7)
    assert home != adlbench.simulate(days, sensors, activities, seed=8)


def test_the_simulator_nests_activities():
    assert HOME.labels.select((pl.col("end") < pl.col("end").cum_max()).any()).item()


def test_an_archived_recording_comes_back_whole():
    report = pl.DataFrame({"file": ["a.csv"], "line": [3], "action": ["left out"], "reason": ["no time"]})
    home = replace(
        HOME, zone="Asia/Tokyo", origin=replace(HOME.origin, report=report, citation="Somebody, 2024")
    )
    archive.save(home, file := BytesIO())
    loaded = archive.load(file)
    assert loaded == home
    assert loaded.origin.report.equals(report)
    assert (loaded.origin.citation, loaded.origin.simulated) == ("Somebody, 2024", True)
