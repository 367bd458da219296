"""The errors that the engine raises on purpose. Their messages are written for users."""

from dataclasses import dataclass, field
from typing import Any


class ADLBenchError(Exception):
    """Something that the user can put right; anything else is a bug."""


class InputError(ADLBenchError):
    """A file, option or parameter that cannot be used, with where it is."""

    def __init__(self, cause: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(cause, file, line)
        self.cause, self.file, self.line = cause, file, line

    def __str__(self) -> str:
        place = ", ".join(part for part in (self.file, self.line and f"line {self.line}") if part)
        return f"{place}: {self.cause}" if place else self.cause


class TrainingError(ADLBenchError):
    """A model could not be fitted, so its fold must not be scored."""


@dataclass(frozen=True)
class Question:
    """What the files leave open. `answers[key]` settles it for all files, `answers[id]` for this one."""

    key: str
    text: str
    choices: tuple[str, ...] = ()  # empty: the answer is free text
    file: str | None = None
    preview: tuple[dict[str, Any], ...] = field(default=(), hash=False)  # rows, each a `line` and its `cells`
    guess: Any = field(default=None, hash=False)  # an answer to start from: ours, or the user's last
    problem: str = ""  # why the last answer would not do

    @property
    def id(self) -> str:
        return f"{self.key}:{self.file}" if self.file else self.key


class NeedsAnswer(InputError):
    """Reading can go on once the user has answered a question."""

    def __init__(self, question: Question, line: int | None = None) -> None:
        choices = f" ({', '.join(question.choices)})" if question.choices else ""
        problem = f"{question.problem}. " if question.problem else ""
        super().__init__(f"{problem}{question.text} Answer {question.key!r}{choices}.", question.file, line)
        self.question, self.args = question, (question, line)
