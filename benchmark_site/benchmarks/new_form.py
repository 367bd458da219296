"""The choices of a protocol that fit one recording, as a form."""

from typing import Any

from django import forms

from adlbench.metrics import METRICS
from adlbench.protocols import Protocol, default_protocols, fitting_rules
from adlbench.protocols.protocol import LONGEST_CLASS_NAME
from adlbench.recording import Recording, display_names, is_idle
from benchmark_site.benchmarks.services import LONGEST_NAME

RULES = {
    "standard": "standard: aligned to the clock",
    "kasteren2011": "kasteren2011: as in the 2011 benchmark",
    "ucami": "ucami: the cup’s 30 s slots",
}
SPLITS = {
    "leave-one-day-out": "Leave one day out: each day is tested in turn",
    "blocks": "Blocks: each run of days is tested in turn",
    "forward": "Forward in time: train only on earlier days",
    "holdout": "Hold-out: one fixed set of test days",
}
MOST_ROWS = 500  # of activities, and of sensors; a request can hold only so many fields


class BenchmarkForm(forms.Form):
    rules = forms.ChoiceField(label="Rules", help_text="How slices are laid out and labelled.")
    slice_seconds = forms.IntegerField(
        label="Slice length",
        help_text="In seconds, from 1 to 600. By default 60, or 30 under ucami.",
        min_value=1,
        max_value=600,
        required=False,
    )
    day_cut_hour = forms.TypedChoiceField(
        label="Day cut",
        help_text="The hour at which days begin.",
        choices=[(hour, f"{hour:02}:00") for hour in range(24)],
        coerce=int,
        initial=Protocol().day_cut_hour,
    )
    split = forms.ChoiceField(
        label="Split", choices=SPLITS.items(), widget=forms.RadioSelect, initial=Protocol().split
    )
    folds = forms.IntegerField(
        label="Folds", help_text="By default 5, or as many as the days allow.", min_value=2, required=False
    )
    test_days = forms.CharField(
        label="Test days",
        help_text="Dates or ranges, such as 2024-03-01, 2024-03-05..2024-03-07. "
        "By default the last fifth of the days.",
        required=False,
    )
    metric = forms.ChoiceField(
        label="Ranking metric",
        help_text="Tuning aims at it too.",
        choices=[("", "The rules’ own"), *((name, metric.title) for name, metric in METRICS.items())],
        required=False,
    )
    name = forms.CharField(
        label="Name",
        help_text="By default, what differs from the usual choices.",
        max_length=LONGEST_NAME,
        required=False,
    )

    def __init__(self, recording: Recording, data: Any = None) -> None:
        self.usual = default_protocols(recording)[0]
        super().__init__(data, initial={"rules": self.usual.rules})
        self.fields["rules"].choices = [(rules, RULES[rules]) for rules in fitting_rules(recording)]  # type: ignore[attr-defined]
        if self.usual.resident:
            residents = [(resident, resident) for resident in recording.residents]
            self.fields["resident"] = forms.ChoiceField(
                label="Resident", help_text="Whose activities to recognise.", choices=residents
            )
        activities = zip(recording.activities, display_names(recording.activities), strict=True)
        self.activities = [(each.id, name) for each, name in activities if not is_idle(each)][:MOST_ROWS]
        for row, (_, name) in enumerate(self.activities):
            self.fields[f"ignore_{row}"] = forms.BooleanField(
                required=False, widget=forms.CheckboxInput({"aria-label": f"Ignore {name}"})
            )
            self.fields[f"merge_{row}"] = forms.CharField(
                required=False,
                max_length=LONGEST_CLASS_NAME,
                widget=forms.TextInput({"aria-label": f"Merge {name} into"}),
            )
        sensors = zip(recording.sensors, display_names(recording.sensors), strict=True)
        numeric = [(each.id, name, f"{each.threshold:g}") for each, name in sensors if each.numeric]
        self.sensors = [("*", "All others", ""), *numeric[:MOST_ROWS]] if numeric else []
        for row, (_, name, own) in enumerate(self.sensors):
            self.fields[f"threshold_{row}"] = forms.FloatField(
                label=name, required=False, widget=forms.NumberInput({"placeholder": own})
            )

    def activity_rows(self) -> list[tuple[str, forms.BoundField, forms.BoundField]]:
        return [
            (name, self[f"ignore_{row}"], self[f"merge_{row}"])
            for row, (_, name) in enumerate(self.activities)
        ]

    def threshold_fields(self) -> list[forms.BoundField]:
        return [self[f"threshold_{row}"] for row in range(len(self.sensors))]

    def clean(self) -> None:
        """What belongs to another split is hidden, so it must not stand in the way."""
        for name, splits in {"folds": ("blocks", "forward"), "test_days": ("holdout",)}.items():
            if self.cleaned_data.get("split") not in splits:
                self.errors.pop(name, None)
                self.cleaned_data.pop(name, None)

    def protocol(self) -> Protocol:
        """Of a valid form; an InputError if the choices do not go together."""
        given = {key: value for key, value in self.cleaned_data.items() if value not in (None, "")}
        choices = {key: given[key] for key in Protocol.model_fields if key in given}
        choices["test_days"] = [given.get("test_days", "")]
        choices["ignore"] = [key for row, (key, _) in enumerate(self.activities) if given[f"ignore_{row}"]]
        choices["merge"] = {}
        spellings: dict[str, str] = {}
        for row, (key, _) in enumerate(self.activities):
            if name := given.get(f"merge_{row}"):
                choices["merge"].setdefault(spellings.setdefault(name.casefold(), name), []).append(key)
        thresholds = ((key, f"threshold_{row}") for row, (key, *_) in enumerate(self.sensors))
        choices["thresholds"] = {key: given[field] for key, field in thresholds if field in given}
        return Protocol.parse(choices, "protocol")
