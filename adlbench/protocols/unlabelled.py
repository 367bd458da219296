"""Slices and sequences for a recording without labels, laid out as the protocol does for training."""

import numpy as np
import polars as pl

from adlbench.clock import SECOND
from adlbench.errors import InputError
from adlbench.protocols import kasteren2011
from adlbench.protocols.protocol import Protocol
from adlbench.protocols.standard import UNOBSERVED_GAP, lay_slices
from adlbench.protocols.task import Span, cut_sequences
from adlbench.recording import Recording
from adlbench.timeline import Timeline


def periods_to_label(recording: Recording, start: int | None, end: int | None) -> pl.DataFrame:
    """`start, end, tag`: all between the bounds if both are given, or else what was observed."""
    if start is not None and end is not None:
        periods = pl.DataFrame({"start": [start], "end": [end], "tag": [None]})
    else:
        periods = recording.periods if recording.periods.height else _spans_of_readings(recording.readings)
        if start is not None:
            periods = periods.filter(pl.col("end") > start).with_columns(
                start=pl.when(pl.int_range(pl.len()) == 0).then(start).otherwise("start")
            )
        if end is not None:
            periods = periods.filter(pl.col("start") < end).with_columns(
                end=pl.when(pl.int_range(pl.len()) == pl.len() - 1).then(end).otherwise("end")
            )
    periods = periods.filter(pl.col("start") < pl.col("end"))
    if periods.is_empty():
        raise InputError("there is no time to label between this start and end")
    return periods


def _spans_of_readings(readings: pl.DataFrame) -> pl.DataFrame:
    times = pl.concat([readings["time"], readings["end"].drop_nulls()]).sort().to_numpy()
    heads = np.append(True, np.diff(times) > UNOBSERVED_GAP)
    return pl.DataFrame({"start": times[heads], "end": times[np.roll(heads, -1)] + 1}).with_columns(tag=None)


def lay_out(
    recording: Recording, periods: pl.DataFrame, protocol: Protocol
) -> tuple[Timeline, tuple[Span, ...]]:
    timeline = lay_slices(recording, periods, protocol.slice_seconds * SECOND)
    if protocol.rules == "kasteren2011":
        timeline = kasteren2011.open_ended(timeline)
    # The cup's periods last hours. Time that was not recorded in such sessions is cut into days.
    whole_periods = protocol.rules == "ucami" and periods["tag"].null_count() == 0
    spans, _ = cut_sequences(timeline, protocol, periods["tag"].to_list(), whole_periods)
    return timeline, spans
