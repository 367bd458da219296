"""The forms that answer an upload's questions."""

from contextlib import suppress
from typing import Any
from zoneinfo import available_timezones

from django import forms

from adlbench.errors import InputError, Question
from adlbench.readers import mapping
from adlbench.readers.answers import MEANINGS, SKIP
from benchmark_site.datasets.models import Upload

ROLES = [
    ("", "Not used"),
    ("When", [("time", "Time"), ("date", "Date"), ("start", "Start"), ("end", "End"),
              ("start_date", "Start date"), ("end_date", "End date")]),
    ("Sensors", [("sensor", "Sensor name"), ("value", "Value or state"), ("sensors", "One sensor’s values")]),
    ("Labels", [("activity", "Activity"), ("resident", "Resident")]),
]  # fmt: skip


def answers_form(upload: Upload, data: Any = None) -> "AnswersForm":
    questions = [
        Question(**{name: value for name, value in each.items() if name != "id"}) for each in upload.questions
    ]
    kinds = {"columns": ColumnsForm, "states": StatesForm}
    kind = kinds.get(questions[0].key, AnswersForm) if questions else AnswersForm
    return kind(questions, upload.answers, data)


class AnswersForm(forms.Form):
    page = "datasets/ask.html"

    def __init__(self, questions: list[Question], earlier: dict[str, Any], data: Any) -> None:
        super().__init__(data)
        self.questions, self.earlier = questions, earlier
        self.add_fields()

    def add_fields(self) -> None:
        for position, question in enumerate(self.questions):
            self.fields[f"answer{position}"] = _field(question)
        if any(question.file for question in self.questions):
            self.offer_everywhere("The same goes for any other file that leaves this open")

    def offer_everywhere(self, label: str, ticked: bool = True) -> None:
        self.fields["everywhere"] = forms.BooleanField(label=label, initial=ticked, required=False)

    def answers(self) -> dict[str, Any]:
        answers: dict[str, Any] = {}
        for position, question in enumerate(self.questions):
            name = question.key if self.cleaned_data.get("everywhere") else question.id
            # A file's own earlier answer would outrank a new one for all files.
            answers |= {question.id: None} | {name: self.cleaned_data[f"answer{position}"]}
        return answers


class ColumnsForm(AnswersForm):
    page = "datasets/ask_columns.html"

    def add_fields(self) -> None:
        guess = self.questions[0].guess
        self.rows = [mapping.Row(**row) for row in self.questions[0].preview]
        names = mapping.names_at(self.rows, guess["header"])
        self.width = len(names)
        roles = {}
        for role, chosen in guess.items():
            for column in chosen if role == "sensors" else [] if role == "header" else [chosen]:
                with suppress(InputError):  # an answer sent over REST may name a column that is not there
                    roles[mapping.position(column, names)] = role
        for i in range(self.width):
            widget = forms.Select({"aria-label": f"Column {i + 1}"})
            self.fields[f"column{i}"] = forms.ChoiceField(
                choices=ROLES, required=False, initial=roles.get(i), widget=widget
            )
        lines = [(0, "There are none"), *((row.line, f"On line {row.line}") for row in self.rows)]
        self.fields["header"] = forms.TypedChoiceField(
            label="Column names", choices=lines, coerce=int, initial=guess["header"]
        )
        self.fields["zone"] = forms.ChoiceField(
            label="The home’s time zone",
            choices=_zones("As the times are written"),
            required=False,
            initial=self.earlier.get("zone"),
            help_text="Needed for UTC or epoch times, and to follow clock changes.",
        )
        # Without names, nothing tells another file's columns from these.
        self.offer_everywhere("The same goes for other files with these columns", bool(guess["header"]))

    def choices(self) -> list[forms.BoundField]:
        return [self[f"column{i}"] for i in range(self.width)]

    def preview(self) -> list[tuple[int, list[str], bool]]:
        """Each row's line, its cells, and whether it is the header."""
        header = str(self["header"].value())
        return [(n, (cells + [""] * self.width)[: self.width], str(n) == header) for n, cells in self.rows]

    def clean(self) -> None:
        if self.errors:
            return
        chosen = [self.cleaned_data[f"column{i}"] for i in range(self.width)]
        roles = {role: i for i, role in enumerate(chosen) if role not in ("", "sensors")}
        if twice := [role for role in roles if chosen.count(role) > 1]:
            raise forms.ValidationError(f"Only one column can be the {twice[0].replace('_', ' ')}.")
        header = self.cleaned_data["header"]
        names = mapping.names_at(self.rows, header) + [""] * self.width
        self.layout = mapping.Layout(
            header, names, roles, [i for i, r in enumerate(chosen) if r == "sensors"]
        )
        try:
            mapping.check(self.layout)
        except InputError as error:
            raise forms.ValidationError(f"{error.cause.capitalize()}.") from None

    def answers(self) -> dict[str, Any]:
        answer = self.layout.answer()
        answers = {self.questions[0].id: answer, "zone": self.cleaned_data["zone"] or None}
        if self.cleaned_data["everywhere"]:
            others = self.earlier.get("columns", [])
            answers["columns"] = [answer, *(others if isinstance(others, list) else [others])]
        return answers

    def skipping(self) -> dict[str, str]:
        return {self.questions[0].id: SKIP}


class StatesForm(AnswersForm):
    page = "datasets/ask_states.html"

    def add_fields(self) -> None:
        self.words = [(row["line"], *row["cells"]) for row in self.questions[0].preview]
        for i, (*_, word) in enumerate(self.words):
            self.fields[f"word{i}"] = forms.ChoiceField(
                choices=[("", "Choose"), *((meaning, meaning.capitalize()) for meaning in MEANINGS)],
                initial=self.questions[0].guess.get(word),
                widget=forms.Select({"aria-label": f"Meaning of {word}"}),
            )
        self.offer_everywhere("The same goes for these words in other files")

    def preview(self) -> list[tuple[Any, ...]]:
        return [(*row, self[f"word{i}"]) for i, row in enumerate(self.words)]

    def answers(self) -> dict[str, Any]:
        meanings = {word: self.cleaned_data[f"word{i}"] for i, (*_, word) in enumerate(self.words)}
        return {self.questions[0].id: meanings} | (
            {"states": meanings} if self.cleaned_data["everywhere"] else {}
        )


def _zones(none: str) -> list[tuple[str, str]]:
    return [("", none), *((zone, zone) for zone in sorted(available_timezones()))]


def _field(question: Question) -> forms.Field:
    label = f"{question.file}: {question.text}" if question.file else question.text
    if question.choices:
        choices = [(choice, choice.replace("-", " ").capitalize()) for choice in question.choices]
        return forms.ChoiceField(
            label=label, choices=choices, initial=question.guess, widget=forms.RadioSelect
        )
    if question.key == "zone":
        return forms.ChoiceField(label=label, choices=_zones("Choose a time zone"), initial=question.guess)
    return forms.CharField(label=label, max_length=200, initial=question.guess)
