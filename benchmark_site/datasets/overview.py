"""What the dataset's page and its REST routes show of a home, a page of sensors at a time."""

from typing import Any

import numpy as np
from django.core.paginator import Page, Paginator
from django.template.defaultfilters import truncatechars

from adlbench.clock import SECOND, iso_times
from adlbench.errors import InputError
from adlbench.metrics import ratio
from adlbench.overview import lanes
from adlbench.overview.store import Overview
from adlbench.periods import parse_time
from benchmark_site.datasets.colours import activity_colours
from benchmark_site.datasets.models import Dataset

SENSORS_PER_PAGE = 30
NAME_LENGTH = 40  # in charts


def sensor_page(overview: Overview, find: str, number: int | str | None) -> Page:
    """Positions of the sensors whose names contain `find`."""
    wanted = find.strip().casefold()
    matches = [position for position, name in enumerate(overview.sensors) if wanted in name.casefold()]
    return Paginator(matches, SENSORS_PER_PAGE).get_page(number)


def timeline(dataset: Dataset, start: str, end: str, find: str, page: int | str | None) -> dict[str, Any]:
    overview = dataset.overview()
    window = lanes.Window(
        parse_time(start, overview.zone) if start else overview.start,
        parse_time(end, overview.zone) if end else overview.end,
    )
    sensors = sensor_page(overview, find, page)
    data = lanes.timeline(overview, window, sensors)
    for lane in data["lanes"]:
        lane["name"] = truncatechars(lane["name"], NAME_LENGTH)
    colours = activity_colours(dataset)
    return data | {
        "extent": [overview.start, overview.end],
        "classes": [
            {"name": truncatechars(name, NAME_LENGTH), "colour": colours[name]} for name in overview.classes
        ],
        "page": sensors.number,
        "pages": sensors.paginator.num_pages,
    }


def profile(dataset: Dataset, overview: Overview, resident: str, sensors: Page) -> dict[str, Any]:
    """One resident's activities, by default the first's, and when these sensors fired."""
    if resident and resident not in overview.residents:
        raise InputError(f"There is no resident {resident!r} to show.")
    rows = [
        {key: dataset.summary["sensor_list"][sensor][key] for key in ("name", "numeric", "readings")}
        for sensor in sensors
    ]
    activities = []
    position = overview.residents.index(resident) if resident else 0
    if overview.residents:
        held, colours = overview.held[position], activity_colours(dataset)
        by_time, share = ratio(held, held.sum(axis=0)), ratio(held.sum(axis=1), held.sum())
        shown = [*np.flatnonzero(overview.labels[position]), 0]
        activities = [
            {
                "name": overview.classes[label],
                "colour": colours[overview.classes[label]],
                "labels": int(overview.labels[position, label]),
                "median_seconds": float(overview.median[position, label]) / SECOND,
                "seconds": float(held[label].sum()) / SECOND,
                "share": float(share[label]),
                "time_of_day": by_time[label].round(5).tolist(),
            }
            for label in shown
        ]
        for row, sensor in zip(rows, sensors, strict=True):
            row["firings"] = overview.firings[position, sensor, shown].tolist()
    return {
        "residents": [name for name in overview.residents if name],
        "resident": overview.residents[position] if overview.residents else None,
        "activities": activities,
        "sensors": rows,
        "page": sensors.number,
        "pages": sensors.paginator.num_pages,
        "findings": [
            group | {"items": [_dated(item, overview.zone) for item in group["items"]]}
            for group in overview.findings
        ],
    }


def _dated(finding: dict[str, Any], zone: str | None) -> dict[str, Any]:
    if finding["start"] is None:
        return finding
    start, end = iso_times(np.array([finding["start"], finding["end"]]), zone)
    return finding | {"start": start, "end": end}


def periods(dataset: Dataset) -> dict[str, Any]:
    overview = dataset.overview()
    columns = zip(
        iso_times(overview.period_start, overview.zone),
        iso_times(overview.period_end, overview.zone),
        overview.period_tag.tolist(),
        overview.period_annotated.tolist(),
        strict=True,
    )
    return {
        "derived": not overview.own_periods,
        "periods": [
            {"start": start, "end": end, "tag": tag or None, "annotated": annotated}
            for start, end, tag, annotated in columns
        ],
    }
