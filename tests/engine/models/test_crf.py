import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.optimize import minimize

import adlbench
from adlbench.errors import TrainingError
from adlbench.method import Method
from adlbench.models.base import Setting
from adlbench.models.crf.base import among_seen
from adlbench.models.crf.curvature import differences
from adlbench.models.crf.grammar import Grammar
from adlbench.models.crf.lbfgs import minimise
from adlbench.models.crf.model import ConditionalRandomField, CrfParameters
from adlbench.models.crf.objective import WIDEST_TRANSITIONS, Objective
from adlbench.models.crf.sampling import draw_paths
from adlbench.protocols import Protocol, prepare
from adlbench.run import Run
from adlbench.timeline import Sequence


def plain_objective(weights, sequences, labels, c2, costs=None):
    """Forward-backward in logs, a slice at a time. `costs[true]` is added to each slice's scores."""
    classes = weights.shape[1]
    transition = weights[-classes:]
    loss, gradient = c2 * (weights**2).sum(), 2 * c2 * weights
    for features, y in zip(sequences, labels, strict=True):
        x = np.column_stack([features, np.ones(len(y))])
        emission = x @ weights[:-classes] + (0 if costs is None else costs[y])
        emission -= emission.max(axis=1, keepdims=True)  # cancels in the loss, and spares it some rounding
        alpha, beta = emission.copy(), np.zeros_like(emission)
        for t in range(1, len(y)):
            alpha[t] += np.logaddexp.reduce(alpha[t - 1, :, None] + transition, axis=0)
            beta[-t - 1] = np.logaddexp.reduce(transition + emission[-t] + beta[-t], axis=1)
        log_z = np.logaddexp.reduce(alpha[-1])
        loss += log_z - emission[np.arange(len(y)), y].sum() - transition[y[:-1], y[1:]].sum()
        truth = np.eye(classes)[y]
        pairs = np.exp(alpha[:-1, :, None] + transition + (emission + beta)[1:, None, :] - log_z)
        gradient[:-classes] += x.T @ (np.exp(alpha + beta - log_z) - truth)
        gradient[-classes:] += pairs.sum(axis=0) - truth[:-1].T @ truth[1:]
    return loss, gradient


def made_up(seed, runs, classes, real):
    """Sequences with runs of the given lengths, drawn from a few vectors."""
    random = np.random.default_rng(seed)
    vectors = (
        random.normal(size=(5, 3)).astype(np.float32) if real else random.integers(0, 2, (5, 3), np.uint8)
    )
    sequences = [np.repeat(vectors[random.integers(0, 5, len(each))], each, axis=0) for each in runs]
    labels = [np.repeat(random.integers(0, classes, len(each), np.int16), each[::-1]) for each in runs]
    return sequences, labels


def assert_agrees(weights, sequences, labels):
    objective = Objective(sequences, labels, weights.shape[1], 0.01)
    objective(-weights)  # must leave nothing behind in the working arrays
    loss, gradient = objective(weights)
    expected_loss, expected_gradient = plain_objective(weights, sequences, labels, 0.01)
    assert loss == pytest.approx(expected_loss, rel=1e-10, abs=1e-7)
    np.testing.assert_allclose(gradient, expected_gradient, rtol=1e-6, atol=1e-7 * sum(map(len, labels)))


def fit(sequences, labels, classes=30, **parameters):
    model = ConditionalRandomField(CrfParameters(**parameters), Setting(tuple(map(str, range(classes)))))
    return model.fit([Sequence(x, None, slice(0, len(x))) for x in sequences], labels)


RUNS = st.lists(
    st.lists(st.integers(1, 4) | st.integers(5, 700), min_size=1, max_size=6), min_size=1, max_size=3
)
SEEDS = st.integers(0, 2**32)


@pytest.mark.parametrize("emission_scale", [1, 30, 3000])
@given(SEEDS, RUNS, st.integers(1, 19), st.booleans(), st.sampled_from([0, 3, 40, WIDEST_TRANSITIONS]))
def test_loss_and_gradient_agree_with_plain_forward_backward(
    emission_scale, seed, runs, classes, real, spread
):
    random = np.random.default_rng(seed)
    emission = random.normal(size=(4, classes)) * emission_scale
    transition = random.choice([0, 0.5, 1], (classes, classes)) * spread + random.integers(-1000, 1000)
    assert_agrees(np.vstack([emission, transition]), *made_up(seed, runs, classes, real))


def test_a_run_of_many_thousand_slices_takes_few_steps_and_stays_exact():
    sequences, labels = made_up(0, [[3, 20_001, 2]], 3, real=True)
    assert len(Grammar.of(sequences, 3).steps) < 25
    assert_agrees(np.random.default_rng(0).normal(size=(7, 3)), sequences, labels)


@pytest.mark.parametrize("lead", [100, 230, 250, 800])
def test_a_class_that_was_all_but_ruled_out_can_come_back(lead):
    features = np.repeat(np.eye(2, dtype=np.uint8), [64, 900], axis=0)
    transition = (np.eye(2) - 1) * WIDEST_TRANSITIONS
    weights = np.vstack([[lead / 64, 0], [0, 0.3], [0, 0], transition])
    assert_agrees(weights, [features], [np.zeros(len(features), np.int16)])


def test_transitions_too_far_apart_to_compute_give_no_finite_loss():
    weights = np.zeros((6, 2))
    weights[-1, -1] = WIDEST_TRANSITIONS + 1
    assert Objective(*made_up(0, [[9, 9]], 2, real=False), 2, 1.0)(weights)[0] == np.inf


