"""Every model and representation by name. A module is imported only when its name is asked for."""

from collections.abc import Iterator, Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, TypeVar

from adlbench.errors import InputError

if TYPE_CHECKING:
    from adlbench.models.base import Model
    from adlbench.representations import Representation

T = TypeVar("T")


class Registry(Mapping[str, T]):
    def __init__(self, noun: str, places: dict[str, str]) -> None:
        self.noun, self.places = noun, places

    def __getitem__(self, name: str) -> T:
        return resolve_name(self.places[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self.places)

    def __len__(self) -> int:
        return len(self.places)

    def find(self, name: str) -> T:
        """Look up a name that a user gave."""
        if name not in self.places:
            raise InputError(f"there is no {self.noun} {name!r}; choose from {', '.join(self)}")
        return self[name]


MODELS: "Registry[type[Model[Any]]]" = Registry(
    "model",
    {
        "nb": "adlbench.models.nb:NaiveBayes",
        "hmm": "adlbench.models.hmm:HiddenMarkovModel",
        "crf": "adlbench.models.crf.model:ConditionalRandomField",
        "crfsuite": "adlbench.models.crfsuite:Crfsuite",
    },
)

REPRESENTATIONS: "Registry[Representation]" = Registry(
    "representation",
    {
        "raw": "adlbench.representations:RAW",
        "changepoint": "adlbench.representations:CHANGEPOINT",
        "last": "adlbench.representations:LAST",
        "changepoint+last": "adlbench.representations:CHANGEPOINT_AND_LAST",
    },
)
CLASSIC = ("raw", "changepoint", "last", "changepoint+last")  # those of van Kasteren et al. 2010
