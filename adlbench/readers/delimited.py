"""Plain CSV and its kin: sensor events, sensor intervals or labels under a header."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from adlbench.readers import columns, limits, tables
from adlbench.readers.part import LEFT_OUT, Context, Format, Part, flag
from adlbench.readers.source import Source
from adlbench.recording import Origin

SEPARATORS = ",;\t| "
_TITLE_LINES = 100
_LONGEST_HEADER = 5_000
_LINES_IN_A_FIELD = 20


class Header(NamedTuple):
    line: int
    separator: str
    names: list[str]
    roles: columns.Roles


def _field(separator: str) -> str:
    """A pattern for one field and the separator after it. A quote that never closes is plain text."""
    mark = rf"\x{ord(separator):02x}"
    return rf' *"(?:[^"]|"")*" *{mark}|[^{mark}]*{mark}'


def find_header(source: Source) -> Header | None:
    for line, text in enumerate(source.head_lines[:_TITLE_LINES], 1):
        for separator in SEPARATORS:
            if separator not in text or len(text) > _LONGEST_HEADER:
                continue
            names = [field[:-1].strip(' "') for field in re.findall(_field(separator), text + separator)]
            roles = columns.find_roles(names)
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


def _read(source: Source, context: Context) -> Iterator[Part]:
    header = find_header(source)
    assert header is not None
    part = Part(source.name, Origin("csv"))
    line, text = pl.col("line"), pl.col("text")
    lines = source.lines().filter(text.str.contains(r'[^\s,;|"=:+-]'))
    part.note_rows(lines.filter(line < header.line), LEFT_OUT, pl.lit("a line above the header"))
    limits.CELLS.check(lines.height * len(header.names), source.name)
    cells = split(lines.filter(line > header.line), header.separator, len(header.names))
    del lines
    again = pl.all_horizontal(pl.col(str(i)) == header.names[i] for i in header.roles.values()).fill_null(
        False
    )
    if (repeated := cells.filter(again)).height:
        part.note_rows(repeated, LEFT_OUT, pl.lit("the header again"))
        cells = cells.filter(~again)
    # A separator inside an unquoted name or number has moved the fields, so none can be trusted.
    cells = flag(cells, pl.col("surplus").str.contains(r"\w"), "it has more fields than the header")
    for i, name in enumerate(header.names):
        if i not in header.roles.values() and (cells[str(i)] != "").any():
            part.note(LEFT_OUT, f"column {i + 1} ({name[:60]!r}) is not used", header.line)
    table = cells.select("line", "problem", **{role: str(i) for role, i in header.roles.items()})
    if table.is_empty():
        part.note(LEFT_OUT, "there are no rows under the header", header.line)
    yield tables.fill(part, table, context)


CSV = Format(lambda source: find_header(source) is not None, _read)
