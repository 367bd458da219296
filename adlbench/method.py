"""A method: a model, a representation and every choice that decides their predictions."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from adlbench.errors import InputError
from adlbench.registry import MODELS, REPRESENTATIONS

MAX_SEED = 2**31 - 1


class MismatchError(InputError):
    """A model, a representation and a mode that are each fine, but not together. A grid leaves these out."""


@dataclass(frozen=True)
class Method:
    """Plain data with every default filled in, so that equal methods give equal predictions."""

    model: str
    representation: str
    parameters: dict[str, Any]
    online: bool  # nothing after a slice's end is used
    seed: int
    model_version: int
    representation_version: int

    @classmethod
    def resolve(
        cls,
        model: str,
        representation: str | None = None,
        parameters: Mapping[str, Any] | None = None,
        online: bool = False,
        seed: int = 0,
    ) -> Self:
        """Check a user's choices. A model that is always online is marked so without being asked."""
        model_class = MODELS.find(model)
        representation = representation or model_class.default_representation
        features = REPRESENTATIONS.find(representation)
        resolved = model_class.parameter_class.parse(parameters or {}, model)
        if not 0 <= seed <= MAX_SEED:
            raise InputError(f"the seed must be between 0 and {MAX_SEED}")
        if features.kind not in model_class.accepts:
            raise MismatchError(f"{model} cannot use {representation}, whose features are {features.kind}")
        if online and "online" not in model_class.modes:
            raise MismatchError(f"{model} has no online mode")
        if online and features.looks_ahead:
            raise MismatchError(f"{representation} looks ahead, so it cannot be used online")
        online = online or ("offline" not in model_class.modes and not features.looks_ahead)
        return cls(
            model,
            representation,
            resolved.model_dump(mode="json"),
            online,
            seed,
            model_class.version,
            features.version,
        )
