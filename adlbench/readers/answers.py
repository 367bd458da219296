"""The user's answers: their shapes, which file each is for, and the way back from a wrong one."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic_core import from_json

from adlbench.errors import InputError, NeedsAnswer, Question
from adlbench.readers.columns import ROLES
from adlbench.readers.limits import Limit
from adlbench.readers.part import Answers, Context

SKIP = "skip"
ON, OFF, LEAVE_OUT = MEANINGS = ("on", "off", "leave out")
ANSWER_BYTES = Limit(2**20, "bytes of answers")
_TEXT = re.compile(r"[^\0\ud800-\udfff]{0,2000}")


def parse_answers(text: str | bytes, file: str | None = None) -> dict[str, Any]:
    ANSWER_BYTES.check(len(text), file)
    try:
        answers = from_json(text.encode(errors="replace") if isinstance(text, str) else text)
    except ValueError as error:
        raise InputError(f"the answers are not JSON: {error}", file) from None
    check_answers(answers)
    return dict(answers)


def check_answers(answers: Any) -> None:
    """Refuse what could be no answer to any file. A null takes an answer back."""
    if not isinstance(answers, Mapping) or not all(map(_is_text, answers)):
        raise InputError('the answers must be an object with plain text for keys, such as {"zone": "UTC"}')
    for name, answer in answers.items():
        key = name.partition(":")[0]
        if answer is None:
            continue
        if key == "columns":
            for mapping in answer if isinstance(answer, list) and answer else [answer]:
                _check_columns(name, mapping)
        elif key == "states":
            if not isinstance(answer, dict) or not all(
                _is_text(word) and meaning in MEANINGS for word, meaning in answer.items()
            ):
                raise InputError(
                    f'{name!r} must be an object that gives each word "on", "off" or "leave out"'
                )
        elif not _is_text(answer):
            raise InputError(f"{name!r} must be plain text; only columns and states take an object")


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and _TEXT.fullmatch(value) is not None


def _check_columns(name: str, mapping: Any) -> None:
    def is_number(value: Any, least: int) -> bool:
        return type(value) is int and least <= value < 2**31

    if mapping == SKIP:
        return
    if not isinstance(mapping, dict):
        raise InputError(f'{name!r} must be "skip" or an object such as {{"time": "When", "sensor": 2}}')
    for role, chosen in mapping.items():
        if role == "header":
            if not is_number(chosen, 0):
                raise InputError(f"in {name!r}, header must be a line's number, or 0 for none")
        elif role not in (*ROLES, "sensors"):
            raise InputError(f"{name!r} has no role {role!r}; there are {', '.join(ROLES)} and sensors")
        elif (role == "sensors") != isinstance(chosen, list) or not all(
            _is_text(column) or is_number(column, 1) for column in (chosen if role == "sensors" else [chosen])
        ):
            what = "a list of columns" if role == "sensors" else "a column"
            raise InputError(f"in {name!r}, {role} must be {what}, by name or by number from 1")


def for_file(answers: Answers, key: str, file: str | None) -> Any:
    """The answer for this file alone. Leading folders may be left off: they differ with how it was sent."""
    steps = file.split("/") if file else []
    found = (answers.get(f"{key}:{'/'.join(steps[first:])}") for first in range(len(steps)))
    return next((answer for answer in found if answer is not None), None)


@dataclass(frozen=True)
class Interview(Context):
    """Remembers what was answered, so that a fault which may follow from an answer reopens its question."""

    answered: list[Question] = field(default_factory=list)

    def ask(self, question: Question, line: int | None = None) -> Any:
        own = for_file(self.answers, question.key, question.file)
        answer = self.answers.get(question.key) if own is None else own
        if answer is None:
            raise NeedsAnswer(question, line)
        if question.choices and answer not in question.choices:
            problem = f"{question.key} must be one of {', '.join(question.choices)}, not {answer!r}"
            raise NeedsAnswer(replace(question, problem=problem), line)
        self.answered.append(replace(question, guess=answer) if question.guess is None else question)
        return answer

    @contextmanager
    def reopening(self, *, any_file: bool) -> Iterator[None]:
        try:
            yield
        except NeedsAnswer:
            raise
        except InputError as error:
            suspects = [question for question in self.answered if error.file and question.file == error.file]
            suspects = suspects or (self.answered if any_file else [])
            if not suspects:
                raise
            # Which column is which decides more than any other answer.
            question = max(reversed(suspects), key=lambda question: question.key == "columns")
            problem = error.cause if question.file == error.file else str(error)
            raise NeedsAnswer(replace(question, problem=problem)) from error
