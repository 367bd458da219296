import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import adlbench
from adlbench.models.crf.balance import BalancedObjective, margins
from tests.engine.models.test_crf import RUNS, SEEDS, made_up, plain_objective


def test_only_classes_rarer_than_average_get_a_margin():
    labels = [np.repeat([0, 1], [200, 80]), np.repeat([2, 1], [10, 10])]
    np.testing.assert_allclose(margins(labels, 3), np.log([1, 100 / 90, 10]))


@given(SEEDS, RUNS, st.integers(1, 11), st.booleans())
def test_loss_and_gradient_agree_with_plain_forward_backward(seed, runs, classes, real):
    sequences, labels = made_up(seed, runs, classes, real)
    weights = np.random.default_rng(seed).normal(size=(4 + classes, classes))
    loss, gradient = BalancedObjective(sequences, labels, classes, 0.01)(weights)
    costs = margins(labels, classes)[:, None] * (1 - np.eye(classes))
    expected_loss, expected_gradient = plain_objective(weights, sequences, labels, 0.01, costs)
    assert loss == pytest.approx(expected_loss, rel=1e-10, abs=1e-7)
    np.testing.assert_allclose(gradient, expected_gradient, rtol=1e-6, atol=1e-7 * sum(map(len, labels)))


def test_balancing_raises_class_accuracy(public_data):
    home = adlbench.read(public_data / "kasteren" / "2011-benchmark" / "houseA")
    plain, balanced = (
        adlbench.evaluate(home, "crf", protocol="kasteren2011", parameters={"balanced": each}).metrics
        for each in (False, True)
    )
    assert balanced["class_accuracy"] > plain["class_accuracy"] + 0.03
    assert balanced["timeslice_accuracy"] > plain["timeslice_accuracy"] - 0.02
