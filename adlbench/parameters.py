"""Options are declared once, as a pydantic class; forms, schemas and `--set` all come from it."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from adlbench.errors import InputError


class Parameters(BaseModel):
    """Give every field a default, a `title`, a `description` and, if it is a number, both bounds.

    A model's field holds a number, a choice or text, never a list: users give lists to have it tuned.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def from_text(cls, key: str, text: str) -> str | list[str]:
        """A value as typed on a command line or in a form, where commas list numbers or choices to tune."""
        field = cls.model_fields.get(key)
        free_text = field is not None and field.annotation in (str, str | None)
        values = [text] if free_text else [value.strip() for value in text.split(",")]
        return values if len(values) > 1 else values[0]

    @classmethod
    def parse(cls, values: Mapping[str, Any], subject: str) -> Self:
        """Validate what a user gave for `subject`, or raise an InputError that names each fault."""
        if unknown := [key for key in values if key not in cls.model_fields]:
            known = ", ".join(cls.model_fields) or "none"
            raise InputError(f"{subject} has no parameter {unknown[0]!r}; its parameters are: {known}")
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            faults = (
                " ".join([subject, *map(str, fault["loc"])])
                + ": "
                + fault["msg"].removeprefix("Value error, ")
                for fault in error.errors()
            )
            raise InputError("; ".join(faults)) from None
