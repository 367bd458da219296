"""How one resident spent their time. Where labels overlap, the `standard` rules say which holds it."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from adlbench.arrays import Floats, Ints
from adlbench.clock import DAY, HOUR, MINUTE, wall_clock
from adlbench.errors import InputError
from adlbench.overview.store import Spans
from adlbench.protocols import Protocol
from adlbench.protocols.annotation import Annotation, annotate
from adlbench.protocols.standard import holders
from adlbench.recording import Recording

HALF_HOUR = 30 * MINUTE
HALF_HOURS = DAY // HALF_HOUR


@dataclass(frozen=True, eq=False)
class Life:
    spans: Spans
    observed: Spans  # the annotated periods
    labels: Ints  # (classes,)
    days: Ints  # (classes,), on which a label starts or ends
    median: Floats  # (classes,)
    held: Floats  # (classes, half hours)

    def count(self, times: Ints) -> Ints:
        """How many of the times fall to each class, within the annotated periods."""
        times = times[label_at(self.observed, times) > 0]
        return np.bincount(label_at(self.spans, times), minlength=len(self.labels))


def label_at(spans: Spans, times: Ints) -> Ints:
    """The label of the span that holds each time, or 0."""
    if not len(spans.start):
        return np.zeros(len(times), np.int64)
    latest = np.searchsorted(spans.start, times, side="right") - 1
    return spans.label[latest] * ((latest >= 0) & (times < spans.end[latest]))


def life_of(recording: Recording, resident: str | None, classes: list[str], periods: pl.DataFrame) -> Life:
    start, end, label = (annotation := _annotation(recording, resident, classes))[1:]
    edges, holder = holders(annotation)
    busy = np.flatnonzero(holder[1:-1])
    spans = Spans(edges[busy], edges[busy + 1], holder[busy + 1].astype(np.int64))
    annotated = periods.filter("annotated")
    observed = Spans(annotated["start"].to_numpy(), annotated["end"].to_numpy(), np.ones(len(annotated), int))

    def day(times: Ints) -> Ints:
        return (wall_clock(times, recording.zone) - Protocol().day_cut_hour * HOUR) // DAY

    table = pl.DataFrame({"label": label, "length": end - start, "first": day(start), "last": day(end)})
    per_class = (
        table.filter(pl.col("label") > 0)
        .group_by("label")
        .agg(pl.len(), pl.col("length").median(), days=pl.col("first").append(pl.col("last")).n_unique())
    )
    figures = np.zeros((len(classes), 3))
    figures[per_class["label"].to_numpy()] = per_class.drop("label").to_numpy()
    labels, median, days = figures.T
    held = _time_of_day(spans, observed, len(classes), recording.zone)
    return Life(spans, observed, labels.astype(np.int64), days.astype(np.int64), median, held)


def _annotation(recording: Recording, resident: str | None, classes: list[str]) -> Annotation:
    """With the whole home's classes, so that an activity has one number for all residents."""
    if resident is not None:
        theirs = pl.col("resident").is_null() | (pl.col("resident") == resident)
        recording = replace(recording, labels=recording.labels.filter(theirs))
    try:
        annotation = annotate(recording, ())
    except InputError:  # they have no activity
        none = np.zeros(0, np.int64)
        return Annotation(tuple(classes), none, none, np.zeros(0, np.int16))
    number = np.array([classes.index(name) for name in annotation.classes], np.int16)
    return annotation._replace(classes=tuple(classes), label=number[annotation.label])


def _time_of_day(spans: Spans, observed: Spans, classes: int, zone: str | None) -> Floats:
    if not len(observed.start):
        return np.zeros((classes, HALF_HOURS))
    first = observed.start[0] - wall_clock(observed.start[:1], zone)[0] % HALF_HOUR
    grid = np.arange(first, observed.end[-1], HALF_HOUR)
    cuts = np.sort(np.concatenate([grid, *spans[:2], *observed[:2]]))
    times, lengths = cuts[:-1], np.diff(cuts)
    cell = label_at(spans, times) * HALF_HOURS + wall_clock(times, zone) % DAY // HALF_HOUR
    held = np.bincount(cell, lengths * label_at(observed, times), classes * HALF_HOURS)
    return held.astype(np.float64).reshape(classes, HALF_HOURS)
