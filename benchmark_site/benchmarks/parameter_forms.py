"""A model's fields, which come from its parameter class. The class also checks them."""

from collections.abc import Mapping
from functools import cache
from itertools import islice, product
from typing import Any

from django import forms
from pydantic import ValidationError

from adlbench.errors import InputError
from adlbench.models.base import Model
from adlbench.models.tuning import MOST_CANDIDATES, candidates

BOUNDS = {
    "minimum": "at least",
    "exclusiveMinimum": "above",
    "maximum": "at most",
    "exclusiveMaximum": "below",
}


def show(value: Any) -> str:
    """A parameter's value, or its list of values, as people write it."""
    if isinstance(value, list):
        return ", ".join(map(show, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value is None else str(value).removesuffix(".0" if isinstance(value, float) else "")


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


@cache
def specs(model: type[Model[Any]]) -> dict[str, dict[str, Any]]:
    """Each parameter's JSON schema, flattened, and whether it is `optional`."""
    schema, found = model.parameter_class.model_json_schema(), {}
    for name, spec in schema["properties"].items():
        kinds = spec.get("anyOf", [spec])
        kind = next(each for each in kinds if each.get("type") != "null")
        kind = schema["$defs"][kind["$ref"].rpartition("/")[2]] if "$ref" in kind else kind
        found[name] = kind | spec | {"optional": {"type": "null"} in kinds}
    return found


def rule_fields(model: type[Model[Any]]) -> list[str]:
    return [name for name, spec in specs(model).items() if spec.get("format") == "rules"]


class RulesField(forms.CharField):
    widget = forms.Textarea({"rows": 4, "wrap": "off", "spellcheck": "false", "class": "code"})

    def to_python(self, value: Any) -> str:
        """Browsers end lines with CRLF. Leading lines stay, so that errors have the right numbers."""
        return (value or "").replace("\r\n", "\n").rstrip()


class ParametersForm(forms.Form):
    """A field that is left empty takes its default or, if it is optional, None. Several values are tuned."""

    def __init__(
        self,
        model: type[Model[Any]],
        data: Any = None,
        values: Mapping[str, Any] | None = None,
        prefix: str | None = None,
    ) -> None:
        """An unbound form shows `values` in place of the defaults."""
        super().__init__(data, prefix=prefix)
        self.model, self.specs = model, specs(model)
        for name, spec in self.specs.items():
            field = self.fields[name] = _field(spec)
            field.initial = _written(field, spec["default"])
            if values and name in values:
                self.initial[name] = _written(field, values[name])

    def clean(self) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for name, value in self.cleaned_data.items():
            optional = self.specs[name]["optional"]
            if value and isinstance(value, list):
                values[name] = value if len(value) > 1 else value[0]
            elif value:
                value = self.model.parameter_class.from_text(name, value)
                if optional and self.specs[name].get("type") != "string":
                    value = [None if each.lower() == "none" else each for each in listed(value)]
                values[name] = value
            elif optional and self.add_prefix(name) in self.data:
                values[name] = None
        try:
            candidates(self.model, values, self.prefix or self.model.title)
        except InputError as error:
            lists = [name for name, value in values.items() if len(listed(value)) > 1]
            for place, message in self._faults(values) or [(lists[-1] if lists else None, str(error))]:
                self.add_error(place, message)
        return values

    def _faults(self, values: dict[str, Any]) -> list[tuple[str | None, str]]:
        """What is wrong with single values, by field."""
        faults = []
        for combination in islice(product(*map(listed, values.values())), MOST_CANDIDATES):
            try:
                self.model.parameter_class.model_validate(dict(zip(values, combination, strict=True)))
            except ValidationError as error:
                for fault in error.errors():
                    name = str(fault["loc"][0]) if fault["loc"] else None
                    among_several = name in values and len(listed(values[name])) > 1
                    subject = f"“{show(fault['input'])}”" if among_several else "This"
                    message = fault["msg"].removeprefix("Value error, ")
                    faults.append((name, message.replace("Input should", f"{subject} should")))
        return list(dict.fromkeys(faults))

    @property
    def needs_a_look(self) -> bool:
        """What differs from the defaults is never folded away."""
        changed = (field.value() not in (None, [], field.field.initial) for field in self)
        return bool(self.errors) or any(changed)


def _written(field: forms.Field, value: Any) -> str | list[str]:
    if isinstance(field, forms.MultipleChoiceField):
        return [show(each) for each in listed(value)]
    return "" if value is None else show(value)


def _field(spec: dict[str, Any]) -> forms.Field:
    default, optional = "" if spec["default"] is None else show(spec["default"]), spec["optional"]
    options = {"label": spec["title"], "required": False}
    notes = [spec.get("description", "")]
    if spec.get("format") == "rules":
        return RulesField(help_text=notes[0], **options)
    if values := [True, False] if spec.get("type") == "boolean" else spec.get("enum"):
        by_text = {show(value): value for value in [None] * optional + values}
        return forms.TypedMultipleChoiceField(
            choices=[(text, text) for text in by_text],
            coerce=by_text.get,
            widget=forms.CheckboxSelectMultiple,
            help_text=f"{notes[0]} Default {show(spec['default'])}.".strip(),
            **options,
        )
    if bounds := ", ".join(f"{words} {show(spec[key])}" for key, words in BOUNDS.items() if key in spec):
        notes.append(f"{bounds.capitalize()}.")
    notes += [f"Default {default}."] * bool(default) + ["May be left empty."] * optional
    # Not type="number": browsers send what they cannot read as empty, which would mean the default.
    widget = forms.TextInput({"spellcheck": "false", "placeholder": "none" if optional else default})
    widget.attrs["data-lists"] = spec.get("type") != "string"
    return forms.CharField(widget=widget, help_text=" ".join(notes).strip(), **options)
