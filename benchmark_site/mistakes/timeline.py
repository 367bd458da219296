"""One scored day as the timeline draws it: truth, prediction and sensors."""

from typing import Any

import numpy as np
from django.template.defaultfilters import truncatechars

from adlbench.arrays import Ints, Labels
from adlbench.errors import InputError
from adlbench.overview import lanes
from adlbench.overview.store import Spans
from adlbench.periods import parse_time
from benchmark_site.datasets.overview import NAME_LENGTH, sensor_page
from benchmark_site.mistakes.analysis import Analysis
from benchmark_site.mistakes.colours import colours_of

WRONG = {"name": "predicted wrongly", "colour": "#d03a30"}


def scored_day(analysis: Analysis, day: str) -> str:
    """By default the first."""
    days = analysis.days
    if day and day not in days:
        raise InputError(f"{day[:40]!r} is not a scored day. They lie between {days[0]} and {days[-1]}.")
    return day or days[0]


def timeline(
    analysis: Analysis, day: str, start: str, end: str, find: str, page: int | str | None
) -> dict[str, Any]:
    day, benchmark = scored_day(analysis, day), analysis.entry.benchmark
    episodes, _, length, zone = analysis.on([day])
    ends = episodes.start + episodes.slices * length
    first, last = int(episodes.start[0]), int(ends[-1])
    window = lanes.Window(
        max(first, parse_time(start, zone)) if start else first,
        min(last, parse_time(end, zone)) if end else last,
    )
    rows = {
        "Truth": episodes.true,
        "Predicted": episodes.predicted,
        "Wrong": np.where(episodes.true == episodes.predicted, -1, len(analysis.classes)),
    }
    overview = benchmark.dataset.overview()
    sensors = sensor_page(overview, find, page)
    data = lanes.timeline(overview, window, sensors)
    data["lanes"] = [_lane(name, episodes.start, ends, labels, window) for name, labels in rows.items()] + [
        lane | {"name": truncatechars(lane["name"], NAME_LENGTH)}
        for lane in data["lanes"]
        if lane["kind"] != "spans"
    ]
    colours = colours_of(benchmark, analysis.classes)
    classes = [{"name": truncatechars(name, NAME_LENGTH), "colour": each} for name, each in colours.items()]
    data |= {"day": day, "extent": [first, last], "classes": [*classes, WRONG]}
    return data | {"page": sensors.number, "pages": sensors.paginator.num_pages}


def _lane(name: str, starts: Ints, ends: Ints, labels: Labels, window: lanes.Window) -> lanes.Lane:
    """Adjacent episodes with one label are joined, and a negative label is left out."""
    breaks = (labels[1:] != labels[:-1]) | (starts[1:] != ends[:-1])
    opens, closes = np.append(True, breaks) & (labels >= 0), np.append(breaks, True) & (labels >= 0)
    # A crowded lane drops label 0, so classes count from 1 on the way.
    spans = Spans(starts[opens], ends[closes], labels[opens].astype(np.int64) + 1)
    lane = lanes.spans_lane(name, spans, window)
    return lane | {"label": [label - 1 for label in lane["label"]]}
