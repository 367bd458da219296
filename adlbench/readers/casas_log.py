"""One CASAS file as events and messages.

A line is a time and then a message, such as `M012 ON Cook begin`. Millions of events share few messages, so
each distinct message is taken apart once.
"""

import io
import re
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from adlbench.arrays import Flags, Ints
from adlbench.clock import DAY
from adlbench.readers.casas_values import VALUE
from adlbench.readers.delimited import find_header
from adlbench.readers.part import LEFT_OUT, Context, Part, flag
from adlbench.readers.source import Source
from adlbench.readers.times import parse_times

_SPACE = r"[ \t\xa0]"
_DATE = r"[0-9]{1,4}[-/.]\w{1,9}[-/.][0-9]{1,4}"
_CLOCK = r"[0-9]{1,2}:[0-9]{1,2}:[0-9]{1,2}(?:[.,][0-9]+)?(?: ?[AaPp][Mm]\b)?"
_SEPARATORS = " ,;|"  # a space stands for any run of spaces and tabs
_NOISE = r'"|\x00|\x1b\[[0-9;]*m'  # quotes, a logger's padding and a terminal's colours
_STAMP = 26  # characters in a date and a time with microseconds
_SAMPLE_LINES = 200
_DOUBLED_TIMES = 3  # in a row


class Layout(NamedTuple):
    separator: str
    paired: bool  # each sensor has two names, and each event a label


@dataclass(eq=False)
class Log:
    part: Part
    layout: Layout
    events: pl.DataFrame  # `line`, `time` and `message`, in order of time
    messages: pl.DataFrame  # `sensor`, `value` and `label` as text, a `line` and a `count`; row = `message`
    unread: pl.DataFrame  # `line` and `problem`


def _gap(separator: str) -> str:
    return f"{_SPACE}+" if separator == " " else f"{_SPACE}*[{separator}]{_SPACE}*"


def layout(source: Source) -> Layout | None:
    """How the file's lines are laid out, if most of the first ones are CASAS events under no header."""
    lines = [line[:300].replace('"', "").strip() for line in source.head_lines[: 5 * _SAMPLE_LINES]]
    lines = [line for line in lines if re.search(r"\w", line)][:_SAMPLE_LINES]
    for separator in _SEPARATORS:
        gap, name = _gap(separator), r"[^\W\d]\S*" if separator == " " else rf"[^\W\d][^{separator}]*?"
        stamp = f"{_DATE}{gap}{_CLOCK}{gap}"
        shapes = [re.compile(rf"{stamp}(?:{name}{gap}){{{n}}}(?:{VALUE})(?:{gap}|$)") for n in (1, 2)]
        single, paired = (sum(shape.match(line) is not None for line in lines) for shape in shapes)
        if 2 * max(single, paired) <= len(lines):
            continue
        first = next(i for i, line in enumerate(lines) if re.match(stamp, line))
        above, fields = lines[first - 1], sum(map(bool, re.split(gap, lines[first])))
        # Date and time may share one name in a header with tabs.
        names = sum(map(bool, re.split(gap, above)))
        named = names in (fields, fields - ("\t" in above))
        if first and ((named and not re.search(r"\d:\d", above)) or find_header(source)):
            return None
        return Layout(separator, paired=2 * single <= len(lines))
    return None


