"""The probabilistic model of Lago and Inoue (2018), section 3: a network and a chain per part of the day."""

import warnings
from collections import defaultdict
from functools import partial
from itertools import pairwise, product
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import Field

from adlbench.arrays import Features, Floats, Ints, Labels
from adlbench.clock import DAY, HOUR
from adlbench.models.base import Model
from adlbench.models.decoders import normalise
from adlbench.models.inner import out_of_fold
from adlbench.models.inner_score import inner_score
from adlbench.models.neural_hmm_chain import NONE, Network, count_chain, follow
from adlbench.parameters import Parameters
from adlbench.timeline import Sequence

PART_STARTS = (5 * HOUR, 12 * HOUR, 18 * HOUR)
CLOCK_PARTS = ("morning", "afternoon", "evening")
SEARCHED = {"layers": ("100", "300"), "activation": ("logistic", "relu")}
LARGEST_BATCH = 2048


class NeuralParameters(Parameters):
    layers: Literal["auto", "100", "300", "500+200"] = Field(
        "auto",
        title="Hidden layers",
        description="Units in each. auto chooses 100 or 300 for each part of the day, on the training days.",
    )
    activation: Literal["auto", "logistic", "relu"] = Field(
        "auto", title="Activation", description="auto chooses for each part of the day, on the training days."
    )
    inner_days: int = Field(
        6,
        ge=2,
        le=1000,
        title="Days to choose on",
        description="auto leaves one day out among at most this many training days, evenly spread.",
    )
    stay: Literal["density", "survival"] = Field(
        "density",
        title="Stay probability",
        description="After t slices of an activity whose mean length is β: exp(-t/β)/β, or exp(-t/β).",
    )
    epochs: int = Field(60, ge=1, le=2000, title="Epochs", description="Passes of Adam over the slices.")
    alpha: float = Field(0.1, ge=0, le=1000, title="L2 penalty", description="On the network's weights.")


class Piece(NamedTuple):
    """The slices of a training sequence that lie in one part of the day."""

    features: Features
    labels: Labels
    before: int  # the label before the first


def parts_of(sequence: Sequence) -> list[tuple[str, slice]]:
    """Its tag, or else its stretches of morning, afternoon and evening."""
    if sequence.tag:
        return [(sequence.tag, slice(0, len(sequence)))]
    part = np.searchsorted(PART_STARTS, sequence.timeline.local_starts[sequence.span] % DAY, side="right")
    part = (part - 1) % len(CLOCK_PARTS)
    cuts = [0, *(np.flatnonzero(np.diff(part)) + 1).tolist(), len(sequence)]
    return [(CLOCK_PARTS[part[first]], slice(first, stop)) for first, stop in pairwise(cuts)]


class Part:
    """The network and the chain of one part of the day, over the classes that it has."""

    def __init__(self, pieces: list[Piece], parameters: NeuralParameters, seed: int) -> None:
        self.seen = np.unique(np.concatenate([piece.labels for piece in pieces]))
        labels = [np.searchsorted(self.seen, piece.labels) for piece in pieces]
        self.chain = count_chain(labels, len(self.seen), parameters.stay == "density")
        features = np.concatenate([piece.features for piece in pieces])
        self.columns = np.flatnonzero(features.any(axis=0))
        previous = [np.append(self.position(p.before), y[:-1]) for p, y in zip(pieces, labels, strict=True)]
        rows, weights = _distinct(
            np.column_stack([np.concatenate(labels), np.concatenate(previous), features[:, self.columns]])
        )
        inputs = np.hstack([_compress(rows[:, 2:]), rows[:, 1:2] == np.arange(len(self.seen))])
        self.network = _train(inputs, rows[:, 0].astype(int), weights, parameters, seed)

    def position(self, label: int) -> int:
        return int(np.searchsorted(self.seen, label)) if label in self.seen else NONE

    def follow(self, features: Features, before: int, elapsed: int) -> tuple[Floats, int]:
        inputs = _compress(features[:, self.columns])
        return follow(self.network, self.chain, inputs, self.position(before), elapsed)


def _compress(features: Features) -> Features:
    """Keeps 0 and 1, and stops a sensor that chatters from saturating the network."""
    values = np.ascontiguousarray(features, np.float32)
    return np.sign(values) * np.log2(1 + np.abs(values))


def _distinct(rows: Features) -> tuple[Features, Ints]:
    """Each row once, with its count."""
    rows = np.ascontiguousarray(rows, np.float32)
    whole = rows.view(f"V{rows[0].nbytes}").ravel()
    _, first, counts = np.unique(whole, return_index=True, return_counts=True)
    return rows[first], counts


