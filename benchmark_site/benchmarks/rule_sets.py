"""Check a rule set against a benchmark's home, and try it on one training day."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from django.template.defaultfilters import truncatechars

from adlbench.arrays import Flags, Ints, Labels
from adlbench.errors import InputError
from adlbench.method import Method
from adlbench.models.rules import check
from adlbench.overview import lanes
from adlbench.overview.slices import spans_of
from adlbench.periods import parse_time
from adlbench.protocols import Task
from adlbench.registry import MODELS
from adlbench.run import Run
from benchmark_site.benchmarks.colours import class_colours
from benchmark_site.benchmarks.models import Benchmark
from benchmark_site.benchmarks.parameter_forms import listed, rule_fields
from benchmark_site.benchmarks.services import task_of
from benchmark_site.datasets.overview import NAME_LENGTH, sensor_page

WRONG = {"name": "mislabelled by the rules", "colour": "#d03a30"}


class Trial(NamedTuple):
    """Each is (the day's slices,)."""

    predicted: Labels
    right: Flags


def problems(benchmark: Benchmark, text: str) -> list[InputError]:
    task = task_of(benchmark)
    return check(text, task.timeline.sensors, task.classes)


def parameter_problems(
    benchmark: Benchmark, model: str, values: Mapping[str, Any]
) -> list[tuple[str, InputError]]:
    """The faults in this home of each rule set among a model's parameters, given or default, by field."""
    fields = MODELS[model].parameter_class.model_fields
    return [
        (name, error)
        for name in rule_fields(MODELS[model])
        for text in listed(values.get(name, fields[name].default))
        if text
        for error in problems(benchmark, text)
    ]


def training_days(task: Task) -> list[str]:
    """Those on which some fold trains."""
    trained = np.zeros(len(task.spans), bool)
    for fold in task.folds:
        trained[fold.train] = True
    return [task.days[day] for day in sorted({task.spans[index].day for index in np.flatnonzero(trained)})]


def preview(
    benchmark: Benchmark, text: str, day: str, start: str, end: str, find: str, page: int | str | None
) -> dict[str, Any]:
    """The day's timeline, by default the first's. With errors it has no lane of the rules and no accuracy."""
    task, overview = task_of(benchmark), benchmark.dataset.overview()
    days = training_days(task)
    day = day or days[0]
    if day not in days:
        raise InputError(f"No fold trains on {day[:40]!r}. Choose a training day, {days[0]} to {days[-1]}.")
    spans = tuple(index for index, span in enumerate(task.spans) if task.days[span.day] == day)
    slices = _slices(task, spans)
    times, length = task.timeline.starts[slices], task.timeline.length
    extent = [int(times[0]), int(times[-1]) + length]
    window = lanes.Window(
        max(parse_time(start, overview.zone), extent[0]) if start else extent[0],
        min(parse_time(end, overview.zone), extent[1]) if end else extent[1],
    )
    rows, accuracy = {"Truth": task.truth[slices]}, None
    if not (errors := problems(benchmark, text)):
        predicted, right = _try(task, text, spans)
        rows |= {"Rules": predicted, "Wrong": np.where(right, -1, len(task.classes))}
        accuracy = float(right.mean())
    sensors = sensor_page(overview, find, page)
    data = lanes.timeline(overview, window, sensors)
    # The lanes' label 0 is "nothing", which a crowded window would leave out, so classes count from 1 there.
    labelled = [
        lanes.spans_lane(name, spans_of(times, length, np.where(labels < 0, -1, labels + 1)), window)
        for name, labels in rows.items()
    ]
    shown: list[lanes.Lane] = [lane | {"label": [label - 1 for label in lane["label"]]} for lane in labelled]
    shown += [lane for lane in data["lanes"] if lane["kind"] != "spans"]
    colours = class_colours(benchmark)
    classes = [{"name": truncatechars(name, NAME_LENGTH), "colour": colours[name]} for name in task.classes]
    return data | {
        "errors": [{"line": error.line, "message": error.cause} for error in errors],
        "day": day,
        "days": days,
        "slices": len(slices),
        "accuracy": accuracy,
        "lanes": [lane | {"name": truncatechars(lane["name"], NAME_LENGTH)} for lane in shown],
        "extent": extent,
        "classes": [*classes, WRONG],
        "page": sensors.number,
        "pages": sensors.paginator.num_pages,
    }


def _slices(task: Task, spans: tuple[int, ...]) -> Ints:
    return np.r_[tuple(task.spans[index].slices for index in spans)]


@lru_cache(maxsize=2)
def _try(task: Task, text: str, spans: tuple[int, ...]) -> Trial:
    """Zooming asks again for the same day."""
    run = Run(task, Method.resolve("rules", parameters={"rules": text}))
    model = run.model_class(run.choices[0], run.setting)  # rules learn nothing, so there is no fitting
    predictions = model.predict([run.sequences[index] for index in spans])
    right = [
        task.scored_truth(task.spans[index].slices, predicted) == predicted
        for index, predicted in zip(spans, predictions, strict=True)
    ]
    return Trial(np.concatenate(predictions), np.concatenate(right))
