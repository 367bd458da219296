import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC, LinearSVC

import adlbench
from adlbench.errors import TrainingError
from adlbench.method import Method
from adlbench.protocols import Protocol, prepare
from adlbench.run import Run
from tests.engine.test_contracts import assert_no_leak, assert_same, last_day_before_and_after

TASK = prepare(adlbench.simulate(days=5), Protocol(slice_seconds=120))


def fold(model, **parameters):
    return Run(TASK, Method.resolve(model, parameters=parameters)).fold(4, probabilities=True)


@pytest.mark.parametrize(
    ("model", "parameters", "reference"),
    [
        ("logistic", {}, LogisticRegression(tol=1e-9, max_iter=5000)),
        (
            "logistic",
            {"balanced": True, "c": 0.1},
            LogisticRegression(C=0.1, class_weight="balanced", tol=1e-9, max_iter=5000),
        ),
        ("svm", {}, LinearSVC(tol=1e-8)),
        ("svm", {"kernel": "rbf"}, SVC(gamma=0.5)),
    ],
)
def test_training_on_distinct_slices_equals_training_on_all(model, parameters, reference):
    run = Run(TASK, Method.resolve(model))
    reference.fit(np.vstack([each.features for each in run.sequences[:4]]), np.concatenate(run.labels[:4]))
    result, held_out = fold(model, **parameters), run.sequences[4].features
    assert np.mean(result.predicted == reference.predict(held_out)) > 0.995
    if model == "logistic":
        np.testing.assert_allclose(result.probabilities, reference.predict_proba(held_out), atol=1e-3)


@pytest.mark.parametrize("model", ["logistic", "svm", "forest"])
def test_smoothing_makes_an_entry_offline_and_keeps_the_contracts(model):
    assert Method.resolve(model).online
    smoothed = Method.resolve(model, parameters={"hmm": True})
    assert not smoothed.online
    assert (fold(model).predicted != fold(model, hmm=True).predicted).any()
    assert_no_leak(smoothed)
    assert_same(
        *last_day_before_and_after(Method.resolve(model, parameters={"hmm": True}, online=True), 62), 62
    )


def test_training_days_of_one_class_predict_it():
    run = Run(TASK, Method.resolve("svm"))
    run.labels = [np.full_like(y, 3) for y in run.labels]
    assert set(run.fold(0, probabilities=True).predicted) == {3}


def test_a_fit_at_its_iteration_limit_is_not_scored(monkeypatch):
    monkeypatch.setattr("sklearn.svm.LinearSVC", lambda **options: LinearSVC(**options | {"max_iter": 1}))
    with pytest.raises(TrainingError, match=r"fold 5 .* did not converge"):
        fold("svm")