def read_log(source: Source, part: Part, context: Context) -> Log:
    found = layout(source)
    assert found is not None
    coded = pl.Categorical(pl.Categories.random())
    message = pl.col("message").cast(coded)
    tables, odd = [], [pl.DataFrame(schema={"line": pl.UInt32, "text": pl.String})]
    for block in source.blocks():
        usual, time, ends = _usual_stamps(block.data, found.separator)
        if not usual.all():
            odd.append(block.lines().filter(~usual))
        if usual.any():
            lines = np.flatnonzero(usual).astype(np.uint32) + np.uint32(block.first_line)
            said = _messages(block.data, ends[usual], coded).filter(usual)
            tables.append(pl.DataFrame({"line": lines, "time": time[usual], "message": said}))
    others = _odd_lines(pl.concat(odd), found.separator, part.file, context)
    tables.append(others.filter(pl.col("problem").is_null()).select("line", "time", message))
    events = pl.concat(tables, rechunk=True)
    del tables
    codes = events["message"].to_physical().to_numpy()  # they count from 0, and all are used
    example = np.zeros(int(codes.max()) + 1 if len(codes) else 0, np.uint32)
    example[codes] = np.arange(len(codes), dtype=np.uint32)
    texts, line = events["message"].gather(example).cast(pl.String), events["line"].gather(example)
    events = events.with_columns(pl.col("message").to_physical())
    if not events["time"].is_sorted():
        events = events[np.argsort(events["time"].to_numpy(), kind="stable")]
    events = _drop_doubles(events, part)
    count = np.zeros(len(texts), np.int64)
    np.add.at(count, events["message"].to_numpy(), 1)  # `bincount` would copy the codes to 64 bits
    messages = _fields(texts, found).with_columns(line=line, count=count)
    return Log(part, found, events, messages, others.drop_nulls("problem").select("line", "problem"))


def _usual_stamps(data: bytes, separator: str) -> tuple[Flags, Ints, Ints]:
    """For each line: whether it opens like `2011-06-15 00:06:32.8344`, that time, and where it ends.

    Arithmetic on bytes at fixed places is several times faster than any parser of times.
    """
    text = np.frombuffer(data + bytes(_STAMP + 3), np.uint8)
    starts = np.append(0, np.flatnonzero(text == ord("\n"))[:-1] + 1)
    stamps = sliding_window_view(text, _STAMP).view(f"V{_STAMP}")[starts]  # each is copied in one piece
    chars = np.ascontiguousarray(stamps.view(np.uint8).T)  # (places, lines)
    digits = chars - np.uint8(ord("0"))
    is_digit = digits < 10

    def number(*places: int) -> NDArray[np.int32]:
        return reduce(lambda left, at: left * 10 + digits[at], places[1:], digits[places[0]].astype(np.int32))

    def separates(char: NDArray[np.uint8]) -> Flags:
        return np.asarray((char == ord(separator)) | (char == ord("\t" if separator == " " else separator)))

    is_digit[19] = chars[19] == ord(".")
    for place in range(20, _STAMP):
        is_digit[place] &= is_digit[place - 1]
        digits[place] *= is_digit[place]
    length = 19 + is_digit[19:].sum(axis=0, dtype=np.uint8).astype(np.int64)
    date, hour, minute, second = (
        number(0, 1, 2, 3, 5, 6, 8, 9),
        number(11, 12),
        number(14, 15),
        number(17, 18),
    )
    usual = is_digit[[0, 1, 2, 3, 5, 6, 8, 9, 11, 12, 14, 15, 17, 18]].all(axis=0)
    usual &= (chars[[4, 7]] == ord("-")).all(axis=0) & (chars[[13, 16]] == ord(":")).all(axis=0)
    usual &= (hour < 24) & (minute < 60) & (second < 60) & separates(chars[10])
    after = starts + length
    following = text[after + 1]
    usual &= separates(text[after]) & (following != ord("\n"))
    usual &= (text[after + 2] | 32 != ord("m")) | (following < ord("A"))  # no AM or PM
    heads = np.flatnonzero(np.append(True, date[1:] != date[:-1]))
    counts = np.diff(heads, append=len(date))
    valid, days = _days(date[heads])
    usual &= valid.repeat(counts)
    clock = ((hour * 60 + minute) * 60 + second) * 1000 + (number(20, 21, 22, 23) + 5) // 10
    return usual, (days * DAY).repeat(counts) + clock, after


def _days(dates: NDArray[np.int32]) -> tuple[Flags, Ints]:
    """For dates such as 20110615: whether each exists, and its days since 1970."""
    year, month, day = dates // 10_000, dates // 100 % 100, dates % 100
    months = np.datetime64("0000-01") + (12 * year + month - 1).astype("timedelta64[M]")
    days = months + (day - 1).astype("timedelta64[D]")
    return (month >= 1) & (month <= 12) & (days.astype(months.dtype) == months), days.astype(np.int64)


