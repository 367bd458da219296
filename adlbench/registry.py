"""Every model and representation by name. A module is imported only when its name is asked for."""

import logging
from collections.abc import Iterator, Mapping
from functools import cached_property
from importlib.metadata import entry_points
from operator import attrgetter
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, TypeVar

from adlbench.errors import InputError

if TYPE_CHECKING:
    from adlbench.models.base import Model
    from adlbench.representations import Representation

T = TypeVar("T")
log = logging.getLogger(__name__)


class Registry(Mapping[str, T]):
    def __init__(self, noun: str, own: dict[str, str], group: str | None = None) -> None:
        """Installed packages add to it with entry points in `group`."""
        self.noun, self.own, self.group = noun, own, group

    @cached_property
    def places(self) -> dict[str, str]:
        """A package cannot replace one of our names, and one that is broken does not take the site down."""
        places = dict(self.own)
        for point in sorted(
            entry_points(group=self.group) if self.group else [], key=attrgetter("name", "value")
        ):
            try:
                if point.name in places:
                    raise ValueError("the name is taken")
                point.load().description  # noqa: B018
            except Exception as error:
                log.warning("The %s %r (%s) is left out: %r", self.noun, point.name, point.value, error)
            else:
                places[point.name] = f"{point.module}:{point.attr}"
        return places

    def __getitem__(self, name: str) -> T:
        return resolve_name(self.own.get(name) or self.places[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self.places)

    def __len__(self) -> int:
        return len(self.places)

    def find(self, name: str) -> T:
        """Look up a name that a user gave."""
        if name not in self.own and name not in self.places:
            raise InputError(f"there is no {self.noun} {name!r}; choose from {', '.join(self)}")
        return self[name]


MODELS: "Registry[type[Model[Any]]]" = Registry(
    "model",
    {
        "nb": "adlbench.models.nb:NaiveBayes",
        "hmm": "adlbench.models.hmm:HiddenMarkovModel",
        "crf": "adlbench.models.crf.model:ConditionalRandomField",
        "crfsuite": "adlbench.models.crfsuite:Crfsuite",
        "hsmm": "adlbench.models.hsmm:HiddenSemiMarkovModel",
        "timing": "adlbench.models.timing.model:Timing",
        "logistic": "adlbench.models.baselines:Logistic",
        "svm": "adlbench.models.baselines:SupportVectorMachine",
        "forest": "adlbench.models.baselines:RandomForest",
        "neural-hmm": "adlbench.models.neural_hmm:NeuralHiddenMarkovModel",
        "rules": "adlbench.models.rules:Rules",
        "hybrid": "adlbench.models.hybrid:Hybrid",
    },
    "adlbench.models",
)

REPRESENTATIONS: "Registry[Representation]" = Registry(
    "representation",
    {
        "raw": "adlbench.representations:RAW",
        "changepoint": "adlbench.representations:CHANGEPOINT",
        "last": "adlbench.representations:LAST",
        "changepoint+last": "adlbench.representations:CHANGEPOINT_AND_LAST",
        "lago": "adlbench.lago_features:LAGO",
        "timing": "adlbench.timing_features:TIMING",
        "timing-past": "adlbench.timing_features:TIMING_PAST",
    },
    "adlbench.representations",
)
CLASSIC = ("raw", "changepoint", "last", "changepoint+last")  # those of van Kasteren et al. 2010