def _train(inputs: Features, labels: Ints, weights: Ints, parameters: NeuralParameters, seed: int) -> Network:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    if not labels.any():
        return Network((np.zeros((inputs.shape[1], 1)),) * 2, (np.zeros(1),) * 2, False)
    mlp = MLPClassifier(
        tuple(map(int, parameters.layers.split("+"))),
        parameters.activation,
        alpha=parameters.alpha,
        batch_size=min(len(inputs), LARGEST_BATCH),
        learning_rate_init=0.02,
        max_iter=parameters.epochs,
        n_iter_no_change=parameters.epochs,
        shuffle=len(inputs) > LARGEST_BATCH,
        random_state=seed,
    )
    # The number of epochs is a parameter, so reaching it is no failure.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        mlp.fit(inputs, labels, sample_weight=weights.astype(np.float32))
    matrices, biases = (
        [each.astype(float, "C") for each in layers] for layers in (mlp.coefs_, mlp.intercepts_)
    )
    if mlp.n_outputs_ == 1:  # of two classes, scikit-learn scores the second against 0
        matrices[-1], biases[-1] = matrices[-1] * [0, 1], biases[-1] * [0, 1]
    return Network(tuple(matrices), tuple(biases), parameters.activation == "logistic")


class NeuralHiddenMarkovModel(Model[NeuralParameters]):
    """P(aₜ = a) ∝ NN(Xₜ, aₜ₋₁) g(aₜ₋₁, a), where aₜ₋₁ is its own prediction."""

    title = "Neural HMM"
    description = "A neural network's output as emissions, with a model for each part of the day."
    parameter_class = NeuralParameters
    accepts = frozenset({"binary", "real"})
    default_representation = "lago"
    modes = frozenset({"online"})
    releases_gil = False

    def fit(self, sequences: list[Sequence], labels: list[Labels]) -> Self:
        self.pieces: dict[str, list[Piece]] = defaultdict(list)
        for sequence, y in zip(sequences, labels, strict=True):
            for name, span in parts_of(sequence):
                before = int(y[span.start - 1]) if span.start else NONE
                self.pieces[name].append(Piece(sequence.features[span], y[span], before))
        options = [
            values if getattr(self.parameters, key) == "auto" else [getattr(self.parameters, key)]
            for key, values in SEARCHED.items()
        ]
        self.choices = [
            self.parameters.model_copy(update=dict(zip(SEARCHED, each, strict=True)))
            for each in product(*options)
        ]
        scores = [self._inner_scores(choice, sequences, labels) for choice in self.choices]
        self.parts: dict[str, Part] = {}
        for name, pieces in self.pieces.items():
            best = self.choices[np.argmax([each.get(name, 0) for each in scores])]
            self.parts[name] = Part(pieces, best, self.setting.seed)
            if len(self.choices) > 1:
                self.chosen |= {f"{name} {key}": getattr(best, key) for key in SEARCHED}
        return self

    def _inner_scores(
        self, choice: NeuralParameters, sequences: list[Sequence], labels: list[Labels]
    ) -> dict[str, float]:
        """The ranking metric in each part of the day; nothing where there is no choice or only one day."""
        days = np.unique([sequence.day for sequence in sequences])
        if len(self.choices) == 1 or len(days) == 1:
            return {}
        days = days[np.linspace(0, len(days) - 1, self.parameters.inner_days).round().astype(int)]
        kept = [n for n, sequence in enumerate(sequences) if sequence.day in days]
        sequences, labels = [sequences[n] for n in kept], [labels[n] for n in kept]
        make = partial(type(self), choice, self.setting)
        predictions = out_of_fold(make, lambda model, days: model.predict(days), sequences, labels, None)
        stretches = defaultdict(list)
        for sequence, truth, predicted in zip(sequences, labels, predictions, strict=True):
            for name, span in parts_of(sequence):
                stretches[name].append((sequence.day, truth[span], predicted[span]))
        return {name: inner_score(each, self.setting) for name, each in stretches.items()}

    def _part(self, name: str) -> Part:
        """A part that the training days lack gets a model of all their slices."""
        if name not in self.parts:
            pieces = [piece for each in self.pieces.values() for piece in each]
            self.parts[name] = Part(pieces, self.choices[0], self.setting.seed)
        return self.parts[name]

    def _decode(self, sequence: Sequence) -> list[tuple[Labels, Floats]]:
        """Each part's classes and log scores. An activity carries on from one part into the next."""
        decoded, before, elapsed = [], NONE, 0
        for name, span in parts_of(sequence):
            part = self._part(name)
            scores, elapsed = part.follow(sequence.features[span], before, elapsed)
            before = int(part.seen[scores[-1].argmax()])
            decoded.append((part.seen, scores))
        return decoded

    def predict(self, sequences: list[Sequence]) -> list[Labels]:
        return [
            np.concatenate([seen[scores.argmax(axis=1)] for seen, scores in self._decode(each)])
            for each in sequences
        ]

    def probabilities(self, sequences: list[Sequence]) -> list[Floats]:
        return [
            np.concatenate([self.widen(normalise(scores), seen) for seen, scores in self._decode(each)])
            for each in sequences
        ]
