"""A table's layout: told from its header where that is plain, and otherwise asked with a best guess."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

import polars as pl

from adlbench.errors import InputError, NeedsAnswer, Question
from adlbench.readers import columns, values
from adlbench.readers.answers import SKIP, for_file
from adlbench.readers.part import Context

HEAD_ROWS = 130  # room for a long title, and rows under it to guess from
PREVIEW_ROWS, PREVIEW_LETTERS = 8, 200
_DATE = (
    r"\d{1,4}[-/. ]+(\d\d?|[^\W\d]{3,10})[-/., ]+\d{2,4}|\d{4}[-/.]\d\d?[-/.]\d|[^\W\d]{3,10} \d\d?, \d{4}"
)
_CLOCK = r"\d\d?:\d\d"
_COUNTED = r"^(1\d{9}(\d{3}){0,3}([.,]\d+)?|[34]\d{4}[.,]\d{3,}|\d{8}T\d{6}.*)$"
_TIMELY = re.compile(f"{_DATE}|{_CLOCK}|{_COUNTED}")
_ROW_NUMBER = {"", "id", "index", "row", "no", "nr", "unnamed0", "indexlevel0"}


class Row(NamedTuple):
    line: int
    cells: list[str]


class Layout(NamedTuple):
    header: int  # its line; 0 if there is none
    names: list[str]  # one for every column, perhaps empty
    roles: columns.Roles
    sensors: list[int]  # columns that each hold one sensor's values

    def answer(self) -> dict[str, Any]:
        """As a user would write it: columns by name, or by number where the name would not tell."""
        uses = Counter(map(_plain, self.names))

        def column(i: int) -> str | int:
            name = self.names[i]
            telling = 0 < len(name) < PREVIEW_LETTERS and name.isprintable() and uses[_plain(name)] == 1
            return name if telling else i + 1

        chosen = {role: column(i) for role, i in sorted(self.roles.items(), key=lambda pair: pair[1])}
        wide = {"sensors": [column(i) for i in self.sensors]} if self.sensors else {}
        return {"header": self.header} | chosen | wide


def has_times(head: list[Row]) -> bool:
    """A date in a note, such as when the file was exported, does not make a row of data."""

    def timed(cells: list[str]) -> bool:
        if sum(map(bool, cells)) > 2:
            return any(map(_is_timely, cells))
        return any(re.search(f"{_CLOCK}|{_COUNTED}", cell) for cell in cells)

    return 3 * sum(timed(row.cells) for row in head) >= max(len(head), 1)


def find_layout(file: str, head: list[Row], context: Context, header: int | None = None) -> Layout | None:
    """None if the user skips the table. `header` is the line of a header known to be understood."""
    understood = _understood(head, header)
    own = for_file(context.answers, "columns", file)
    if understood and own is None:
        return understood
    guess = understood or _guess(head)
    question = Question("columns", "Which column holds what?", file=file, guess=guess.answer())
    given = context.answers.get("columns") if own is None else own
    problem = ""
    for answer in given if isinstance(given, list) else [given] if given is not None else []:
        if answer == SKIP:
            context.ask(_previewed(question, head))
            return None
        try:
            layout = resolve(answer, head, guess.header)
            check(layout)
        except InputError as error:
            # A list has mappings for other files too, so it is no fault that none fits this one.
            if not isinstance(given, list):
                problem = error.cause
                question = replace(question, guess={"header": guess.header} | answer)
            continue
        context.ask(_previewed(replace(question, guess=layout.answer()), head))
        return layout
    raise NeedsAnswer(_previewed(replace(question, problem=problem), head))


def preview(rows: list[Row]) -> tuple[dict[str, Any], ...]:
    return tuple({"line": line, "cells": [cell[:PREVIEW_LETTERS] for cell in cells]} for line, cells in rows)


def _previewed(question: Question, head: list[Row]) -> Question:
    above = sum(row.line <= question.guess["header"] for row in head) % len(head)
    return replace(question, preview=preview(head[max(above - 4, 0) : above + PREVIEW_ROWS]))


def names_at(head: list[Row], header: int) -> list[str]:
    names = next((row.cells for row in head if row.line == header), [])
    widths = Counter(len(row.cells) for row in head if row.line > header)
    return names + [""] * (max(widths, key=lambda width: widths[width], default=0) - len(names))


def position(column: str | int, names: list[str]) -> int:
    if isinstance(column, int):
        if column > len(names):
            raise InputError(f"there is no column {column}; the table has {len(names)}")
        return column - 1
    found = [i for i, name in enumerate(names) if _plain(name) == _plain(column)]
    if len(found) > 1:
        raise InputError(f"{len(found)} columns are called {column!r}; give the number of one")
    if not found:
        raise InputError(f"there is no column {column!r} in the header")
    return found[0]


def resolve(answer: dict[str, Any], head: list[Row], usual_header: int) -> Layout:
    header = answer.get("header", usual_header)
    if header and all(row.line != header for row in head):
        raise InputError(f"line {header} is empty or too far down to be the header")
    names = names_at(head, header)
    roles = {role: position(answer[role], names) for role in columns.ROLES if role in answer}
    return Layout(header, names, roles, [position(column, names) for column in answer.get("sensors", [])])


def check(layout: Layout) -> None:
    has, used = set(layout.roles), [*layout.roles.values(), *layout.sensors]
    spans = {"start", "end"} <= has
    faults = {
        "a column can have only one role": len(set(used)) < len(used),
        "choose a column for the time, or one for the start and one for the end": (
            has & {"time", "start", "end"} not in ({"time"}, {"start", "end"})
        ),
        "a start date or an end date needs a start and an end": has & {"start_date", "end_date"}
        and not spans,
        "choose a column for the sensor or the activity, or columns that are each a sensor": (
            not (has & {"sensor", "activity"} or layout.sensors)
        ),
        "columns that are each a sensor go with a time, and with no column of sensor names": (
            layout.sensors and (spans or "sensor" in has)
        ),
        "a column of values needs a column of sensor names": "value" in has and "sensor" not in has,
        "a column of residents needs a column of activities": "resident" in has and "activity" not in has,
    }
    if fault := next((text for text, found in faults.items() if found), None):
        raise InputError(fault)


def _plain(name: str) -> str:
    return " ".join(name.replace("\0", " ").casefold().split())


def _is_timely(cell: str) -> bool:
    return len(cell) < 60 and _TIMELY.search(cell) is not None


def _samples(head: list[Row], header: int, width: int) -> list[list[str]]:
    rows = [row.cells for row in head if row.line > header]
    return [[cells[i] for cells in rows if i < len(cells) and cells[i]] for i in range(width)]


def _value_columns(samples: list[list[str]]) -> list[int]:
    unknown = set(
        values.unknown_words(pl.Series([cell for cells in samples for cell in cells], dtype=pl.String))
    )
    return [i for i, cells in enumerate(samples) if 10 * sum(c in unknown for c in cells) <= len(cells)]


def _understood(head: list[Row], header: int | None) -> Layout | None:
    for line, names in head:
        if header in (None, line) and (roles := columns.find_labelled_roles(names)):
            layout = Layout(line, names, roles, [])
            return None if _describes_sensors(layout, head) else layout
    guess = _guess(head)
    named = columns.named_roles(guess.names)
    if not guess.sensors or "time" not in guess.roles or named != guess.roles:
        return None
    samples = _samples(head, guess.header, len(guess.names))
    used = {*named.values(), *guess.sensors}
    if any(columns.key(name) not in _ROW_NUMBER for i, name in enumerate(guess.names) if i not in used):
        return None
    # A few columns of numbers may as well be a sensor's id and its value.
    binary = all(cell in "01" or cell.isalpha() for i in guess.sensors for cell in samples[i])
    identifies = any(re.search(r"(?i:\b|_)(?i:id)$|[a-z]I[dD]$", guess.names[i]) for i in guess.sensors)
    enough = len(guess.sensors) > (1 if binary else 3)
    return guess if enough and not identifies else None


def _describes_sensors(layout: Layout, head: list[Row]) -> bool:
    """A "label" or "class" that is always the same for a sensor may be the sensor's own."""
    if not {"sensor", "activity"} <= layout.roles.keys():
        return False
    sensor, label = layout.roles["sensor"], layout.roles["activity"]
    rows = [cells for line, cells in head if line > layout.header and len(cells) > max(sensor, label)]
    fixed = len({(cells[sensor], cells[label]) for cells in rows}) == len({cells[sensor] for cells in rows})
    return fixed and columns.key(layout.names[label]) in ("label", "class")


