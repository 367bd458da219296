"""Munguia Tapia's MIT homes: a block of five lines for each label and the sensor events around it."""

import re
from collections.abc import Iterator

import polars as pl

from adlbench.clock import DAY
from adlbench.readers import delimited, siblings, tables
from adlbench.readers.part import LEFT_OUT, Context, Format, Part, flag
from adlbench.readers.source import Source
from adlbench.readers.times import MONTH_FIRST
from adlbench.recording import Origin

ORIGIN = Origin(
    "mit",
    citation="E. Munguia Tapia. Activity Recognition in the Home Setting Using Simple and Ubiquitous "
    "Sensors. S.M. thesis, Massachusetts Institute of Technology, 2003.",
    terms="No terms are stated. The author asks to be cited.",
)
_FIELD = re.compile(r' *"((?:[^"]|"")*)" *[,;\t|]|([^,;\t|]*)[,;\t|]')
_DATE = re.compile(r"\d{1,4}([-/. ])\w{1,9}\1\d{1,4}")
_CLOCK = re.compile(r"(?i)\d\d?:\d\d?(:\d\d?(\.\d+)?)?( ?[ap]m)?")
_ID = re.compile(r"[0-9]{1,6}")
_LABELS = {"line": pl.Int64} | dict.fromkeys(["activity", "date", "start", "end"], pl.String)
_EVENTS = {"line": pl.Int64, "block": pl.Int64} | dict.fromkeys(
    ["sensor", "name", "date", "start", "end", "problem"], pl.String
)

Row = tuple[int, list[str]]  # a line's number and fields


def _fields(text: str) -> list[str]:
    """A spreadsheet pads every line to the longest."""
    fields = [(quoted or bare).strip() for quoted, bare in _FIELD.findall(text + ",")]
    while len(fields) > 1 and not fields[-1]:
        fields.pop()
    return fields


def _head(source: Source) -> list[list[str]]:
    """Only a line's first fields tell what it is."""
    return [_fields(text[:300]) for text in source.head_lines[:30] if re.search(r"\w", text)]


def _is_label(fields: list[str]) -> bool:
    return len(fields) > 1 and _DATE.fullmatch(fields[1]) is not None


def _has_blocks(source: Source) -> bool:
    head = _head(source)
    return any(
        _is_label(label) and _ID.fullmatch(ids[0]) and _CLOCK.fullmatch(on[0]) and not _is_label(on)
        for label, ids, on in zip(head, head[1:], head[3:], strict=False)
    )


def _is_sensor(fields: list[str]) -> bool:
    return len(fields) == 3 and bool(_ID.fullmatch(fields[0])) and all(f[:1].isalpha() for f in fields[1:])


def _lists_sensors(source: Source) -> bool:
    head = _head(source)
    return 2 * sum(map(_is_sensor, head)) > len(head) and delimited.find_header(source) is None


def _lists_activities(source: Source) -> bool:
    header = ["heading", "category", "subcategory", "code"]
    return any([field.lower() for field in fields] == header for fields in _head(source))


def _rows(source: Source) -> list[Row]:
    lines = source.lines().filter(pl.col("text").str.contains(r"\w"))
    return [(line, _fields(text)) for line, text in lines.rows()]


def _blocks(source: Source, part: Part) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Labels and events as text. A label begins a block, so a lost line spoils no other block."""
    blocks: list[list[Row]] = [[]]
    for row in _rows(source):
        if _is_label(row[1]):
            blocks.append([])
        blocks[-1].append(row)
    labels = []
    events: list[tuple[int | str | None, ...]] = []
    for (line, label), *body in blocks[1:]:
        activity, date, start, end = [*label, "", ""][:4]
        labels.append((line, activity, date, start, end))
        if len(body) < 4 or not len(body[0][1]) == len(body[2][1]) == len(body[3][1]):
            problem = "its block does not have ids, names, on times and off times of equal number"
            events += [(at, line, *[None] * 5, problem) for at, _ in body[:4]]
            continue
        ids, names, ons, offs = (fields for _, fields in body[:4])
        names = names if len(names) == len(ids) else [""] * len(ids)
        for key, name, on, off in zip(ids, names, ons, offs, strict=True):
            events.append((body[2][0], line, key, name, date, on, off, None))
    loose = [line for line, _ in blocks[0]] + [line for block in blocks[1:] for line, _ in block[5:]]
    part.note_rows(
        pl.DataFrame({"line": loose}, {"line": pl.Int64}), LEFT_OUT, pl.lit("it belongs to no label's block")
    )
    return pl.DataFrame(labels, _LABELS, orient="row"), pl.DataFrame(events, _EVENTS, orient="row")


def _nearest_day(events: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    """An event has its label's date, though midnight may lie between them."""
    middles = labels.select(block="line", middle=(pl.col("start") + pl.max_horizontal("start", "end")) // 2)
    days = ((pl.col("middle") - pl.col("time") + DAY // 2) // DAY).fill_null(0)
    moved = pl.when(days != 0).then(pl.lit("midnight lies between the event and its label's start"))
    events = events.join(middles, on="block", how="left", maintain_order="left")
    return events.with_columns(pl.col("time", "end") + days * DAY, repair=pl.coalesce(moved, "repair"))


def _read_blocks(source: Source, context: Context) -> Part:
    part, context = Part(source.name, ORIGIN), siblings.with_date_order(context, MONTH_FIRST)
    labels, events = _blocks(source, part)
    sensor = pl.col("sensor")
    events = flag(events, ~sensor.str.contains(f"^{_ID.pattern}$"), "{} is not a sensor's id", sensor)
    tables.fill(part, labels, context)
    tables.fill(part, events, context)
    events = _nearest_day(part.readings, part.labels)

    first = pl.col("line").first().over("sensor", "time", "end", "problem")
    again = pl.col("problem").is_null() & ~pl.struct("sensor", "time", "end", "problem").is_first_distinct()
    repeats = events.with_columns(first=first).filter(again)
    part.note_rows(
        repeats, LEFT_OUT, pl.format("this event of sensor {} is also on line {}", sensor, "first")
    )
    part.readings = events.filter(~again).drop("block", "middle", "name")

    named = events.filter(pl.col("problem").is_null(), pl.col("name") != "")
    names = dict(named.group_by("sensor").agg(pl.col("name").mode().min()).rows())
    for listing in siblings.beside(source, context, _lists_sensors):
        for key, room, thing in (fields for _, fields in _rows(listing) if _is_sensor(fields)):
            # Another object under the same id means that the list is of another home.
            if names.get(key, thing).casefold() == thing.casefold():
                names[key] = f"{room}: {thing}"
    part.sensor_names = names
    part.sensor_traits = {key: {"kind": "contact"} for key in events["sensor"].drop_nulls().unique()}
    return part


def _read(source: Source, context: Context) -> Iterator[Part]:
    if _has_blocks(source):
        yield _read_blocks(source, context)
        return
    part = Part(source.name, ORIGIN)
    if _lists_activities(source):
        part.note(LEFT_OUT, "a list of possible activities; the labels name their own")
    elif siblings.beside(source, context, _has_blocks):
        for line, fields in _rows(source):
            if not _is_sensor(fields):
                part.note(LEFT_OUT, "it is not a sensor's id, room and object", line)
    else:
        yield from siblings.alone(source, context)
        return
    yield part


FORMAT = Format(
    lambda source: _has_blocks(source) or _lists_sensors(source) or _lists_activities(source), _read
)
