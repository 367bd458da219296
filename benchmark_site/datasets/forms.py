"""The form that answers an upload's questions."""

from typing import Any
from zoneinfo import available_timezones

from django import forms

from adlbench.errors import Question
from benchmark_site.datasets.models import Upload


class AnswersForm(forms.Form):
    def __init__(self, upload: Upload, data: Any = None) -> None:
        super().__init__(data)
        self.questions = {
            f"answer{position}": Question(each["key"], each["text"], tuple(each["choices"]), each["file"])
            for position, each in enumerate(upload.questions)
        }
        for name, question in self.questions.items():
            self.fields[name] = _field(question)
        if any(question.file for question in self.questions.values()):
            self.fields["everywhere"] = forms.BooleanField(
                label="The same goes for any other file that leaves this open", initial=True, required=False
            )

    def answers(self) -> dict[str, str]:
        return {
            question.key if self.cleaned_data.get("everywhere") else question.id: self.cleaned_data[name]
            for name, question in self.questions.items()
        }


def _field(question: Question) -> forms.Field:
    label = f"{question.file}: {question.text}" if question.file else question.text
    if question.choices:
        choices = [(choice, choice.replace("-", " ").capitalize()) for choice in question.choices]
        return forms.ChoiceField(label=label, choices=choices, widget=forms.RadioSelect)
    if question.key == "zone":
        zones = [("", "Choose a time zone"), *((zone, zone) for zone in sorted(available_timezones()))]
        return forms.ChoiceField(label=label, choices=zones)
    return forms.CharField(label=label, max_length=200)
