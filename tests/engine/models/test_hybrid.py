import numpy as np
import pytest

import adlbench
from adlbench.errors import InputError
from adlbench.evaluation import labels_above_chance
from adlbench.method import Method
from adlbench.models.hybrid import Hybrid, HybridParameters, average
from adlbench.papers import reproduce
from adlbench.protocols import Protocol, prepare
from adlbench.run import Run
from tests.engine.test_contracts import assert_no_leak, assert_same, last_day_before_and_after


def test_equal_weights_average_and_silent_rules_leave_the_base_alone():
    base, rules = np.array([[0.1, 0.6, 0.3]] * 2), np.array([[0, 0.2, 0.8], [1, 0, 0]])
    np.testing.assert_allclose(average((base, rules), 0.5), [[0.05, 0.4, 0.55], [0.1, 0.6, 0.3]])


def test_labels_above_chance_are_strictly_above():
    shares = np.array([[0.05, 0.4, 0.55], [1 / 3, 1 / 3, 1 - 2 / 3]])
    assert labels_above_chance(shares).tolist() == [[False, True, True], [False, False, False]]


def test_the_base_decides_the_representation_and_the_mode():
    method = Method.resolve("hybrid", parameters={"base": "hmm"})
    assert (method.representation, method.online) == ("changepoint", False)
    assert Method.resolve("hybrid").online
    assert not Method.resolve("hybrid", parameters={"base": "logistic", "base_parameters": "hmm=true"}).online


def test_the_base_takes_its_own_parameters_and_lists():
    _, choices = HybridParameters(base="nb", base_parameters=" smoothing = 1, 2 ").base_choices()
    assert [choice.smoothing for choice in choices] == [1, 2]


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"base": "hybrid"}, "cannot be the base"),
        ({"base": "rules"}, "cannot be the base"),
        ({"base": "oracle"}, "there is no model 'oracle'"),
        ({"base_parameters": "layers"}, "KEY=VALUE"),
        ({"base_parameters": "epochs=1 epochs=2"}, "each key once"),
        ({"base_parameters": "depth=3"}, "neural-hmm has no parameter 'depth'"),
        ({"base_parameters": "epochs=0"}, "epochs"),
        ({"base": "logistic", "base_parameters": "hmm=false,true"}, "modes"),
    ],
)
def test_a_wrong_base_is_refused_with_its_cause(parameters, cause):
    with pytest.raises(InputError, match=cause):
        Method.resolve("hybrid", parameters=parameters)


@pytest.mark.parametrize("join", ["learned", "stacking"])
def test_learned_joins_keep_the_contracts(join):
    method = Method.resolve("hybrid", parameters={"base": "hmm", "join": join}, online=True)
    assert_no_leak(method)
    assert_same(*last_day_before_and_after(method, 62), 62)


@pytest.mark.parametrize("join", ["learned", "stacking"])
def test_learned_joins_overrule_rules_that_are_wrong(join):
    task = prepare(adlbench.simulate(days=6), Protocol(slice_seconds=300))
    run = Run(task, Method.resolve("hmm"))
    # The rules name the true activities, so they are wrong about these.
    labels = [np.where(y > 0, y % (len(task.classes) - 1) + 1, 0).astype(np.int16) for y in run.labels]

    def accuracy(join):
        model = Hybrid(HybridParameters(base="hmm", join=join), run.setting).fit(
            run.sequences[:4], labels[:4]
        )
        return (model.predict([run.sequences[4]])[0] == labels[4]).mean()

    assert accuracy(join) > accuracy("equal") + 0.2


def test_the_hybrid_reaches_the_papers_validation_accuracies(public_data):
    report = reproduce("lago2018", public_data / "ucami")
    assert [verdict.holds for verdict in report.verdicts] == [True] * 3
    assert [len(table.rows) for table in report.tables] == [3, 3]
