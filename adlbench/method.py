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

    @property
    def name(self) -> str:
        """Such as `crf (c2=0.1) on last`: only what differs from the defaults is spelled out."""
        defaults = MODELS.find(self.model).parameter_class().model_dump(mode="json")
        changed = [f"{key}={value}" for key, value in self.parameters.items() if value != defaults.get(key)]
        if self.seed:
            changed.append(f"seed={self.seed}")
        options = f" ({', '.join(changed)})" if changed else ""
        return f"{self.model}{options} on {self.representation}"


def plan_grid(
    models: list[str],
    representations: list[str],
    parameters: Mapping[str, Mapping[str, Any]],
    online: bool,
    seed: int,
) -> tuple[list[Method], list[str]]:
    """A method for each pair that fits, and the reason for each that does not."""
    if not models:
        raise InputError("choose at least one model")
    if stray := [model for model in parameters if model not in models]:
        raise InputError(f"there are parameters for {stray[0]!r}, which is not among the chosen models")
    methods, left_out = [], {}
    for model in dict.fromkeys(models):
        for representation in dict.fromkeys(representations or [""]):
            try:
                methods.append(Method.resolve(model, representation, parameters.get(model), online, seed))
            except MismatchError as error:
                left_out[str(error)] = True
    if not methods:
        raise InputError(f"nothing can be run: {'; '.join(left_out)}")
    return methods, list(left_out)
