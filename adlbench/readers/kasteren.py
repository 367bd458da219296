"""Tim van Kasteren's houses: the 2008 text files, and the MATLAB files of 2008, 2010 and 2011."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from adlbench.clock import DAY
from adlbench.errors import InputError
from adlbench.readers import matlab
from adlbench.readers.part import LEFT_OUT, Context, Format, Part, flag
from adlbench.readers.source import Source
from adlbench.readers.times import parse_times
from adlbench.recording import Origin

_EPOCH_DAY = 719_529  # 1970-01-01 as MATLAB counts days


def _release(citation: str) -> Origin:
    return Origin(
        "kasteren", citation=citation, terms="MIT licence. Cite the paper when you publish results."
    )


UBICOMP_2008 = _release(
    "T. van Kasteren, A. Noulas, G. Englebienne and B. Kröse. "
    "Accurate Activity Recognition in a Home Setting. UbiComp 2008."
)
TRANSFER_2010 = _release(
    "T. van Kasteren, G. Englebienne and B. Kröse. "
    "Transferring Knowledge of Activity Recognition across Sensor Networks. Pervasive 2010."
)
BENCHMARK_2011 = _release(
    "T. van Kasteren, G. Englebienne and B. Kröse. "
    "Human Activity Recognition from Wireless Sensor Network Data: Benchmark and Software. 2011."
)

_HEADER = re.compile(r"(?i)\W*start[\s_]?time\W+end[\s_]?time\W+id(\W+val)?\W*")
_NAME = re.compile(r"\W*(\d{1,9})[\]:\s\"]+['‘](.*)['’]\W*")
_MOMENT = r"\S.*?\d:\d\d(?::\d\d(?:\.\d+)?)?(?:\s?[ap]m)?(?:z|\s?[+-]\d\d:?\d\d)?"
_GAP = r"[\s,;|\"]"
_ROW = (
    rf"(?i)^{_GAP}*(?<start>{_MOMENT}){_GAP}+(?<end>{_MOMENT})"
    rf"{_GAP}+(?<id>\d{{1,9}})(?:\.0+)?(?:{_GAP}+(?<value>\d+(?:\.\d+)?))?{_GAP}*$"
)
_FOOTER = r"(?i)^\W*length\W+(\d{1,9})\W*$"


def _header_line(source: Source) -> int | None:
    return next((i for i, text in enumerate(source.head_lines, 1) if _HEADER.fullmatch(text[:500])), None)


def _read_text(source: Source, context: Context) -> Iterator[Part]:
    header, text = _header_line(source) or 0, pl.col("text")
    preamble = (_NAME.fullmatch(line[:500]) for line in source.head_lines[:header])
    names = {str(int(match[1])): match[2] for match in preamble if match}
    lines = source.lines().filter(pl.col("line") > header, text.str.contains(r"\w"))
    footer = lines.filter(text.str.contains(_FOOTER)).select("line", text.str.extract(_FOOTER).cast(int))
    rows = lines.filter(~text.str.contains(_FOOTER)).with_columns(
        text.str.extract_groups(_ROW).struct.unnest()
    )
    rows = flag(rows, pl.col("id").is_null(), "{} is not a start, an end and an id", text)
    rows, offsets = parse_times(rows.drop("text"), ["start", "end"], source.name, context)
    rows = rows.with_columns(pl.col("id").cast(int).cast(str), pl.col("value").cast(float, strict=False))
    part = Part(source.name, UBICOMP_2008, offsets=offsets)
    if "val" in source.head_lines[header - 1].lower():
        part.readings, part.sensor_names = rows.rename({"id": "sensor", "start": "time"}), names
    else:
        part.labels, part.activity_names = rows.drop("value").rename({"id": "activity"}), names
    if footer.height and (stated := footer["text"].sum()) != rows.height:
        part.note(
            LEFT_OUT, f"the footer counts {stated} rows, but there are {rows.height}", footer["line"][-1]
        )
    yield part


def _read_matlab(source: Source, context: Context) -> Iterator[Part]:
    variables = matlab.load(source)
    folders = source.path.parent.parts
    houses = {name: _fields(value) for name, value in variables.items() if "ss" in _fields(value)}
    for name, house in houses.items():
        yield _house(Part(source.name, TRANSFER_2010, place=(*folders, source.path.stem, name)), house)
    if not houses:
        part = Part(source.name, UBICOMP_2008 if {"ss", "as"} & set(variables) else BENCHMARK_2011)
        # The nine files of the 2011 houses may arrive without their folders.
        if (named := re.search(r"House([A-Z])\b", source.path.stem)) and folders[-1:] != (
            f"house{named[1]}",
        ):
            part.place = (*folders, f"house{named[1]}")
        yield _house(part, variables)


def _fields(value: Any) -> dict[str, Any]:
    if isinstance(value, np.ndarray) and value.dtype.names and value.size == 1:
        return {name: value.flat[0][name] for name in value.dtype.names}
    return {}


def _house(part: Part, variables: Mapping[str, Any]) -> Part:
    found = False
    for name, value in variables.items():
        if name in ("ss", "sensorStructure"):
            part.readings = _intervals(part, name, value, ["time", "end", "sensor", "value"])
        elif name in ("as", "activityStructure"):
            part.labels = _intervals(part, name, value, ["start", "end", "activity"])
        elif name == "sensor_labels":
            pairs = _cells(part, name, value, 2)[:, :2]
            part.sensor_names = {_text(key).removesuffix(".0"): _text(text) for key, text in pairs}
        elif name == "activity_labels":
            texts = _cells(part, name, value, 1).flat
            part.activity_names = {str(key): _text(text) for key, text in enumerate(texts, 1)}
        else:
            continue
        found = True
    if not found:
        raise InputError("this MATLAB file has none of the variables of Kasteren's data sets", part.file)
    return part


def _cells(part: Part, name: str, value: Any, columns: int) -> np.ndarray:
    if (
        not isinstance(value, np.ndarray)
        or value.dtype != object
        or value.ndim != 2
        or value.shape[1] < columns
    ):
        raise InputError(f"{name} is not a cell array of names", part.file)
    return value


def _text(cell: Any) -> str:
    return str(cell.flat[0]) if isinstance(cell, np.ndarray) and cell.size else ""


def _intervals(part: Part, name: str, value: Any, columns: list[str]) -> pl.DataFrame:
    matrix = np.asarray(_fields(value).get("d"))
    if matrix.size == 0:
        return pl.DataFrame()
    if matrix.dtype.kind not in "fiu" or matrix.ndim != 2 or matrix.shape[1] != len(columns):
        raise InputError(f"{name}.d is not a matrix with the columns {', '.join(columns)}", part.file)
    table = pl.DataFrame(np.array(matrix, float), columns, orient="row").with_row_index("line", 1)
    key = pl.col(columns[2])
    table = table.with_columns(
        ((pl.col(columns[:2]) - _EPOCH_DAY) * DAY).round().cast(pl.Int64, strict=False),
        pl.when(key == key.round()).then(key).cast(pl.Int64, strict=False).cast(pl.String),
    )
    return flag(table, pl.col("end").is_null(), "the end is missing")


MATLAB = Format(matlab.is_matlab, _read_matlab)
TEXT = Format(lambda source: _header_line(source) is not None, _read_text)
