"""The UCAmI Cup's slot layout, which its truth, its template and its entries share.

Blocks are stacked. Each has a title that names its period, a header with its own activities, and a row for
every 30 s slot.
"""

import re
from collections.abc import Sequence
from typing import Any

import polars as pl

from adlbench.clock import SECOND
from adlbench.errors import InputError
from adlbench.readers import limits
from adlbench.readers.delimited import split
from adlbench.readers.part import Context, flag
from adlbench.readers.source import Source
from adlbench.readers.times import parse_times
from adlbench.readers.ucami_names import activity_id, period_name
from adlbench.readers.values import STATES

SLOT = 30 * SECOND
CELLS = limits.Limit(5_000_000, "cells in a file of slots")
TITLE_LINES = 100
SEPARATORS = ";,\t|"

_TIME = re.compile(r"(?i)time ?stamp|time|date")
_ACTIVITY = re.compile(r"(?i)act ?([0-9]+|xx)")
_MARKS = {**STATES, "0": 0.0, "1": 1.0}
_LONGEST_HEADER = 5_000
_ROWS: dict[str, Any] = {
    "line": pl.Int64,
    "block": pl.Int64,
    "title": pl.String,
    "time": pl.String,
    "activities": pl.List(pl.String()),
    "filled": pl.Boolean,
    "repair": pl.String,
    "problem": pl.String,
}


def slot_separator(source: Source) -> str | None:
    """None if the file is not in the slot layout."""
    for text in source.head_lines[:TITLE_LINES]:
        for separator in SEPARATORS if len(text) <= _LONGEST_HEADER and "act" in text.lower() else ():
            cells = [cell.strip(' "') for cell in text.split(separator)]
            if any(map(_TIME.fullmatch, cells)) and any(map(_ACTIVITY.fullmatch, cells)):
                return separator
    return None


def read_slots(source: Source, context: Context) -> pl.DataFrame:
    """A row for each line that is neither blank, a title nor a header.

    It has `line`, `block` (the line on which its block begins), the block's `title`, `time`, the ids of its
    true `activities` from left to right, whether any cell is `filled`, a `repair` if one was passed
    over, and a `problem` if the row cannot be used.
    """
    separator = slot_separator(source)
    if separator is None:
        raise InputError("this is not in the cup's layout: no header like Timestamp;Act01;Act02", source.name)
    lines = source.lines().filter(pl.col("text").str.contains(r"\w"))
    width = lines.select(pl.col("text").str.count_matches(separator, literal=True).max()).item() + 1
    limits.ACTIVITIES.check(width - 1, source.name)
    CELLS.check(lines.height * width, source.name)
    rows, block, title, unused_title, at = [], 0, "", "", 0
    columns: list[str] = []
    for line, *cells in split(lines, separator, width).drop("surplus").fill_null("").iter_rows():
        timed = ":" in cells[at]
        if not timed and (headed := [i for i, cell in enumerate(cells) if _TIME.fullmatch(cell)]):
            block, title, unused_title, at = line, unused_title, "", headed[0]
            columns = [activity_id(cell) for cell in cells]
        elif named := next(filter(period_name, cells[:1] if timed else cells), None):
            block, title, unused_title = line, named, named
        elif columns:
            time, cells[at] = cells[at], ""
            rows.append((line, block, title, time, *_marks(columns, cells)))
        else:
            rows.append((line, block, title, None, [], False, None, "a line above the header"))
    table = parse_times(pl.DataFrame(rows, _ROWS, orient="row"), ["time"], source.name, context).table
    return flag(table, pl.col("time").is_null(), "the time is missing")


def _marks(columns: Sequence[str], cells: Sequence[str]) -> tuple[list[str], bool, str | None, str | None]:
    """A row's `activities`, `filled`, `repair` and `problem`."""
    true, filled, repair = [], False, None
    for column, cell in zip(columns, cells, strict=True):
        if not cell:
            continue
        if not _ACTIVITY.fullmatch(column) and cell.lower() not in STATES:
            repair = f"its cell under {column[:60]!r} is not used"
            continue
        value, filled = _MARKS.get(cell.lower()), True
        if value is None:
            return [], True, None, f"{cell[:60]!r} is neither TRUE nor FALSE"
        if value and not re.fullmatch(r"Act[0-9]+", column):
            return [], True, None, f"it is TRUE under {column[:60]!r}, which is no activity's id"
        if value and column not in true:
            true.append(column)
    return true, filled, repair, None
