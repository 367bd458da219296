"""A method: a model, a representation and every choice that decides their predictions."""

from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, Self

from adlbench.errors import InputError
from adlbench.models.tuning import candidates, describe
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
        choices = candidates(model_class, parameters or {}, model)
        cores = list(dict.fromkeys(map(model_class.core, choices)))
        if representation:
            REPRESENTATIONS.find(representation)
        if not (representation and model_class.uses_features):
            representation = (online and cores[0].online_representation) or cores[0].default_representation
        features = REPRESENTATIONS.find(representation)
        if not 0 <= seed <= MAX_SEED:
            raise InputError(f"the seed must be between 0 and {MAX_SEED}")
        if not all(features.kind in core.accepts for core in cores):
            raise MismatchError(f"{model} cannot use {representation}, whose features are {features.kind}")
        if online and not all("online" in core.modes for core in cores):
            raise MismatchError(f"{model} has no online mode")
        if online and features.looks_ahead:
            raise MismatchError(f"{representation} looks ahead, so it cannot be used online")
        online = online or not (features.looks_ahead or any("offline" in core.modes for core in cores))
        return cls(
            model,
            representation,
            describe(choices),
            online,
            seed,
            model_class.version + 1000 * sum(core.version for core in cores if core is not model_class),
            features.version,
        )

    @property
    def name(self) -> str:
        """Such as `crf (c2=0.1) on last`: only what differs from the defaults is spelled out."""
        defaults = MODELS.find(self.model).parameter_class().model_dump(mode="json")
        changed = [
            f"{key}={_brief(value)}" for key, value in self.parameters.items() if value != defaults.get(key)
        ]
        if self.seed:
            changed.append(f"seed={self.seed}")
        options = f" ({', '.join(changed)})" if changed else ""
        features = f" on {self.representation}" if MODELS[self.model].uses_features else ""
        return f"{self.model}{options}{features}"


def _brief(value: Any) -> str:
    """Long text, such as a rule set, goes by the start of its hash."""
    if isinstance(value, list):
        return "|".join(map(_brief, value))
    text = str(value).removesuffix(".0" if isinstance(value, float) else "")
    return (
        text
        if len(text) <= 30 and "\n" not in text
        else "#" + sha256(text.encode(errors="replace")).hexdigest()[:6]
    )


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
                method = Method.resolve(model, representation, parameters.get(model), online, seed)
            except MismatchError as error:
                left_out[str(error)] = True
            else:
                methods += [method] * (method not in methods)
    if not methods:
        raise InputError(f"nothing can be run: {'; '.join(left_out)}")
    return methods, list(left_out)
