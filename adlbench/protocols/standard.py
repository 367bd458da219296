"""The `standard` rules: slices aligned to the clock, each labelled by the activity that holds most of it."""

from functools import partial

import numpy as np
import polars as pl

from adlbench.arrays import Ints, Labels
from adlbench.clock import HOUR, MINUTE, SECOND, wall_clock
from adlbench.errors import InputError
from adlbench.protocols.annotation import Annotation, annotate
from adlbench.protocols.protocol import Protocol
from adlbench.protocols.task import Task, check_size
from adlbench.recording import Recording
from adlbench.timeline import Timeline

UNOBSERVED_GAP = 24 * HOUR
SCRIPTED_GAP = 15 * MINUTE


def prepare(recording: Recording, protocol: Protocol) -> Task:
    annotation = annotate(recording, protocol.ignore)
    periods = observed_periods(recording, annotation)
    timeline = lay_slices(recording, periods, protocol.slice_seconds * SECOND)
    truth = label_slices(annotation, timeline)
    return Task.assemble(
        protocol, timeline, annotation.classes, truth, periods["tag"].to_list(), partial(holders, annotation)
    )


def observed_periods(recording: Recording, annotation: Annotation) -> pl.DataFrame:
    """The recording's own annotated periods, or else the labelled time less its long gaps."""
    if not recording.periods.is_empty():
        if not recording.periods["annotated"].any():
            raise InputError("none of the recording's periods is annotated, so there is nothing to score")
        return recording.periods.filter("annotated")
    start, reach = annotation.start, np.maximum.accumulate(annotation.end)
    times = pl.concat([recording.readings["time"], recording.readings["end"].drop_nulls()]).to_numpy()
    latest = np.searchsorted(start, times, side="right") - 1
    scripted = len(times) > 0 and bool(np.all((latest >= 0) & (times <= reach[latest])))
    heads = np.append(True, start[1:] - reach[:-1] > (SCRIPTED_GAP if scripted else UNOBSERVED_GAP))
    return pl.DataFrame({"start": start[heads], "end": reach[np.roll(heads, -1)]}).with_columns(
        tag=None, annotated=True
    )


def lay_slices(recording: Recording, periods: pl.DataFrame, length: int) -> Timeline:
    start, end = periods["start"].to_numpy(), periods["end"].to_numpy()
    offset = int(wall_clock(start[:1], recording.zone)[0] - start[0])
    first = (start + offset) // length
    stop = np.maximum.accumulate(np.maximum(-(-(end + offset) // length), first + 1))
    first[1:] = np.maximum(first[1:], stop[:-1])  # a slice that two periods share goes to the earlier
    counts = stop - first
    check_size(int(counts.sum()), len(recording.sensors))
    period = np.repeat(np.arange(len(counts)), counts)
    starts = (np.arange(len(period)) + (stop - np.cumsum(counts))[period]) * length - offset
    return Timeline(starts, length, period, recording.zone, recording.sensors, recording.readings)


def holders(annotation: Annotation) -> tuple[Ints, Labels]:
    """Times at which the activity may change, and the class that holds before, between and after them."""
    active = annotation.label > 0
    start = annotation.start[active]
    end = np.maximum(annotation.end[active], start + 1)  # an instant still touches its slice
    edges = np.unique(np.concatenate([start, end]))
    holder = np.zeros(len(edges) + 1, np.int16)
    firsts, stops = np.searchsorted(edges, [start, end], side="right").tolist()
    for first, stop, label in zip(firsts, stops, annotation.label[active].tolist(), strict=True):
        holder[first:stop] = label
    return edges, holder


def label_slices(annotation: Annotation, timeline: Timeline) -> Labels:
    edges, holder = holders(annotation)
    starts, ends = timeline.starts, timeline.starts + timeline.length
    first, last = np.searchsorted(edges, starts, side="right"), np.searchsorted(edges, ends)
    truth = holder[first]

    # Only slices with an edge inside need a vote, among the pieces that the edges cut them into.
    mixed = np.flatnonzero(last > first)
    pieces = (last - first + 1)[mixed]
    voter = np.repeat(np.arange(len(mixed)), pieces)
    piece = np.arange(len(voter)) + (last[mixed] + 1 - np.cumsum(pieces))[voter]
    bounds = np.concatenate([starts[:1], edges, ends[-1:]])
    held = np.minimum(bounds[piece + 1], ends[mixed][voter]) - np.maximum(bounds[piece], starts[mixed][voter])
    votes = np.zeros((len(mixed), len(annotation.classes)), np.int32)
    np.add.at(votes, (voter, holder[piece]), held)
    votes[:, 0] = 0
    truth[mixed] = votes.argmax(axis=1)
    return truth
