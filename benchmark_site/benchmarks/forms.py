"""The launcher, and its memory of the last launch."""

from typing import Any, NamedTuple

from django import forms
from django.contrib.sessions.backends.base import SessionBase
from django.utils.text import capfirst

from adlbench.method import MAX_SEED
from adlbench.registry import CLASSIC, MODELS, REPRESENTATIONS
from benchmark_site.benchmarks.models import Benchmark, Entry
from benchmark_site.benchmarks.parameter_forms import ParametersForm
from benchmark_site.benchmarks.rule_sets import parameter_problems

TICKED_MODELS = ("nb", "hmm", "crf", "timing")


class ModelChoice(NamedTuple):
    name: str
    title: str
    description: str
    form: ParametersForm
    entry: Entry | None  # its run in the last launch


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

    def __init__(
        self,
        benchmark: Benchmark,
        data: Any = None,
        initial: dict[str, Any] | None = None,
        entries: dict[str, Entry] | None = None,
    ) -> None:
        """A model that has one of `entries` starts with that run's parameters."""
        super().__init__(data, initial=initial)
        self.benchmark = benchmark
        self.model_choices = []
        for name, model in MODELS.items():
            entry = (entries or {}).get(name)
            form = ParametersForm(model, data, entry.run_method().parameters if entry else None, name)
            self.model_choices.append(ModelChoice(name, model.title, model.description, form, entry))
        self.representation_choices = REPRESENTATIONS.items()

    def clean(self) -> dict[str, Any]:
        ticked = [each for each in self.model_choices if each.name in self.cleaned_data.get("models", [])]
        for each in ticked:
            if each.form.is_valid():
                for name, error in parameter_problems(self.benchmark, each.name, each.form.cleaned_data):
                    each.form.add_error(name, capfirst(str(error)))
        if faulty := [each.name for each in ticked if not each.form.is_valid()]:
            raise forms.ValidationError(f"Nothing was launched: check the parameters of {', '.join(faulty)}.")
        return self.cleaned_data | {
            "seed": self.cleaned_data.get("seed") or 0,
            "parameters": {each.name: each.form.cleaned_data for each in ticked},
        }


def remember(session: SessionBase, grid: dict[str, Any], entries: list[Entry]) -> None:
    """Every request loads the session, so parameters, which can be long rule sets, stay with their runs."""
    session["last_launch"] = {
        "benchmark": entries[0].benchmark_id,
        "ticks": {key: value for key, value in grid.items() if key != "parameters"},
        "entries": list({entry.run_method().model: entry.pk for entry in entries}.values()),
    }


def recall(session: SessionBase, benchmark: Benchmark) -> LaunchForm:
    """The launcher with the last launch's choices, so that the next can differ in one parameter."""
    last = session.get("last_launch")
    if not last or last["benchmark"] != benchmark.pk:
        return LaunchForm(benchmark)
    entries = benchmark.entries.filter(pk__in=last["entries"])
    return LaunchForm(benchmark, None, last["ticks"], {entry.run_method().model: entry for entry in entries})
