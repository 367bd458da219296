"""The UCAmI Cup: a file for each period and kind of sensor, activity files, and files of slots."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import polars as pl

from adlbench.clock import SECOND
from adlbench.errors import InputError
from adlbench.readers import limits, ucami_periods
from adlbench.readers.delimited import split
from adlbench.readers.part import LEFT_OUT, REPAIRED, Context, Format, Part, flag
from adlbench.readers.source import Source
from adlbench.readers.times import parse_times
from adlbench.readers.ucami_names import ACTIVITIES, ORIGIN, SENSORS, activity_id, period_name
from adlbench.readers.ucami_slots import SEPARATORS, SLOT, TITLE_LINES, read_slots, slot_separator
from adlbench.readers.values import parse_values

HOME = ("UCAmI",)  # its folders are days and periods, not homes
FLOOR_FIELDS = 8

# The watch hears a beacon in range about every 5 s. A floor module reports only while its capacitance moves.
BEACON = {"kind": "beacon", "numeric": True, "threshold": -97.0, "lasts": 10 * SECOND}
FLOOR = {"kind": "floor", "numeric": True, "threshold": 20.0, "lasts": 2 * SECOND}
ACCELERATION = {"kind": "acceleration", "numeric": True, "threshold": 12.0, "lasts": SECOND}  # over gravity

_SYNONYMS = {"timestamp": "time", "date": "time", "datebegin": "start", "dateend": "end"}
_LONGEST_HEADER = 500
_GROUND_TRUTH = re.compile(r"(?i)ground[ _-]?truth")


class Kind(NamedTuple):
    columns: tuple[str, ...]
    fill: Callable[[Part, pl.DataFrame, Context], None]


class Header(NamedTuple):
    line: int
    separator: str
    names: list[str]
    kind: Kind


def _describe(part: Part, names: dict[str, str], traits: dict[str, Any]) -> None:
    part.sensor_names = names
    part.sensor_traits = dict.fromkeys(names, traits | {"resets": True})


def _ids(table: pl.DataFrame, column: str, file: str) -> list[str]:
    ids = table[column].drop_nulls().unique()
    limits.SENSORS.check(len(ids), file)
    return ids.to_list()


def _sensors(part: Part, table: pl.DataFrame, context: Context) -> None:
    table = table.select("line", "problem", "time", sensor=pl.col("object").str.to_uppercase(), value="state")
    part.readings = parse_values(table, part.file, context)
    known = {key: SENSORS.get(key, (key, "")) for key in _ids(table, "sensor", part.file)}
    part.sensor_names = {key: name for key, (name, _) in known.items()}
    part.sensor_traits = {key: {"kind": kind, "resets": True} for key, (_, kind) in known.items()}


def _proximity(part: Part, table: pl.DataFrame, context: Context) -> None:
    thing = pl.col("object").replace("", None).str.to_uppercase().str.replace_all(r"\s+", "-")
    table = table.select("line", "problem", "time", sensor="B-" + thing, value="rssi")
    part.readings = parse_values(table, part.file, context, {})
    ids = _ids(table, "sensor", part.file)
    _describe(part, {key: f"{key[2:].replace('-', ' ').capitalize()} beacon" for key in ids}, BEACON)


def _floor(part: Part, table: pl.DataFrame, context: Context) -> None:
    device, capacitance = pl.col("device"), pl.col("capacitance")
    # The column is a hexadecimal digit, and a spreadsheet may take `01,09` for the number 1.09.
    module = device.str.to_uppercase().str.extract(r"^0?([0-9][,.] ?0[0-9A-F])$").str.replace(r"[,.] ?", "-")
    fields = capacitance.str.split(",").list.eval(
        pl.element().str.strip_chars().cast(pl.Float64, strict=False)
    )
    table = table.with_columns(sensor="F-0" + module, fields=fields)
    fields = pl.col("fields")
    table = flag(table, pl.col("sensor").is_null(), "{} is not a floor module such as 01,09", device)
    whole = (fields.list.len() == FLOOR_FIELDS) & (fields.list.drop_nulls().list.len() == FLOOR_FIELDS)
    table = flag(table, ~whole, f"{{}} is not {FLOOR_FIELDS} numbers", capacitance)
    part.readings = table.select("line", "problem", "time", "sensor", value=fields.list.max())
    part.note(REPAIRED, f"a floor module's value is the highest of its {FLOOR_FIELDS} fields")
    ids = _ids(table, "sensor", part.file)
    _describe(part, {key: f"Floor {key[2:].replace('-', ',')}" for key in ids}, FLOOR)


def _acceleration(part: Part, table: pl.DataFrame, context: Context) -> None:
    names = {f"A-{axis}": f"Acceleration {axis}" for axis in "XYZ"}
    axes = (
        table.select("line", "problem", "time", sensor=pl.lit(key), value=key[2].lower()) for key in names
    )
    part.readings = parse_values(pl.concat(axes), part.file, context, {})
    _describe(part, names, ACCELERATION)


def _activities(part: Part, table: pl.DataFrame, context: Context) -> None:
    ids = {text: activity_id(text) for text in _ids(table, "activity", part.file)}
    resident = pl.col("habitant").str.to_titlecase().replace("", None)
    activity = pl.col("activity").replace(ids)
    part.labels = table.select("line", "problem", "start", "end", activity, resident=resident)


_ACCELERATION = Kind(("time", "x", "y", "z"), _acceleration)
_KINDS = (
    Kind(("time", "object", "state", "habitant"), _sensors),
    Kind(("time", "id", "object", "rssi"), _proximity),
    Kind(("time", "device", "capacitance"), _floor),
    Kind(("start", "end", "activity", "habitant"), _activities),
    _ACCELERATION,
)


def _column(name: str) -> str:
    word = re.sub(r'[\s"_]', "", name).lower()
    return _SYNONYMS.get(word, word)


def _find_header(source: Source) -> Header | None:
    for line, text in enumerate(source.head_lines[:TITLE_LINES], 1):
        for separator in SEPARATORS:
            if separator not in text or len(text) > _LONGEST_HEADER:
                continue
            names = [_column(name) for name in text.split(separator)]
            kind = next((kind for kind in _KINDS if set(kind.columns) <= set(names)), None)
            # Anyone's accelerometer has these columns, so it takes the cup's own spelling or file name.
            if kind is _ACCELERATION and not (text == "TIMESTAMP;X;Y;Z" or period_name(source.name)):
                return None
            if kind:
                return Header(line, separator, names, kind)
    return None


def _cells(part: Part, source: Source, header: Header) -> pl.DataFrame:
    line, lines = pl.col("line"), source.lines()
    lines = lines.filter(line != header.line)
    limits.CELLS.check(lines.height * len(header.names), source.name)
    excuse = (
        pl.when(~pl.col("text").str.contains(r"\w"))
        .then(pl.lit("an empty row"))
        .when(line < header.line)
        .then(pl.lit("a line above the header"))
        .when(pl.col("text") == source.head_lines[header.line - 1])
        .then(pl.lit("the header again"))
    )
    lines = lines.with_columns(excuse=excuse)
    part.note_rows(lines.drop_nulls("excuse"), LEFT_OUT, pl.col("excuse"))
    cells = split(
        lines.filter(pl.col("excuse").is_null()).drop("excuse"), header.separator, len(header.names)
    )
    cells = flag(cells, pl.col("surplus").str.contains(r"\w"), "it has more fields than the header")
    used = {name: header.names.index(name) for name in header.kind.columns}
    for i in range(len(header.names)):
        if i not in used.values() and (cells[str(i)] != "").any():
            part.note(LEFT_OUT, f"column {i + 1} is not used", header.line)
    return cells.select("line", "problem", **{name: str(i) for name, i in used.items()})


def _on_wall_clock(table: pl.DataFrame) -> pl.DataFrame:
    if "utc" not in table.columns:
        return table
    return flag(table, pl.col("utc"), "the cup's times are the lab's clock, with no zone").drop("utc")


def _without_strays(table: pl.DataFrame, column: str, middle: pl.Expr) -> pl.DataFrame:
    far = (pl.col(column) - middle).abs() > ucami_periods.FARTHEST
    return flag(table, far, "it lies far from the rest of its period; is the date mistyped?")


def _read_table(part: Part, source: Source, header: Header, context: Context) -> None:
    table = _cells(part, source, header)
    if table.is_empty():
        part.note(LEFT_OUT, "there are no rows under the header", header.line)
        return
    times: list[str] = [name for name in ("time", "start", "end") if name in table.columns]
    # With dashes, they take the quick way through parse_times.
    dashed = pl.col(times).str.replace_all("/", "-", literal=True)
    if table[times[0]].head(100).str.contains(r"^[0-9]{4}/").any():
        table = table.with_columns(dashed)
    table = _on_wall_clock(parse_times(table, times, part.file, context).table)
    for column in times if period_name(source.name) else ():
        table = _without_strays(table, column, pl.col(times[0]).quantile(0.5))
    header.kind.fill(part, table, context)


def _read_slots(part: Part, source: Source, context: Context) -> None:
    table = _on_wall_clock(read_slots(source, context))
    time, problem = pl.col("time"), pl.col("problem")
    table = _without_strays(table, "time", time.quantile(0.5).over("block"))
    table = flag(table, time % SLOT != 0, "a slot starts on a whole or half minute")
    bad = table.filter(problem.is_not_null())
    if 2 * bad.height > table.height:
        line, cause = bad.select("line", "problem").row(0)
        raise InputError(
            f"{bad.height:,} of its {table.height:,} rows cannot be read ({cause})", part.file, line
        )
    part.note_rows(bad, LEFT_OUT, problem)
    part.slots = table.filter(problem.is_null())
    part.note_rows(part.slots.drop_nulls("repair"), REPAIRED, pl.col("repair"))


def _read(source: Source, context: Context) -> Iterator[Part]:
    part = Part(source.name, ORIGIN, activity_names=ACTIVITIES, place=HOME, settle=ucami_periods.settle)
    part.withheld = bool(_GROUND_TRUTH.search(source.path.name))
    if header := _find_header(source):
        if part.withheld and header.kind.fill is _activities:
            raise InputError(
                "the test days' truth must be in the layout of results.csv; as an activity file it would be "
                "trained on, so if that is meant, rename it",
                source.name,
            )
        _read_table(part, source, header, context)
    else:
        _read_slots(part, source, context)
    yield part


FORMAT = Format(lambda source: bool(_find_header(source) or slot_separator(source)), _read)
