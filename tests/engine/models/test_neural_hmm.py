from dataclasses import replace

import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier

import adlbench
from adlbench.method import Method
from adlbench.models.decoders import normalise
from adlbench.models.neural_hmm import NeuralHiddenMarkovModel, NeuralParameters, _train, parts_of
from adlbench.models.neural_hmm_chain import NONE, Network, _logits, count_chain, follow
from adlbench.protocols import Protocol, prepare
from adlbench.run import Run

LABELS = [np.array([0, 0, 0, 0, 1, 1, 2]), np.array([0, 0, 1, 1])]
FIXED = {"layers": "100", "activation": "relu"}


@pytest.fixture(scope="module")
def run():
    return Run(prepare(adlbench.simulate(days=4), Protocol(slice_seconds=600)), Method.resolve("neural-hmm"))


def fitted(run, sequences, labels, **parameters):
    return NeuralHiddenMarkovModel(NeuralParameters(**parameters), run.setting).fit(sequences, labels)


def network(weights):
    """Linear, for weights that are not negative."""
    return Network((np.array(weights, float), np.eye(3)), (np.zeros(3), np.zeros(3)), False)


def test_the_chain_counts_durations_starts_and_changes():
    chain = count_chain(LABELS, 3, density=True)
    assert chain.duration.tolist() == [3, 2, 1]
    np.testing.assert_allclose(np.exp(chain.log_prior), [3 / 5, 1 / 5, 1 / 5])
    changes = np.exp(chain.log_change)[~np.eye(3, dtype=bool)]
    np.testing.assert_allclose(changes, [3 / 4, 1 / 4, 1 / 3, 2 / 3, 1 / 2, 1 / 2])


@pytest.mark.parametrize(("density", "factor"), [(True, 1 / 3), (False, 1)])
def test_scores_follow_equations_2_to_5(density, factor):
    emission = np.array([20, 2, 1])
    flat = network([np.log(emission), *np.zeros((3, 3))])
    scores, elapsed = follow(flat, count_chain(LABELS, 3, density), np.ones((3, 1), np.float32), NONE, 0)
    stays = factor * np.exp([-1 / 3, -2 / 3])
    expected = emission * [[3 / 5, 1 / 5, 1 / 5], *([g, (1 - g) * 3 / 4, (1 - g) / 4] for g in stays)]
    np.testing.assert_allclose(normalise(scores), expected / expected.sum(axis=1, keepdims=True))
    assert elapsed == 3


def test_the_network_is_told_the_previous_prediction():
    onward = network([np.zeros(3), *(50 * np.roll(np.eye(3), 1, axis=1))])
    scores, _ = follow(onward, count_chain(LABELS, 3, True), np.zeros((5, 1), np.float32), NONE, 0)
    assert scores.argmax(axis=1).tolist() == [0, 1, 2, 0, 1]


@pytest.mark.parametrize(
    ("classes", "layers", "activation"),
    [(2, "100", "logistic"), (4, "100", "relu"), (3, "500+200", "logistic")],
)
def test_the_kernel_gives_scikit_learns_probabilities(classes, layers, activation, monkeypatch):
    inputs = np.random.default_rng(0).normal(size=(12, 5)).astype(np.float32)
    made, fit = [], MLPClassifier.fit
    monkeypatch.setattr(MLPClassifier, "fit", lambda mlp, *a, **k: made.append(fit(mlp, *a, **k)))
    parameters = NeuralParameters(layers=layers, activation=activation, epochs=3)
    trained = _train(inputs, np.arange(12) % classes, np.ones(12, int), parameters, 0)
    ours = normalise(np.array([_logits(trained, row, NONE) for row in inputs]))
    np.testing.assert_allclose(ours, made[0].predict_proba(inputs), atol=1e-5)


def test_a_day_without_a_tag_is_parted_by_the_clock(run):
    day = run.sequences[1]  # from 03:00, in slices of 10 minutes
    starts = [(name, span.start) for name, span in parts_of(day)]
    assert starts == [("evening", 0), ("morning", 12), ("afternoon", 54), ("evening", 90)]
    assert parts_of(replace(day, tag="night")) == [("night", slice(0, 144))]


def test_each_part_has_its_own_classes_and_a_new_part_has_all(run):
    day = run.sequences[1]
    tagged = [replace(day, tag=tag) for tag in "abc"]
    labels = [np.full(len(day), label, np.int16) for label in (1, 2)]
    a, b, c = fitted(run, tagged[:2], labels).probabilities(tagged)
    assert a[:, 1].min() == b[:, 2].min() == 1
    assert np.flatnonzero(c.any(axis=0)).tolist() == [1, 2]


def test_it_reports_the_network_that_it_chose_for_each_part(run):
    model = fitted(run, run.sequences[:3], run.labels[:3], layers="100")
    assert len(model.chosen) == 6
    for name, part in model.parts.items():
        assert part.network.logistic == (model.chosen[f"{name} activation"] == "logistic")
        scores = [
            model._inner_scores(each, run.sequences[:3], run.labels[:3])[name] for each in model.choices
        ]
        assert part.network.logistic == (scores[0] >= scores[1])


def test_it_learns_a_simulated_home(run):
    (predicted,) = fitted(run, run.sequences[:2], run.labels[:2], **FIXED).predict(run.sequences[2:3])
    truth = run.labels[2]
    assert (predicted == truth).mean() > np.bincount(truth).max() / len(truth) + 0.15
