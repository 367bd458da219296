"""The `ucami` rules: the UCAmI Cup's own 30 s slots and their truth, scored as the cup scores them."""

from functools import partial

import numpy as np
import polars as pl

from adlbench.clock import SECOND
from adlbench.errors import InputError
from adlbench.protocols.annotation import in_order, number_classes
from adlbench.protocols.protocol import Protocol
from adlbench.protocols.standard import holders
from adlbench.protocols.task import NO_CLASS, Task, check_size
from adlbench.recording import Recording, find, is_idle
from adlbench.timeline import Timeline


def annotated_slots(recording: Recording) -> pl.DataFrame:
    """The slots that start in an annotated period, each with that `period`'s position and `tag`."""
    periods = recording.periods.with_row_index("period").rename({"end": "until"})
    placed = recording.slots.sort("start", maintain_order=True).join_asof(periods.sort("start"), on="start")
    return placed.filter("annotated", pl.col("start") < pl.col("until"))


def prepare(recording: Recording, protocol: Protocol) -> Task:
    slots, length = annotated_slots(recording), protocol.slice_seconds * SECOND
    if slots.is_empty():
        raise InputError(
            "the ucami protocol scores the cup's 30 s slots, and this recording has none with labels; "
            "add the cup's 'time-slots training.csv' and activity files, or use the standard protocol"
        )
    if protocol.resident is not None:
        raise InputError("the cup's slots name no resident; use the standard protocol for one resident")
    grid = slots.unique("start", keep="first", maintain_order=True)
    starts = grid["start"].to_numpy()
    if (slots["end"] - slots["start"] != length).any() or (np.diff(starts) < length).any():
        raise InputError("the ucami protocol needs slots that last 30 s and do not overlap")
    check_size(len(starts), len(recording.sensors))

    ignored = find(recording.activities, protocol.ignore, "activity")
    true = slots.drop_nulls("activity").filter(~pl.col("activity").is_in(ignored))
    classes, class_of = number_classes(recording, true["activity"])
    true = _latest_first(true.filter(class_of[true["activity"].to_numpy()] > 0), recording.labels)
    place = true["place"].to_numpy()
    labels = np.full((len(starts), place.max() + 1), NO_CLASS, np.int16)
    labels[np.searchsorted(starts, true["start"].to_numpy()), place] = class_of[true["activity"].to_numpy()]

    period = grid["period"].cast(pl.Int64).to_numpy()
    timeline = Timeline(starts, length, period, recording.zone, recording.sensors, recording.readings)
    tags = recording.periods["tag"].to_list()
    truth = np.maximum(labels[:, 0], 0)
    # An activity that no slot is marked with has no class, so all of its time is mislabelled.
    unmarked = (class_of == 0) & [not is_idle(activity) for activity in recording.activities]
    class_of[unmarked] = len(classes)
    annotation = in_order(recording.labels.filter(~pl.col("activity").is_in(ignored)), classes, class_of)
    held = partial(holders, annotation) if recording.labels.height else None
    return Task.assemble(
        protocol, timeline, classes, truth, tags, held, also_true=labels[:, 1:], whole_periods=True
    )


def _latest_first(true: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    """Each activity's `place` in its slot: the later-starting first, then the shorter, then the lowest id."""
    instances = labels.select("activity", began="start", ended="end").sort("began", "ended")
    return (
        true.sort("end")
        .join_asof(instances, left_on="end", right_on="began", by="activity", check_sortedness=False)
        .sort("start", "began", "ended", "activity", descending=[False, True, False, False], nulls_last=True)
        .with_columns(place=pl.int_range(pl.len()).over("start"))
    )
