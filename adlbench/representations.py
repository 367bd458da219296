"""Representations turn a timeline into one feature vector per slice."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from adlbench.arrays import Features
from adlbench.timeline import Timeline

Kind = Literal["binary", "real"]


@dataclass(frozen=True)
class Representation:
    description: str
    compute: Callable[[Timeline], Features]
    kind: Kind = "binary"
    looks_ahead: bool = False  # uses something after a slice's end
    version: int = 1  # raise it when the features change, so that stored runs are not reused


RAW = Representation(
    "1 while the sensor is on.",
    lambda timeline: timeline.matrix(timeline.on_marks()),
)
CHANGEPOINT = Representation(
    "1 in the slices in which the sensor changes state.",
    lambda timeline: timeline.matrix(timeline.change_marks()),
)
LAST = Representation(
    "1 for the sensor that changed most recently.",
    lambda timeline: timeline.matrix(timeline.latest_marks()),
)
CHANGEPOINT_AND_LAST = Representation(
    "changepoint and last, side by side.",
    lambda timeline: np.hstack([CHANGEPOINT.compute(timeline), LAST.compute(timeline)]),
)
