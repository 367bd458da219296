import subprocess
import sys
from itertools import islice

import numpy as np
import pytest

import adlbench
from adlbench.errors import InputError, TrainingError
from adlbench.method import Method
from adlbench.models import crfsuite
from adlbench.models.base import Setting
from adlbench.models.crf.base import among_seen
from adlbench.models.crf.model import ConditionalRandomField, CrfParameters
from adlbench.models.crf.objective import Objective
from adlbench.models.crfsuite import Crfsuite, CrfsuiteParameters, items_of
from adlbench.protocols import Protocol, prepare
from adlbench.run import Run
from adlbench.timeline import Sequence
from benchmarks.homes import standard_task

SMALL = prepare(adlbench.simulate(days=5, seed=1), Protocol(slice_seconds=600))


def training(run, fold):
    train, _ = run.task.folds[fold]
    return [run.sequences[i] for i in train], [run.labels[i] for i in train]


def fitted(run, fold=0):
    return run.model_class(*run.choices, run.setting).fit(*training(run, fold))


def small(seed=0, **parameters):
    return Run(SMALL, Method.resolve("crfsuite", parameters=parameters, seed=seed))


@pytest.fixture(
    scope="module",
    params=[("kasteren-b", "changepoint"), ("kasteren-a", "changepoint+last"), ("kasteren-c", "last")],
    ids=" ".join,
)
def real_fold(request, public_data):
    home, representation = request.param
    task = standard_task(home, public_data)
    ours, theirs = (Run(task, Method.resolve(model, representation)) for model in ("crf", "crfsuite"))
    return ours, fitted(ours, 3), fitted(theirs, 3)


def test_crf_reaches_a_loss_no_worse_than_converged_crfsuite(real_fold):
    run, ours, theirs = real_fold
    their_loss = theirs.estimator.training_log_.last_iteration["loss"]
    sequences, labels = training(run, 3)
    objective = Objective([each.features for each in sequences], among_seen(labels)[1], len(ours.seen), 1.0)
    assert objective(theirs.weights)[0] == pytest.approx(their_loss, rel=1e-6)  # it is the same loss
    assert their_loss * 0.995 < ours.loss <= their_loss


def test_crf_and_crfsuite_agree_on_99_percent_of_slices(real_fold):
    run, ours, theirs = real_fold
    for days in ([run.sequences[i] for i in run.task.folds[3][1]], run.sequences):
        assert np.mean(np.concatenate(ours.predict(days)) == np.concatenate(theirs.predict(days))) >= 0.99


@pytest.mark.parametrize("real_fold", [("kasteren-b", "changepoint")], indirect=True, ids=" ".join)
def test_a_line_search_that_gives_up_silently_is_noticed_and_retried(real_fold):
    _, ours, theirs = real_fold
    assert "the MoreThuente line search gave up" in theirs.failures[0]
    assert theirs.estimator.linesearch != "MoreThuente"
    assert theirs.estimator.training_log_.last_iteration["loss"] == pytest.approx(ours.loss, rel=0.005)


def test_a_fold_fails_with_the_reason_when_no_line_search_is_left(public_data, monkeypatch):
    every = crfsuite.estimators
    monkeypatch.setattr(crfsuite, "estimators", lambda chosen: islice(every(chosen), 1))
    run = Run(standard_task("kasteren-b", public_data), Method.resolve("crfsuite", "changepoint"))
    with pytest.raises(TrainingError, match=r"fold 4 .* line search gave up .*error -1001"):
        run.fold(3)


@pytest.mark.parametrize("parameters", [{}, {"c1": 0.5}, {"algorithm": "l2sgd"}], ids=str)
def test_an_unconverged_fold_fails_with_the_reason(parameters):
    with pytest.raises(TrainingError, match=r"did not converge: .*raise max_iterations"):
        small(max_iterations=3, **parameters).fold(0)


def test_sgd_that_ends_far_above_the_minimum_is_not_scored():
    home = adlbench.simulate(days=5, seed=1)
    with pytest.raises(TrainingError, match=r"100 epochs left a loss of .* where .* is possible"):
        adlbench.evaluate(home, "crfsuite", parameters={"algorithm": "l2sgd", "max_iterations": 100})


def test_our_decoders_give_what_the_crfsuite_tagger_gives():
    run = small()
    model, day = fitted(run), run.sequences[0]
    items = items_of(day.features)
    tagged = model.seen[np.array(model.estimator.predict_single(items), int)]
    np.testing.assert_array_equal(model.predict([day])[0], tagged)

    def marginals(count):
        rows = model.estimator.predict_marginals_single(items[:count])
        return [[row[str(k)] for k in range(len(model.seen))] for row in rows]

    np.testing.assert_allclose(model.probabilities([day])[0][:, model.seen], marginals(len(day)), atol=1e-4)
    model.setting = Setting(run.setting.classes, online=True)
    filtered = [marginals(t + 1)[-1] for t in range(len(day))]
    np.testing.assert_allclose(model.probabilities([day])[0][:, model.seen], filtered, atol=1e-4)


def test_real_features_with_negative_values_get_the_same_weights_as_in_crf():
    random = np.random.default_rng(0)
    labels = np.repeat(random.integers(0, 3, 40, np.int16), 10)
    features = (random.normal(size=(400, 3)) - np.eye(3)[labels]).astype(np.float32)
    data, setting = ([Sequence(features, None, slice(0, 400))], [labels]), Setting(("a", "b", "c"))
    ours = ConditionalRandomField(CrfParameters(), setting).fit(*data)
    np.testing.assert_allclose(
        Crfsuite(CrfsuiteParameters(), setting).fit(*data).weights, ours.weights, atol=0.01
    )


def test_training_days_with_one_class_predict_it():
    day = Sequence(np.eye(4, dtype=np.uint8), None, slice(0, 4))
    model = Crfsuite(CrfsuiteParameters(), Setting(("a", "b"))).fit([day], [np.ones(4, np.int16)])
    assert model.predict([day])[0].tolist() == [1, 1, 1, 1]


def test_the_l1_penalty_sets_weights_to_zero():
    assert np.mean(fitted(small(c1=1)).weights == 0) > 0.5 > np.mean(fitted(small()).weights == 0)


@pytest.mark.parametrize("algorithm", ["l2sgd", "ap", "pa", "arow"])
def test_shuffling_algorithms_learn_and_follow_the_seed_alone(algorithm):
    run = small(algorithm=algorithm)
    model = fitted(run)
    fitted(run, 1)
    np.testing.assert_array_equal(fitted(run).weights, model.weights)
    assert (fitted(small(1, algorithm=algorithm)).weights != model.weights).any()
    sequences, labels = training(run, 0)
    assert np.mean(np.concatenate(model.predict(sequences)) == np.concatenate(labels)) > 0.7


@pytest.mark.parametrize(
    "parameters", [{"algorithm": "ap", "c1": 1}, {"algorithm": "l2sgd", "c2": 0}], ids=str
)
def test_penalties_that_the_algorithm_cannot_use_are_refused(parameters):
    with pytest.raises(InputError, match=r"c[12]"):
        Method.resolve("crfsuite", parameters=parameters)


def test_reading_the_parameters_does_not_import_crfsuite():
    code = (
        "import sys, adlbench.models.crfsuite; sys.exit(bool({'sklearn', 'pycrfsuite'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
