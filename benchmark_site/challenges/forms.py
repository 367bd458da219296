from typing import Any

from django import forms

from adlbench.hiding import spell
from benchmark_site.challenges.models import Challenge
from benchmark_site.challenges.terms import MOST_A_DAY


def _moment(label: str, help_text: str) -> forms.DateTimeField:
    widget = forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")
    return forms.DateTimeField(label=label, help_text=help_text, required=False, widget=widget)


class TermsForm(forms.Form):
    opens_at = _moment("Opens (UTC)", "Empty: it is open now.")
    closes_at = _moment("Closes (UTC)", "Empty: it stays open until you reveal the labels.")
    daily_quota = forms.IntegerField(
        label="Daily quota",
        help_text="Runs and submissions of one person in a day. Empty: no limit, which lets a "
        "participant work the labels out from many scores.",
        min_value=1,
        max_value=MOST_A_DAY,
        required=False,
    )
    private_days = forms.CharField(
        label="Private days",
        help_text="Test days that no score covers until the close, and that alone make the final scores: "
        "dates, ranges or “last 2 days”. They are fixed once a participant has entered.",
        max_length=2000,
        required=False,
    )

    def __init__(self, challenge: Challenge, data: Any = None) -> None:
        initial = {name: getattr(challenge, name) for name in self.base_fields}
        super().__init__(data, initial=initial | {"private_days": ", ".join(spell(challenge.private_days))})
