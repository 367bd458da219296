"""What a reader is given, and what it hands back."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import polars as pl

from adlbench.errors import InputError, NeedsAnswer, Question
from adlbench.readers.source import Source
from adlbench.recording import REPORT, Origin

Answers = Mapping[str, Any]

REPAIRED, LEFT_OUT = "repaired", "left out"


@dataclass(frozen=True)
class Context:
    sources: Sequence[Source]  # the whole import, for formats whose files explain each other
    answers: Answers

    def ask(self, question: Question, line: int | None = None) -> Any:
        """The user's answer. Without one, the import stops and the question goes to them."""
        answer = self.answers.get(question.id, self.answers.get(question.key))
        if answer is None:
            raise NeedsAnswer(question, line)
        if question.choices and answer not in question.choices:
            choices = ", ".join(question.choices)
            raise InputError(f"{question.key} must be one of {choices}, not {answer!r}", question.file)
        return answer


@dataclass(eq=False)
class Part:
    """What one file says about one home, before any check.

    `readings` has `line`, `sensor`, `time`, and `value` or `end`. `labels` has `line`, `activity`, `start`,
    `end` and perhaps `resident`. Ids are text and times are milliseconds. Either table may also have
    `problem` (why the row must be left out), `repair` (what was done to it) and the `utc` of `parse_times`.
    """

    file: str
    origin: Origin  # its format, citation and terms
    readings: pl.DataFrame = field(default_factory=pl.DataFrame)
    labels: pl.DataFrame = field(default_factory=pl.DataFrame)
    periods: pl.DataFrame = field(default_factory=pl.DataFrame)  # as in Recording
    slots: pl.DataFrame = field(default_factory=pl.DataFrame)  # as in Recording, with ids as text
    answer_key: pl.DataFrame = field(default_factory=pl.DataFrame)  # like `slots`
    withheld: bool = False  # its marks belong in the answer key
    sensor_names: Mapping[str, str] = field(default_factory=dict)  # by id
    sensor_traits: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # more of Sensor's fields
    activity_names: Mapping[str, str] = field(default_factory=dict)
    offsets: pl.DataFrame = field(default_factory=pl.DataFrame)  # from `parse_times`
    report: list[pl.DataFrame] = field(default_factory=list)
    # Parts with the same place make one home. Empty: the file's folders.
    place: tuple[str, ...] = ()
    # For what takes several files to work out. It gets the home's parts that name it, once they are checked.
    settle: Callable[[list["Part"]], None] | None = None

    def note(self, action: str, reason: str, line: int | None = None) -> None:
        self.report.append(report_row(self.file, action, reason, line))

    def note_rows(self, rows: pl.DataFrame, action: str, reason: pl.Expr) -> None:
        columns = {"file": pl.lit(self.file), "action": pl.lit(action), "reason": reason}
        self.report.append(rows.with_columns(**columns).select(REPORT.names()).cast(REPORT))


class Format(NamedTuple):
    recognises: Callable[[Source], bool]  # cheap: looks at `head` or `head_lines`
    read: Callable[[Source, Context], Iterable[Part]]


def report_row(file: str, action: str, reason: str, line: int | None = None) -> pl.DataFrame:
    return pl.DataFrame([(file, line, action, reason)], schema=REPORT, orient="row")


def flag(table: pl.DataFrame, wrong: pl.Expr, reason: str, shown: pl.Expr | None = None) -> pl.DataFrame:
    """Give the `wrong` rows a problem, unless they have one. `shown` is quoted at the reason's `{}`."""
    if "problem" not in table.columns:
        table = table.with_columns(problem=pl.lit(None, pl.String))
    if not table.select(wrong.any()).item():
        return table
    text = pl.lit(reason)
    if shown is not None:
        text = pl.format(reason.replace("{}", "'{}'"), shown.fill_null("").str.slice(0, 60))
    return table.with_columns(problem=pl.coalesce("problem", pl.when(wrong).then(text)))
