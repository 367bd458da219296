"""Representations turn a timeline into one feature vector per slice."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numba import njit

from adlbench.arrays import Features, Ints
from adlbench.timeline import Marks, Timeline

Kind = Literal["binary", "real"]


@dataclass(frozen=True)
class Representation:
    description: str
    compute: Callable[[Timeline], Features]
    kind: Kind = "binary"
    looks_ahead: bool = False  # uses something after a slice's end
    version: int = 1  # raise it when the features change, so that stored runs are not reused


@njit(cache=True, nogil=True)
def _fill(features: Features, offset: int, sensor: Ints, first: Ints, last: Ints) -> None:
    for mark in range(len(sensor)):
        for t in range(max(first[mark], 0), min(last[mark] + 1, len(features))):
            features[t, offset + sensor[mark]] = 1


def binary_matrix(timeline: Timeline, *blocks: Marks) -> Features:
    """One column per sensor for each block of marks, side by side."""
    sensors = len(timeline.sensors)
    features = np.zeros((len(timeline), sensors * len(blocks)), np.uint8)
    for position, marks in enumerate(blocks):
        # Numba would compile once more for the read-only arrays that Polars gives.
        sensor, first, last = (np.require(column, requirements=["C", "W"]) for column in marks)
        _fill(features, position * sensors, sensor, first, last)
    return features


RAW = Representation(
    "1 while the sensor is on.",
    lambda timeline: binary_matrix(timeline, timeline.on_marks()),
)
CHANGEPOINT = Representation(
    "1 in the slices in which the sensor changes state.",
    lambda timeline: binary_matrix(timeline, timeline.change_marks()),
)
LAST = Representation(
    "1 for the sensor that changed most recently.",
    lambda timeline: binary_matrix(timeline, timeline.latest_marks()),
)
CHANGEPOINT_AND_LAST = Representation(
    "changepoint and last, side by side.",
    lambda timeline: binary_matrix(timeline, timeline.change_marks(), timeline.latest_marks()),
)
