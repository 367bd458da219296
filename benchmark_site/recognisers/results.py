"""A finished labelling's stored intervals, as tables, a download and timeline lanes."""

from io import BytesIO
from typing import Any

import numpy as np
import polars as pl
from django.core.files import File
from django.core.files.storage import default_storage
from django.http import FileResponse
from django.template.defaultfilters import truncatechars

from adlbench.errors import InputError
from adlbench.labelling import intervals_csv
from adlbench.overview import lanes
from adlbench.overview.store import Spans
from adlbench.periods import parse_time
from benchmark_site.benchmarks.colours import class_colours
from benchmark_site.benchmarks.models import Benchmark
from benchmark_site.conflicts import Conflict
from benchmark_site.datasets.downloads import written
from benchmark_site.datasets.overview import NAME_LENGTH, sensor_page
from benchmark_site.recognisers.models import Labelling


def write_intervals(name: str, intervals: pl.DataFrame) -> str:
    intervals.write_parquet(buffer := BytesIO())
    return default_storage.save(name, File(buffer))


def read_intervals(labelling: Labelling) -> pl.DataFrame:
    if labelling.status != Labelling.Status.DONE:
        raise Conflict("This recording has not been labelled yet.")
    with default_storage.open(labelling.file) as file:
        return pl.read_parquet(file.read())


def download(labelling: Labelling) -> FileResponse:
    text = intervals_csv(read_intervals(labelling), labelling.summary["zone"], labelling.summary["method"])
    assert labelling.dataset is not None
    return written(labelling.dataset, "model-labelled.csv", lambda file: file.write(text.encode()))


def _colours(labelling: Labelling) -> dict[str, str]:
    """Those of the board that the model came from."""
    return class_colours(Benchmark(dataset=labelling.fitted.dataset, classes=labelling.summary["classes"]))


def activities(labelling: Labelling) -> list[dict[str, Any]]:
    colours, rows = _colours(labelling), labelling.summary["activities"]
    return [row | {"colour": colours[row["activity"]]} for row in rows]


def timeline(labelling: Labelling, start: str, end: str, find: str, page: int | str | None) -> dict[str, Any]:
    intervals, colours = read_intervals(labelling), _colours(labelling)
    assert labelling.dataset is not None
    overview = labelling.dataset.overview()
    starts, ends = intervals["start"].to_numpy(), intervals["end"].to_numpy()
    extent = int(starts[0]), int(ends[-1])
    first = max(extent[0], parse_time(start, overview.zone)) if start else extent[0]
    last = min(extent[1], parse_time(end, overview.zone)) if end else extent[1]
    if first >= last:
        raise InputError("The window must end after it starts, and lie within the labelled time.")
    window, sensors = lanes.Window(first, last), sensor_page(overview, find, page)
    data = lanes.timeline(overview, window, sensors)

    # Idle time is left blank, as on a dataset's page. The shading tells it from time that was not observed.
    label = intervals["activity"].cast(pl.Enum(list(colours))).to_physical().to_numpy().astype(np.int64)
    labelled = Spans(starts[label > 0], ends[label > 0], label[label > 0])
    heads = np.append(True, starts[1:] != ends[:-1])
    observed = Spans(starts[heads], ends[np.roll(heads, -1)], np.ones(heads.sum(), np.int64))
    shown = [lanes.spans_lane("Model", labelled, window)]
    shown += [lane for lane in data["lanes"] if lane["kind"] != "spans"]
    return data | {
        "periods": lanes.spans_lane("Periods", observed, window),
        "lanes": [lane | {"name": truncatechars(lane["name"], NAME_LENGTH)} for lane in shown],
        "extent": extent,
        "classes": [{"name": truncatechars(name, NAME_LENGTH), "colour": colours[name]} for name in colours],
        "page": sensors.number,
        "pages": sensors.paginator.num_pages,
    }