@given(SEEDS, RUNS, st.integers(1, 5), st.booleans(), st.sampled_from([1e-3, 1, 1e4]))
@example(seed=16656, runs=[[590, 188, 348]], classes=2, real=True, c2=1e-3)  # stalls 0.3% too high
def test_training_ends_where_another_optimiser_can_gain_nothing(seed, runs, classes, real, c2):
    sequences, labels = made_up(seed, runs, classes, real)
    model = fit(sequences, labels, c2=c2)
    objective = Objective(sequences, among_seen(labels)[1], len(model.seen), c2)

    def flat(weights):
        loss, gradient = objective(weights.reshape(model.weights.shape))
        return loss, gradient.ravel()

    polished = minimize(flat, model.weights.ravel(), jac=True, method="BFGS", options={"maxiter": 100})
    assert model.loss == pytest.approx(polished.fun, rel=1e-4, abs=1e-4)


@pytest.mark.parametrize("real", [False, True])
def test_drawn_paths_measure_each_classes_block_of_the_hessian(real):
    sequences, labels = made_up(2, [[3, 9, 1, 6], [1], [4, 2, 7]], 3, real)
    weights = np.random.default_rng(0).normal(size=(7, 3)) / 2 + np.eye(7, 3, -4)
    objective, pairs = Objective(sequences, labels, 3, 0), 10_000
    objective(weights)
    rows, bounds = differences(objective.grammar, draw_paths(objective, 2 * pairs), 3)
    for k in range(3):
        own = rows[bounds[k] : bounds[k + 1]].toarray()
        nudges = 1e-5 * np.eye(7)[:, :, None] * np.eye(3)[k]
        slopes = [objective(weights + each)[1] - objective(weights - each)[1] for each in nudges]
        hessian = np.array(slopes)[:, :, k] / 2e-5
        scale = np.sqrt(np.outer(hessian.diagonal(), hessian.diagonal()))
        assert (np.abs(own.T @ own / (2 * pairs) - hessian) <= 0.06 * scale + 1e-6).all()


def test_drawn_paths_never_take_a_class_that_is_ruled_out():
    truth = np.repeat([1, 0, 2, 0], [1, 40, 3, 9]).astype(np.int16)
    objective = Objective([np.eye(3, dtype=np.uint8)[truth]], [truth], 3, 1)
    objective(np.vstack([3000 * np.eye(3), np.zeros(3), WIDEST_TRANSITIONS * np.eye(3)]))
    assert (draw_paths(objective, 50) == truth).all()


@pytest.mark.parametrize("balanced", [False, True])
def test_revising_the_curvature_reaches_the_same_minimum_in_far_fewer_iterations(balanced, monkeypatch):
    run = Run(prepare(adlbench.simulate(13, 60, 12, rate=10), Protocol()), Method.resolve("crf"))
    training = [each.features for each in run.sequences], run.labels
    revised = fit(*training, balanced=balanced, max_iterations=130)
    monkeypatch.setattr("adlbench.models.crf.curvature.EARLIEST", 10**6)
    assert revised.loss == pytest.approx(fit(*training, balanced=balanced).loss, rel=1e-5)
    with pytest.raises(TrainingError, match="did not converge"):
        fit(*training, balanced=balanced, max_iterations=130)


def test_real_features_of_very_different_sizes_are_learned():
    random = np.random.default_rng(0)
    labels = np.repeat(random.integers(0, 3, 60, np.int16), 20)
    features = ((np.eye(3)[labels] + random.normal(size=(1200, 3))) * [0.5, 30, 5000]).astype(np.float32)
    model = fit([features[:600]], [labels[:600]])
    assert np.mean(model.predict([Sequence(features[600:], None, slice(0, 600))])[0] == labels[600:]) > 0.85


def test_classes_that_training_lacks_change_nothing():
    sequences, labels = made_up(1, [[5, 40, 9, 30], [20, 3, 8]], 3, real=False)
    tight, loose = fit(sequences, labels, classes=3), fit(sequences, [5 * y + 2 for y in labels])
    np.testing.assert_array_equal(tight.weights, loose.weights)
    day = [Sequence(sequences[0], None, slice(0, 84))]
    np.testing.assert_array_equal(5 * tight.predict(day)[0] + 2, loose.predict(day)[0])


def test_folds_shared_among_threads_give_the_same_bits(monkeypatch):
    monkeypatch.setattr("adlbench.evaluation.WORTH_SHARING", 0)
    home = adlbench.simulate(days=6)
    alone, shared = (adlbench.evaluate(home, "crf", jobs=jobs, probabilities=True) for jobs in (1, 2))
    for one, other in zip(alone.folds, shared.folds, strict=True):
        np.testing.assert_array_equal(one.probabilities, other.probabilities)


def test_an_unconverged_fold_fails_with_the_reason():
    with pytest.raises(TrainingError, match=r"fold 1 .* did not converge in 5 iterations"):
        adlbench.evaluate(adlbench.simulate(days=3), "crf", parameters={"max_iterations": 5})


def test_a_line_search_that_finds_no_step_is_a_failure():
    def uphill(weights):
        return float(weights.sum()), -np.ones_like(weights)

    with pytest.raises(TrainingError, match="no step lowers the loss"):
        minimise(uphill, np.copy, lambda iteration: False, np.zeros((2, 2)), 1e-6, 100)


def test_features_that_are_not_numbers_are_refused():
    with pytest.raises(TrainingError, match="not finite"):
        fit([np.array([[0], [np.nan]], np.float32)], [np.array([0, 1], np.int16)])