def _messages(data: bytes, ends: Ints, coded: pl.Categorical) -> pl.Series:
    """What follows the time on each line. With a mark there, the CSV parser need not copy the rest."""
    marked = io.BytesIO(b"stamp\x1fmessage\n" + data.replace(b"\x1f", b" "))
    np.frombuffer(marked.getbuffer(), np.uint8)[-len(data) :][ends] = 0x1F
    schema = {"stamp": pl.String(), "message": coded}
    return pl.read_csv(marked, separator="\x1f", quote_char=None, schema=schema, columns=[1]).to_series()


def _odd_lines(lines: pl.DataFrame, separator: str, file: str, context: Context) -> pl.DataFrame:
    text, gap = pl.col("text").str.replace_all('"', ""), _gap(separator)
    shape = rf"^\s*(?<date>{_DATE})(?:{gap}|[ T])(?<clock>{_CLOCK})(?<message>{gap}.*)$"
    rows = lines.filter(text.str.contains(r"\w")).with_columns(fields=text.str.extract_groups(shape))
    rows = rows.unnest("fields").with_columns(time=pl.col("date") + " " + pl.col("clock"))
    rows = flag(rows, pl.col("time").is_null(), "{} does not start with a date and a time", pl.col("text"))
    return parse_times(rows, ["time"], file, context).table if rows.height else rows.cast({"time": pl.Int64})


def _fields(texts: pl.Series, found: Layout) -> pl.DataFrame:
    text = pl.col("text").str.replace_all(_NOISE, "").str.replace_all(_gap(found.separator), "\t")
    text = text.str.strip_prefix("\t").str.strip_chars_end()
    names = ["sensor", "second", "value", "label"] if found.paired else ["sensor", "value", "label"]
    fields = text.str.splitn("\t", len(names)).struct.rename_fields(names).struct.unnest()
    table = texts.to_frame("text").select(fields)
    table = table.with_columns(
        pl.col("label").str.replace_all(r"\s+", " ").str.strip_chars().replace("", None)
    )
    # A spreadsheet may have written residents and tasks as 2.0.
    label = pl.col("label")
    table = table.with_columns(
        pl.when(label.str.contains(r"^[0-9. ]+$")).then(label.str.replace_all(r"\.0+\b", "")).otherwise(label)
    )
    if not found.paired:
        return table
    sensor, second = pl.col("sensor"), pl.col("second")
    name = pl.when(sensor == second).then(sensor).otherwise(sensor + "/" + second)
    return table.with_columns(name).drop("second")


def _drop_doubles(events: pl.DataFrame, part: Part) -> pl.DataFrame:
    """Leave out a stretch that was logged twice. A sensor that only repeats itself is believed."""
    time, row, copies = events["time"].to_numpy(), pl.col("row"), pl.col("copies")
    tied = np.zeros(len(time) + 1, bool)
    tied[1:-1] = time[1:] == time[:-1]
    rows = np.flatnonzero(tied[1:] | tied[:-1])
    event = ("time", "message")
    twice = (
        events[rows].with_columns(row=rows, copies=pl.len().over(event)).filter(copies.min().over("time") > 1)
    )
    twice = twice.with_columns(stretch=(row.diff() > 1).fill_null(False).cum_sum())
    twice = twice.filter(pl.col("time").n_unique().over("stretch") >= _DOUBLED_TIMES).sort("line")
    earlier = row.cum_count().over(event) - 1
    extra = twice.with_columns(first=pl.col("line").min().over(event)).filter(
        earlier * copies.min().over("stretch") >= copies
    )
    if extra.is_empty():
        return events
    part.note_rows(extra, LEFT_OUT, pl.format("it is logged twice, first on line {}", "first"))
    kept = np.ones(len(time), bool)
    kept[extra["row"].to_numpy()] = False
    return events.filter(kept)
