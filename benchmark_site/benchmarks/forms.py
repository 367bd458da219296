"""The launcher. Each model's fields come from its parameter class, which also checks them."""

from typing import Any, NamedTuple

from django import forms
from pydantic import ValidationError

from adlbench.method import MAX_SEED
from adlbench.parameters import Parameters
from adlbench.registry import CLASSIC, MODELS, REPRESENTATIONS

TICKED_MODELS = ("nb", "hmm", "crf")
BOUNDS = {
    "minimum": "at least",
    "exclusiveMinimum": "above",
    "maximum": "at most",
    "exclusiveMaximum": "below",
}


def show(value: Any) -> str:
    """A parameter's value as people write it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value is None else str(value).removesuffix(".0" if isinstance(value, float) else "")


class ParametersForm(forms.Form):
    """A field that is left empty takes its default or, if it is optional, None."""

    def __init__(self, parameter_class: type[Parameters], data: Any = None, **options: Any) -> None:
        super().__init__(data, **options)
        self.parameter_class = parameter_class
        self.optional: set[str] = set()
        schema = parameter_class.model_json_schema()
        for name, spec in schema["properties"].items():
            kinds = spec.get("anyOf", [spec])
            kind = next(each for each in kinds if each.get("type") != "null")
            kind = schema["$defs"][kind["$ref"].rpartition("/")[2]] if "$ref" in kind else kind
            if {"type": "null"} in kinds:
                self.optional.add(name)
            self.fields[name] = _field(kind | spec, name in self.optional)

    def clean(self) -> dict[str, Any]:
        values = {
            name: None if value == "" else value
            for name, value in self.cleaned_data.items()
            if value != "" or (name in self.optional and self.add_prefix(name) in self.data)
        }
        try:
            self.parameter_class.model_validate(values)
        except ValidationError as error:
            for fault in error.errors():
                message = fault["msg"].removeprefix("Value error, ").replace("Input should", "This should")
                self.add_error(str(fault["loc"][0]) if fault["loc"] else None, message)
        return values

    @property
    def needs_a_look(self) -> bool:
        """What differs from the defaults is never folded away."""
        return bool(self.errors) or any(field.value() not in (None, field.field.initial) for field in self)


def _field(spec: dict[str, Any], optional: bool) -> forms.Field:
    default = "" if spec["default"] is None else show(spec["default"])
    options = {"label": spec["title"], "initial": default, "required": False}
    notes = [spec.get("description", "")]
    if values := [True, False] if spec.get("type") == "boolean" else spec.get("enum"):
        by_text = {show(value): value for value in values}
        choices = [("", "none")] * optional + [(text, text) for text in by_text]
        return forms.TypedChoiceField(choices=choices, coerce=by_text.get, help_text=notes[0], **options)
    if bounds := ", ".join(f"{words} {show(spec[key])}" for key, words in BOUNDS.items() if key in spec):
        notes.append(f"{bounds.capitalize()}.")
    notes += [f"Default {default}."] * bool(default) + ["May be left empty."] * optional
    # Not type="number": browsers send what they cannot read as empty, which would mean the default.
    widget = forms.TextInput({"spellcheck": "false", "placeholder": "none" if optional else default})
    return forms.CharField(widget=widget, help_text=" ".join(notes).strip(), **options)


class ModelChoice(NamedTuple):
    name: str
    title: str
    description: str
    form: ParametersForm


class LaunchForm(forms.Form):
    models = forms.MultipleChoiceField(
        choices=lambda: [(name, name) for name in MODELS],
        initial=TICKED_MODELS,
        error_messages={"required": "Tick at least one model."},
    )
    representations = forms.MultipleChoiceField(
        choices=lambda: [(name, name) for name in REPRESENTATIONS],
        initial=CLASSIC,
        required=False,
    )
    online = forms.BooleanField(
        label="Online",
        required=False,
        help_text="Judge each slice without anything that comes after it, as a live system must.",
    )
    seed = forms.IntegerField(
        initial=0, min_value=0, max_value=MAX_SEED, required=False, help_text="For models that use chance."
    )

    def __init__(self, data: Any = None) -> None:
        super().__init__(data)
        self.model_choices = [
            ModelChoice(
                name, model.title, model.description, ParametersForm(model.parameter_class, data, prefix=name)
            )
            for name, model in MODELS.items()
        ]
        self.representation_choices = REPRESENTATIONS.items()

    def clean(self) -> dict[str, Any]:
        ticked = [each for each in self.model_choices if each.name in self.cleaned_data.get("models", [])]
        if faulty := [each.name for each in ticked if not each.form.is_valid()]:
            raise forms.ValidationError(f"Nothing was launched: check the parameters of {', '.join(faulty)}.")
        return self.cleaned_data | {
            "seed": self.cleaned_data.get("seed") or 0,
            "parameters": {each.name: each.form.cleaned_data for each in ticked},
        }
