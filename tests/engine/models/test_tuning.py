from dataclasses import replace

import numpy as np
import pytest

import adlbench
from adlbench.errors import InputError, TrainingError
from adlbench.method import Method
from adlbench.metrics import score
from adlbench.models.inner import inner_folds
from adlbench.models.tuning import candidates
from adlbench.protocols import Fold, Protocol, prepare
from adlbench.registry import MODELS
from adlbench.run import Run
from tests.engine.test_contracts import assert_no_leak

HOME = adlbench.simulate(days=5)
VALUES = [1000, 0.001, 1]


def test_each_fold_takes_the_value_that_is_best_on_its_training_days():
    tuned = adlbench.evaluate(HOME, "hmm", parameters={"smoothing": VALUES})
    for result, (train, _) in zip(tuned.folds, tuned.task.folds, strict=True):
        inner = replace(tuned.task, folds=[Fold(train[train != day], np.array([day])) for day in train])

        def inner_score(value, inner=inner):
            run = Run(inner, Method.resolve("hmm", parameters={"smoothing": value}))
            return score(np.stack([c for i in range(4) for c in run.fold(i).counts.values()]))["macro_f1"]

        assert result.chosen == {"smoothing": max(VALUES, key=inner_score)}
        plain = Run(tuned.task, Method.resolve("hmm", parameters=result.chosen)).fold(result.fold)
        np.testing.assert_array_equal(result.predicted, plain.predicted)


@pytest.mark.parametrize(
    ("model", "lists"),
    [("hmm", {"smoothing": VALUES}), ("logistic", {"c": [0.01, 10], "hmm": [False, True]})],
)
def test_tuning_never_sees_the_held_out_labels(model, lists):
    assert_no_leak(Method.resolve(model, parameters=lists))


def test_a_list_of_one_value_is_that_value():
    assert Method.resolve("hmm", parameters={"smoothing": ["0.01", 0.01]}) == Method.resolve("hmm")
    assert Method.resolve("crf", parameters={"c2": ["0.1", 1]}).name == "crf (c2=0.1|1) on changepoint+last"


def test_an_entry_is_online_only_if_every_candidate_is():
    assert not Method.resolve("svm", parameters={"hmm": [False, True]}).online


@pytest.mark.parametrize(
    ("values", "cause"),
    [([], "is empty"), ([1, -1], "greater than"), ([[1]], "valid number"), ([1] * 65, "limit is 64")],
)
def test_a_wrong_list_says_why(values, cause):
    with pytest.raises(InputError, match=cause):
        Method.resolve("hmm", parameters={"smoothing": values})


def test_a_day_of_several_sequences_is_held_out_whole():
    sequence = Run(prepare(HOME, Protocol()), Method.resolve("nb")).sequences[0]
    sequences = [replace(sequence, day=day) for day in (0, 0, 2, 3, 3, 7)]
    assert [test for _, test in inner_folds(sequences, 2)] == [[0, 1, 2], [3, 4, 5]]
    assert [test for _, test in inner_folds(sequences, None)] == [[0, 1], [2], [3, 4], [5]]
    with pytest.raises(TrainingError, match="at least 2"):
        inner_folds(sequences[:2], 5)


def test_candidates_come_in_one_order_however_the_parameters_are_ordered():
    lists = {"hmm": [True, False], "c": [1, 2]}
    ordered, reordered = (
        candidates(MODELS["svm"], each, "svm") for each in (lists, dict(reversed(lists.items())))
    )
    assert ordered == reordered
