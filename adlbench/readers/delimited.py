"""Plain CSV and its kin: a table of text with a separator between its fields."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from adlbench.readers import clutter, columns, grids, limits
from adlbench.readers.mapping import HEAD_ROWS, Row
from adlbench.readers.part import Context, Format, Part
from adlbench.readers.source import Source
from adlbench.recording import Origin

SEPARATORS = ",;\t| "
_TITLE_LINES = 100
_LONGEST_HEADER = 5_000
_LINES_IN_A_FIELD = 20
_CONTENT = r'[^\s\x1a,;|"=:+-]'


class Header(NamedTuple):
    line: int
    separator: str
    names: list[str]
    roles: columns.Roles


def _field(separator: str) -> str:
    """A pattern for one field and the separator after it. A quote that never closes is plain text."""
    mark = rf"\x{ord(separator):02x}"
    return rf' *"(?:[^"]|"")*" *{mark}|[^{mark}]*{mark}'


def _fields(text: str, separator: str) -> list[str]:
    return [field[:-1].strip().strip(' "') for field in re.findall(_field(separator), text + separator)]


def find_header(
    source: Source, find_roles: Callable[[list[str]], columns.Roles | None] = columns.find_roles
) -> Header | None:
    for line, text in enumerate(source.head_lines[:_TITLE_LINES], 1):
        for separator in SEPARATORS:
            if separator not in text or len(text) > _LONGEST_HEADER:
                continue
            names = _fields(text, separator)
            roles = find_roles(names)
            # A title may have the words of a header among others.
            if roles and (separator != " " or len(roles) == len(names)):
                return Header(line, separator, names, roles)
    return None


def _join_broken_fields(lines: pl.DataFrame, separator: str) -> pl.DataFrame:
    """Make one line of a row in which a quoted field holds line breaks."""
    text, mark = pl.col("text"), rf"\x{ord(separator):02x}"
    # Two stray quotes must not swallow the rows between them, and rows have times.
    timed = text.str.contains(r'^[^"]*(\d:\d\d|\d{9})').cum_sum().cast(pl.Int64)
    odd = (
        lines.with_row_index()
        .with_columns(timed=timed)
        .filter(text.str.count_matches('"', literal=True) % 2 == 1)
    )
    opens = text.str.contains(rf'(^|{mark})"([^"]|"")*$')
    closes = text.str.contains(rf'^([^"]|"")*"($|{mark})') & ~opens
    pairs = odd.with_columns(last=pl.col("index").shift(-1)).filter(
        opens,
        closes.shift(-1),
        pl.col("timed").diff(-1) == 0,
        pl.col("last") - pl.col("index") < _LINES_IN_A_FIELD,
    )
    if pairs.is_empty():
        return lines
    tails = pairs.select(pl.int_ranges(pl.col("index") + 1, pl.col("last") + 1)).to_series()
    row = (~pl.int_range(pl.len()).is_in(np.concatenate(tails.to_list()).tolist())).cum_sum()
    joined = lines.group_by(row=row, maintain_order=True).agg(pl.col("line").first(), text.str.join(" "))
    return joined.drop("row")


def split(lines: pl.DataFrame, separator: str, width: int) -> pl.DataFrame:
    """`line`, trimmed text columns named "0", "1" and so on, and the `surplus` beyond `width` fields."""
    text, names = pl.col("text"), [*map(str, range(width)), "surplus"]
    if not lines["text"].str.contains('"', literal=True).any():
        fields = text.str.splitn(separator, width + 1).struct.rename_fields(names)
        cells = lines.lazy().select("line", fields).unnest("text")
        return cells.with_columns(pl.col(names).str.strip_chars()).collect(engine="streaming")
    found = (text + separator).str.extract_all(_field(separator))
    cells = _join_broken_fields(lines, separator).lazy().select("line", found)
    cells = cells.select(
        "line",
        *(
            text.list.get(i, null_on_oob=True).str.head(-1).str.strip_chars().alias(str(i))
            for i in range(width)
        ),
        surplus=text.list.slice(width).list.join(""),
    )
    bare = pl.col(names[:-1]).str.replace(r'^"(.*)"$', "$1").str.replace_all('""', '"', literal=True)
    return cells.with_columns(bare.str.strip_chars()).collect(engine="streaming")


def _likely_separator(source: Source) -> str | None:
    """Commas and spaces come last, since they also stand inside numbers and times."""
    lines = [text for text in source.head_lines[:HEAD_ROWS] if re.search(_CONTENT, text)]
    bare = [re.sub(r'"[^"]*"', "", text) for text in lines]
    return next((mark for mark in "\t;|, " if 2 * sum(mark in text for text in bare) > len(bare)), None)


def _recognises(source: Source) -> bool:
    if find_header(source, columns.find_labelled_roles):
        return True
    return clutter.why_no_loss(source) is None and _likely_separator(source) is not None


def _read(source: Source, context: Context) -> Iterator[Part]:
    header = find_header(source, columns.find_labelled_roles)
    separator = header.separator if header else _likely_separator(source)
    assert separator is not None
    filled = [pair for pair in enumerate(source.head_lines, 1) if re.search(_CONTENT, pair[1])]
    head = [Row(line, _fields(text, separator)) for line, text in filled[:HEAD_ROWS]]

    def cells(width: int) -> pl.DataFrame:
        lines = source.lines(_CONTENT)
        limits.CELLS.check(lines.height * width, source.name)
        return split(lines, separator, width)

    yield grids.read_grid(
        Part(source.name, Origin("csv")), head, cells, context, header.line if header else 0
    )


CSV = Format(_recognises, _read)