def _likely_header(head: list[Row]) -> int:
    """The line above the first of the rows that have times, if it has about as many cells."""
    timed = [[i for i, cell in enumerate(row.cells) if _is_timely(cell)] for row in head]
    if not any(timed):
        return head[0].line
    [(column, _)] = Counter(i for found in timed for i in found).most_common(1)
    runs = [i for i, found in enumerate(timed) if column in found]
    first = next((i for i in runs if i + 1 in runs), runs[-1])
    filled = [sum(map(bool, row.cells)) for row in head]
    return head[first - 1].line if first and filled[first - 1] > max(1, filled[first] / 2) else 0


def _guess(head: list[Row]) -> Layout:
    header = _likely_header(head)
    names = names_at(head, header)
    samples, named = _samples(head, header, len(names)), columns.named_roles(names)
    timely = [i for i, cells in enumerate(samples) if 2 * sum(map(_is_timely, cells)) > len(cells)]
    dates = [i for i in timely if not any(re.search(f"{_CLOCK}|{_COUNTED}", cell) for cell in samples[i])]
    clocks = [i for i in timely if i not in dates]
    if not clocks:
        clocks, dates = dates, []
    spans = len(clocks) > 1
    roles = dict(zip(["start", "end"] if spans else ["time"], clocks, strict=False))
    roles |= zip(["start_date", "end_date"] if spans and len(dates) > 1 else ["date"], dates, strict=False)
    for role in ("sensor", "value", "activity", "resident"):
        if role in named and named[role] not in timely:
            roles[role] = named[role]
    free = [i for i in range(len(names)) if i not in timely and i not in roles.values()]
    free = [i for i in free if not header or columns.key(names[i]) not in _ROW_NUMBER]
    valued = set(_value_columns(samples))
    numbers = [i for i in free if i in valued]
    words = sorted((i for i in free if i not in valued), key=lambda i: -len(set(samples[i])))
    if not spans and numbers and not roles.keys() & {"sensor", "value"} and len(numbers) > len(words):
        return Layout(header, names, roles, numbers)
    if spans:
        wanted = [] if roles.keys() & {"sensor", "activity"} else ["activity"]
    else:
        wanted = [role for role in ("sensor", "value") if role not in roles]
    if "value" in wanted and (filled := [i for i in numbers if samples[i]]):
        roles[wanted.pop()] = min(filled, key=lambda i: len(set(samples[i])))
    return Layout(header, names, roles | dict(zip(wanted, words, strict=False)), [])
