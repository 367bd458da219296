"""A live home's colours, and its day as the timeline draws it."""

from collections import defaultdict
from datetime import date
from itertools import cycle
from typing import Any

import numpy as np
import polars as pl
from django.core.paginator import Paginator
from django.template.defaultfilters import truncatechars

from adlbench.overview import lanes
from adlbench.overview.build import build
from adlbench.overview.store import Spans
from adlbench.periods import parse_time
from adlbench.recording import PERIODS
from benchmark_site.datasets.colours import IDLE, PALETTE, activity_colours
from benchmark_site.datasets.overview import NAME_LENGTH, SENSORS_PER_PAGE
from benchmark_site.live import annotations, history, times
from benchmark_site.live.models import UNKNOWN, LiveHome
from benchmark_site.live.monitor import Monitor

FAINT = IDLE + "38"
NO_SPANS = Spans(*np.zeros((3, 0), np.int64))


def colours(home: LiveHome) -> dict[str, str]:
    """Those of the model's dataset, and free ones for other activities. Idle is grey."""
    given = dict(activity_colours(home.model.dataset)) if home.model else {}
    free = cycle([colour for colour in PALETTE if colour not in given.values()] or PALETTE)
    named = {name: given.get(name) or next(free) for name in annotations.activities_of(home)}
    return defaultdict(lambda: IDLE, given | named | {UNKNOWN: FAINT})


def timeline(monitor: Monitor, day: date, start: str, end: str, page: int | str | None) -> dict[str, Any]:
    home, (first, last) = monitor.home, monitor.so_far(day)
    extent = times.bounds(day, home.zone)
    window = lanes.Window(
        max(first, parse_time(start, home.zone)) if start else first,
        min(extent[1], parse_time(end, home.zone)) if end else extent[1],
    )
    shown = Paginator(home.sensors.order_by("name"), SENSORS_PER_PAGE).get_page(page)
    readings = history.readings(home, list(shown), first, last)
    recording = history.recording(
        home,
        list(shown),
        readings.with_columns(pl.col("time").clip(lower_bound=first - 1)),
        history.labels(annotations.between(home, first, last), first, last),
        pl.DataFrame([(first, last, None, True)], PERIODS, orient="row"),
    )
    overview = build(recording)
    data = lanes.timeline(overview, window, range(len(overview.sensors)))

    # A crowded lane drops label 0, so no class has it.
    names = list(dict.fromkeys(["", *monitor.classes, *overview.classes]))
    edges, label, _ = monitor.course(first, last).runs()
    recognised = Spans(edges[:-1], edges[1:], np.array([names.index(n) for n in monitor.classes])[label])
    noted = overview.spans(0) if overview.residents else NO_SPANS
    noted = noted._replace(label=np.array([names.index(name) for name in overview.classes])[noted.label])
    sensors = [lane for lane in data["lanes"] if lane["kind"] != "spans"]
    colour = colours(home)
    return data | {
        "lanes": [
            *([lanes.spans_lane("Recognised", recognised, window)] if home.model else []),
            lanes.spans_lane("Annotated", noted, window),
            *(lane | {"name": truncatechars(lane["name"], NAME_LENGTH)} for lane in sensors),
        ],
        "periods": lanes.spans_lane("Periods", NO_SPANS, window),
        "classes": [{"name": truncatechars(name, NAME_LENGTH), "colour": colour[name]} for name in names],
        "day": day,
        "extent": extent,
        "page": shown.number,
        "pages": shown.paginator.num_pages,
    }
