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

_TIME = r"time ?stamp|time|date"
_HEADER = re.compile(rf'(?i)[\s"]*(?:{_TIME})[ "]*([;,\t|])[ "]*act ?(?:[0-9]+|xx)\b')
_ROWS: dict[str, Any] = {
    "line": pl.Int64,
    "block": pl.Int64,
    "title": pl.String,
    "time": pl.String,
    "activities": pl.List(pl.String()),
    "filled": pl.Boolean,
    "problem": pl.String,
}


def slot_separator(source: Source) -> str | None:
    """None if the file is not in the slot layout."""
    headers = map(_HEADER.match, source.head_lines[:TITLE_LINES])
    return next((header[1] for header in headers if header), None)


def read_slots(source: Source, context: Context) -> pl.DataFrame:
    """A row for each line that is neither blank, a title nor a header.

    It has `line`, `block` (the line on which its block begins), the block's `title`, `time`, the ids of its
    true `activities` from left to right, whether any cell is `filled`, and a `problem` if it cannot be used.
    """
    separator = slot_separator(source)
    if separator is None:
        raise InputError("this is not in the cup's layout: no header like Timestamp;Act01;Act02", source.name)
    lines = source.lines().filter(pl.col("text").str.contains(r"\w"))
    width = lines.select(pl.col("text").str.count_matches(separator, literal=True).max()).item() + 1
    limits.ACTIVITIES.check(width - 1, source.name)
    CELLS.check(lines.height * width, source.name)
    rows, block, title, unused_title = [], 0, "", ""
    columns: list[str] = []
    for line, first, *cells in split(lines, separator, width).drop("surplus").fill_null("").iter_rows():
        if re.fullmatch(_TIME, first, re.IGNORECASE):
            block, title, columns = line, unused_title, [activity_id(cell) for cell in cells]
            unused_title = ""
        elif period_name(first):
            block, title, unused_title = line, first, first
        elif columns:
            rows.append((line, block, title, first, *_true_columns(columns, cells)))
        else:
            rows.append((line, block, title, None, [], False, "a line above the header"))
    table = parse_times(pl.DataFrame(rows, _ROWS, orient="row"), ["time"], source.name, context).table
    return flag(table, pl.col("time").is_null(), "the time is missing")


def _true_columns(columns: Sequence[str], cells: Sequence[str]) -> tuple[list[str], bool, str | None]:
    true = []
    for column, cell in zip(columns, cells, strict=True):
        value = {"": 0.0, "0": 0.0, "1": 1.0}.get(cell, STATES.get(cell.lower()))
        if value is None:
            return [], True, f"{cell[:60]!r} is neither TRUE nor FALSE"
        if value and not re.fullmatch(r"Act[0-9]+", column):
            return [], True, f"it is TRUE under {column[:60]!r}, which is no activity's id"
        if value and column not in true:
            true.append(column)
    return true, any(cells), None
