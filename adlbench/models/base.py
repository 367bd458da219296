"""The interface that every model has."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar

import numpy as np

from adlbench.arrays import Floats, Labels
from adlbench.parameters import Parameters
from adlbench.representations import Kind
from adlbench.timeline import Sequence

P = TypeVar("P", bound=Parameters)
Mode = Literal["offline", "online"]


@dataclass(frozen=True)
class Setting:
    """What is the same in every fold of a run."""

    classes: tuple[str, ...]  # labels are indices into these
    online: bool = False
    seed: int = 0
    metric: str = "macro_f1"  # what the benchmark ranks by, and so what tuning aims at
    # For work on a single training sequence that other folds need too. Never put fitted weights here:
    # they have seen the days that the next fold holds out.
    memo: dict[Any, Any] = field(default_factory=dict)


class Model(ABC, Generic[P]):
    title: ClassVar[str]
    description: ClassVar[str]
    version: ClassVar[int] = 1  # raise it when predictions change, so that stored runs are not reused
    parameter_class: ClassVar[type[Parameters]] = Parameters
    accepts: ClassVar[frozenset[Kind]] = frozenset({"binary"})
    default_representation: ClassVar[str] = "changepoint"
    online_representation: ClassVar[str | None] = None  # for a model whose default looks ahead
    modes: ClassVar[frozenset[Mode]] = frozenset({"offline", "online"})
    uses_features: ClassVar[bool] = True  # if not, it keeps to its default, and a grid runs it once
    takes_bytes: ClassVar[bool] = False  # in place of real features, from a representation that can pack them
    releases_gil: ClassVar[bool] = True  # so that threads, not processes, can share its folds

    def __init__(self, parameters: P, setting: Setting) -> None:
        self.parameters, self.setting = parameters, setting
        self.chosen: dict[
            str, Any
        ] = {}  # what `fit` chose within the training days, to be shown with the run

    @classmethod
    def core(cls, parameters: P) -> "type[Model[Any]]":
        """The class whose representations and modes apply: another, for a model that wraps one."""
        return cls

    @abstractmethod
    def fit(self, sequences: list[Sequence], labels: list[Labels]) -> Self: ...

    @abstractmethod
    def predict(self, sequences: list[Sequence]) -> list[Labels]: ...

    def probabilities(self, sequences: list[Sequence]) -> list[Floats] | None:
        """(slices, classes) for each sequence, or None from a model that has none."""
        return None

    def predict_with_probabilities(
        self, sequences: list[Sequence]
    ) -> tuple[list[Labels], list[Floats] | None]:
        """Both at once. A model overrides this where they share costly work."""
        return self.predict(sequences), self.probabilities(sequences)

    def widen(self, probabilities: Floats, seen: Labels) -> Floats:
        """Spread columns for the classes seen in training over all classes; the others get 0."""
        wide = np.zeros((len(probabilities), len(self.setting.classes)))
        wide[:, seen] = probabilities
        return wide
