"""A parameter that is given a list of values is chosen anew in each fold, on its training days alone."""

from collections.abc import Mapping
from functools import partial
from itertools import product
from math import prod
from typing import Any, Self

from adlbench.arrays import Floats, Labels
from adlbench.errors import InputError
from adlbench.models.base import Model, Setting
from adlbench.models.inner import out_of_fold
from adlbench.models.inner_score import inner_score
from adlbench.parameters import Parameters
from adlbench.timeline import Sequence

INNER_FOLDS = 5
MOST_CANDIDATES = 64


def candidates(model_class: type[Model[Any]], values: Mapping[str, Any], subject: str) -> list[Parameters]:
    """Every distinct combination of the listed values, checked."""
    # Sorted: the first of equal candidates wins, and PostgreSQL does not keep the order of JSON's keys.
    given = sorted(values.items())
    lists = {key: value if isinstance(value, list | tuple) else [value] for key, value in given}
    if empty := [key for key, value in lists.items() if not value]:
        raise InputError(f"{subject} {empty[0]}: the list of values is empty")
    if (count := prod(map(len, lists.values()))) > MOST_CANDIDATES:
        raise InputError(f"{subject}: the lists make {count:,} combinations; the limit is {MOST_CANDIDATES}")
    combinations = (dict(zip(lists, each, strict=True)) for each in product(*lists.values()))
    parsed = (model_class.parameter_class.parse(each, subject) for each in combinations)
    return list({each.model_dump_json(): each for each in parsed}.values())


def describe(choices: list[Parameters]) -> dict[str, Any]:
    """Each parameter's value, or its list of values where the choices differ."""
    rows = [choice.model_dump(mode="json") for choice in choices]
    lists = {key: list({repr(row[key]): row[key] for row in rows}.values()) for key in rows[0]}
    return {key: values if len(values) > 1 else values[0] for key, values in lists.items()}


class Tuned(Model[Parameters]):
    """Fits the candidate that scores best on held-out blocks of the training days; the first, of equals."""

    def __init__(self, model_class: type[Model[Any]], choices: list[Parameters], setting: Setting) -> None:
        super().__init__(Parameters(), setting)
        self.model_class, self.choices = model_class, choices

    def fit(self, sequences: list[Sequence], labels: list[Labels]) -> Self:
        best = max(self.choices, key=lambda choice: self._inner_score(choice, sequences, labels))
        self.model = self.model_class(best, self.setting).fit(sequences, labels)
        tuned = [key for key, value in describe(self.choices).items() if isinstance(value, list)]
        self.chosen = {**self.model.chosen, **best.model_dump(mode="json", include=set(tuned))}
        return self

    def _inner_score(self, choice: Parameters, sequences: list[Sequence], labels: list[Labels]) -> float:
        make = partial(self.model_class, choice, self.setting)
        predictions = out_of_fold(make, self.model_class.predict, sequences, labels, INNER_FOLDS)
        days = (sequence.day for sequence in sequences)
        return inner_score(zip(days, labels, predictions, strict=True), self.setting)

    def predict(self, sequences: list[Sequence]) -> list[Labels]:
        return self.model.predict(sequences)

    def probabilities(self, sequences: list[Sequence]) -> list[Floats] | None:
        return self.model.probabilities(sequences)

    def predict_with_probabilities(
        self, sequences: list[Sequence]
    ) -> tuple[list[Labels], list[Floats] | None]:
        return self.model.predict_with_probabilities(sequences)


def build(model_class: type[Model[Any]], choices: list[Parameters], setting: Setting) -> Model[Any]:
    return model_class(choices[0], setting) if len(choices) == 1 else Tuned(model_class, choices, setting)
