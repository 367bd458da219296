"""A probabilistic model joined with a rule set: Lago and Inoue (2018), equation 1 and section 6.3."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, Self, cast

import numpy as np
from pydantic import Field, model_validator

from adlbench.arrays import Floats, Labels
from adlbench.errors import InputError
from adlbench.models.base import Model
from adlbench.models.decoders import linear_scores, normalise
from adlbench.models.inner import out_of_fold
from adlbench.models.inner_score import inner_score
from adlbench.models.neural_hmm import NeuralHiddenMarkovModel
from adlbench.models.rules import Rules, RulesParameters
from adlbench.models.rules.engine import IDLE
from adlbench.models.slicewise import converged
from adlbench.models.tuning import INNER_FOLDS, build, candidates
from adlbench.parameters import Parameters
from adlbench.registry import MODELS
from adlbench.timeline import Sequence

WEIGHTS = (0.5, 0.6, 0.4, 0.7, 0.3, 0.8, 0.2, 0.9, 0.1, 1.0, 0.0)  # of the base; of equals, the first wins
Opinions = tuple[Floats, Floats]  # P(X) and K(X), each (slices, classes)


class HybridParameters(RulesParameters):
    base: str = Field(
        "neural-hmm", max_length=100, title="Base model", description="Any model that gives probabilities."
    )
    base_parameters: str = Field(
        "",
        max_length=2000,
        title="Base model's parameters",
        description="KEY=VALUE, with spaces between, such as: layers=300 activation=logistic",
    )
    join: Literal["equal", "learned", "stacking"] = Field(
        "equal",
        title="Join",
        description="Equal weights, or weights or a logistic regression learned within the training days.",
    )

    def base_choices(self) -> tuple[type[Model[Any]], list[Parameters]]:
        model = MODELS.find(self.base)
        if issubclass(model, Hybrid | Rules) or model.probabilities is Model.probabilities:
            raise InputError(f"{self.base} cannot be the base, which must learn probabilities from the data")
        values = {}
        for pair in re.sub(r"\s*([=,])\s*", r"\1", self.base_parameters).split():
            key, equals, text = pair.partition("=")
            if not equals or key in values:
                raise InputError(f"base_parameters needs KEY=VALUE, each key once, but has {pair!r}")
            values[key] = model.parameter_class.from_text(key, text)
        return model, candidates(model, values, self.base)

    @model_validator(mode="after")
    def _check_base(self) -> Self:
        try:
            model, choices = self.base_choices()
        except InputError as error:
            raise ValueError(str(error)) from None
        if len(set(map(model.core, choices))) > 1:
            raise ValueError("base_parameters cannot list values that change the base's modes or features")
        return self


def average(opinions: Opinions, weight: float) -> Floats:
    """Equation 1. Rules that describe nothing in a slice do not vote for idle: the base decides."""
    base, rules = opinions
    return np.where(rules[:, [IDLE]] == 1, base, weight * base + (1 - weight) * rules)


class Hybrid(Model[HybridParameters]):
    """M(X) = θ P(X) + (1 − θ) K(X), or a logistic regression on both."""

    title = "Hybrid"
    description = "A probabilistic model joined with a rule set."
    version = Rules.version + 1
    parameter_class = HybridParameters
    accepts = NeuralHiddenMarkovModel.accepts
    default_representation = NeuralHiddenMarkovModel.default_representation
    releases_gil = False

    @classmethod
    def core(cls, parameters: HybridParameters) -> type[Model[Any]]:
        model, choices = parameters.base_choices()
        return model.core(choices[0])

    def fit(self, sequences: list[Sequence], labels: list[Labels]) -> Self:
        rules = RulesParameters(**self.parameters.model_dump(include=set(RulesParameters.model_fields)))
        self.rules = Rules(rules, self.setting).fit(sequences, labels)
        self.base = build(*self.parameters.base_choices(), self.setting).fit(sequences, labels)
        self.chosen = {**self.rules.chosen, **self.base.chosen}
        self.join: Callable[[Opinions], Floats] = partial(average, weight=0.5)
        if self.parameters.join != "equal":
            # On its own training days the base looks better than it is, and would get all the weight.
            make = partial(Hybrid, self.parameters.model_copy(update={"join": "equal"}), self.setting)
            opinions = out_of_fold(
                make, lambda m, days: cast(Hybrid, m).opinions(days), sequences, labels, INNER_FOLDS
            )
            if self.parameters.join == "learned":
                self.chosen["base weight"] = weight = self._best_weight(opinions, sequences, labels)
                self.join = partial(average, weight=weight)
            else:
                self._stack(opinions, labels)
        return self

    def opinions(self, sequences: list[Sequence]) -> list[Opinions]:
        base = self.base.probabilities(sequences)
        if base is None:
            raise InputError(f"{self.parameters.base} gives no probabilities, so it cannot be the base")
        return list(zip(base, self.rules.probabilities(sequences), strict=True))

    def _best_weight(
        self, opinions: list[Opinions], sequences: list[Sequence], labels: list[Labels]
    ) -> float:
        def merit(weight: float) -> float:
            predictions = [average(each, weight).argmax(axis=1).astype(np.int16) for each in opinions]
            return inner_score(
                zip((each.day for each in sequences), labels, predictions, strict=True), self.setting
            )

        return max(WEIGHTS, key=merit)

    def _stack(self, opinions: list[Opinions], labels: list[Labels]) -> None:
        from sklearn.linear_model import LogisticRegression

        y = np.concatenate(labels)
        seen = np.unique(y)

        def inputs(each: Opinions) -> Floats:
            return np.ascontiguousarray(np.hstack([shares[:, seen] for shares in each]))

        weights, bias = np.zeros((2 * len(seen), len(seen))), np.zeros(len(seen))
        if len(seen) > 1:
            rows = np.concatenate([inputs(each) for each in opinions])
            fitted = converged(LogisticRegression(max_iter=5000), rows, y, np.ones(len(y)))
            scored = len(fitted.intercept_)  # of two classes, only the second
            weights[:, -scored:], bias[-scored:] = fitted.coef_.T, fitted.intercept_
        self.join = lambda each: self.widen(normalise(linear_scores(inputs(each), weights, bias)), seen)

    def probabilities(self, sequences: list[Sequence]) -> list[Floats]:
        return [self.join(each) for each in self.opinions(sequences)]

    def predict(self, sequences: list[Sequence]) -> list[Labels]:
        return [each.argmax(axis=1).astype(np.int16) for each in self.probabilities(sequences)]
