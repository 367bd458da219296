"""An overview, and its file: a line of JSON, then NumPy arrays that are mapped and not read."""

import json
import mmap
from dataclasses import dataclass, fields
from math import prod
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from adlbench.arrays import Flags, Floats, Ints

BLOCK = 64  # numeric readings that share a stored minimum and maximum
_ALIGN = 8


class Spans(NamedTuple):
    """Half-open stretches in order of time, which do not overlap."""

    start: Ints
    end: Ints
    label: Ints


@dataclass(frozen=True, eq=False)
class Overview:
    """Each `*_first` says where a sensor's or resident's rows begin in the arrays after it."""

    start: int
    end: int
    zone: str | None
    sensors: list[str]
    numeric: list[bool]
    lasts: list[int | None]  # as in Sensor
    classes: list[str]  # idle, then the activities
    residents: list[str | None]  # [None] in a home of one, and empty without labels
    findings: list[dict[str, Any]]
    own_periods: bool

    period_start: Ints
    period_end: Ints
    period_tag: NDArray[np.str_]
    period_annotated: Flags

    on_first: Ints
    on_start: Ints
    on_total: Ints  # the length of all earlier on-intervals, so that any window's share is one subtraction

    value_first: Ints
    value_time: Ints
    value: Floats
    block_low: Floats
    block_high: Floats

    span_first: Ints
    span_start: Ints
    span_end: Ints
    span_class: Ints

    labels: Ints  # (residents, classes)
    median: Floats  # (residents, classes), a label's length in milliseconds
    held: Floats  # (residents, classes, half hours of the day), milliseconds within annotated periods
    firings: NDArray[np.int32]  # (residents, sensors, classes), within annotated periods

    def spans(self, resident: int) -> Spans:
        rows = slice(*self.span_first[resident : resident + 2])
        return Spans(self.span_start[rows], self.span_end[rows], self.span_class[rows])


def save(overview: Overview, file: IO[bytes]) -> None:
    values = {field.name: getattr(overview, field.name) for field in fields(Overview)}
    arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
    head = {
        "facts": {name: value for name, value in values.items() if name not in arrays},
        "arrays": {name: (array.dtype.str, array.shape) for name, array in arrays.items()},
    }
    file.write(json.dumps(head).encode() + b"\n")
    for array in arrays.values():
        file.write(bytes(-file.tell() % _ALIGN))
        file.write(array.ravel().view(np.uint8).data)


def load(file: IO[bytes]) -> Overview:
    """Open what `save` wrote. The arrays outlive the file object."""
    content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    head = json.loads(content.readline())
    arrays: dict[str, Any] = {}
    place = content.tell()
    for name, (dtype, shape) in head["arrays"].items():
        place += -place % _ALIGN
        arrays[name] = np.frombuffer(content, dtype, prod(shape), place).reshape(shape)
        place += arrays[name].nbytes
    return Overview(**head["facts"], **arrays)
