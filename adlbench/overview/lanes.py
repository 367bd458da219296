"""A window of the timeline as plain data, whose size does not depend on the home's.

A lane lists its single events where they are few enough, and otherwise sums them up in equal bins.
Times within a lane are milliseconds from the window's start.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from adlbench.arrays import Floats, Ints
from adlbench.errors import InputError
from adlbench.overview.activities import label_at
from adlbench.overview.store import BLOCK, Overview, Spans

BINS = 480
MOST_EVENTS = 400

Lane = dict[str, Any]


@dataclass(frozen=True)
class Window:
    start: int
    end: int

    def __post_init__(self) -> None:
        if self.end <= self.start:
            raise InputError("The window must end after it starts.")

    @cached_property
    def edges(self) -> Ints:
        length = self.end - self.start
        bins = min(BINS, length)
        return self.start + np.arange(bins + 1) * length // bins

    def offsets(self, times: Ints) -> list[int]:
        return (times - self.start).tolist()


def timeline(overview: Overview, window: Window, sensors: Iterable[int]) -> dict[str, Any]:
    """Periods have label 1 if they are annotated and 2 if not; other spans have their class."""
    periods = Spans(overview.period_start, overview.period_end, 2 - overview.period_annotated)
    lanes = [
        spans_lane(f"Resident {resident}" if resident else "Activity", overview.spans(position), window)
        for position, resident in enumerate(overview.residents)
    ]
    for sensor in sensors:
        lane = (_numeric_lane if overview.numeric[sensor] else _binary_lane)(overview, sensor, window)
        lanes.append({"name": overview.sensors[sensor], **lane})
    return {
        "start": window.start,
        "end": window.end,
        "zone": overview.zone,
        "bins": len(window.edges) - 1,
        "periods": spans_lane("Periods", periods, window),
        "lanes": lanes,
    }


def spans_lane(name: str, spans: Spans, window: Window) -> Lane:
    """For activities, predictions or periods. Where they are too many, a bin takes its longest label."""
    rows = slice(np.searchsorted(spans.end, window.start, "right"), np.searchsorted(spans.start, window.end))
    spans = Spans(*(column[rows] for column in spans))
    exact = len(spans.start) <= BINS
    start, end, label = spans if exact else _longest(spans, window.edges)
    return {
        "name": name,
        "kind": "spans",
        "exact": exact,
        "start": window.offsets(start),
        "end": window.offsets(end),
        "label": label.tolist(),
    }


def _longest(spans: Spans, edges: Ints) -> Spans:
    cuts = np.sort(np.concatenate([edges, spans.start, spans.end]).clip(edges[0], edges[-1]), kind="stable")
    cuts = cuts[: np.searchsorted(cuts, edges[-1]) + 1]
    bins, labels = len(edges) - 1, int(spans.label.max()) + 1
    cell = (np.searchsorted(edges, cuts[:-1], "right") - 1) * labels + label_at(spans, cuts[:-1])
    votes = np.bincount(cell, np.diff(cuts), bins * labels).reshape(bins, labels)
    votes[:, 0] = 0
    winner = votes.argmax(axis=1)
    return Spans(edges[:-1][winner > 0], edges[1:][winner > 0], winner[winner > 0])


def _binary_lane(overview: Overview, sensor: int, window: Window) -> Lane:
    first, stop = overview.on_first[sensor : sensor + 2]
    on, total = overview.on_start[first:stop], overview.on_total[first : stop + 1]
    begun = np.searchsorted(on, window.edges)
    if begun[-1] - begun[0] <= MOST_EVENTS:
        head = max(begun[0] - 1, 0)
        start = on[head : begun[-1]]
        end = start + np.diff(total[head : begun[-1] + 1])
        seen = end >= window.start
        return {"kind": "on", "start": window.offsets(start[seen]), "end": window.offsets(end[seen])}
    latest = np.maximum(begun - 1, 0)
    so_far = np.minimum(total[latest] + np.maximum(window.edges - on[latest], 0), total[latest + 1])
    percent = np.ceil(100 * np.diff(so_far) / np.diff(window.edges)).astype(int)
    return {"kind": "on_bins", "count": np.diff(begun).tolist(), "percent": percent.tolist()}


def _numeric_lane(overview: Overview, sensor: int, window: Window) -> Lane:
    first, stop = overview.value_first[sensor : sensor + 2]
    bounds = first + np.searchsorted(overview.value_time[first:stop], window.edges)
    if bounds[-1] - bounds[0] <= MOST_EVENTS:
        rows = slice(max(bounds[0] - 1, first), bounds[-1])  # the one before sets the opening value
        return {
            "kind": "values",
            "lasts": overview.lasts[sensor],
            "time": window.offsets(overview.value_time[rows]),
            "value": overview.value[rows].tolist(),
        }
    filled = np.flatnonzero(np.diff(bounds))
    heads, stops = bounds[filled], bounds[filled + 1]
    low = _extreme(np.minimum, overview.value, overview.block_low, heads, stops)
    high = _extreme(np.maximum, overview.value, overview.block_high, heads, stops)
    return {"kind": "value_bins", "bin": filled.tolist(), "low": _short(low), "high": _short(high)}


def _extreme(pick: np.ufunc, values: Floats, blocks: Floats, heads: Ints, stops: Ints) -> Floats:
    """Of each run of values: from its whole blocks, and from a block's worth of values at either end."""
    steps = np.arange(BLOCK)
    rows = np.hstack([heads[:, None] + steps, stops[:, None] - 1 - steps])
    found = pick.reduce(values[rows.clip(heads[:, None], stops[:, None] - 1)], axis=1)
    firsts, lasts = -(-heads // BLOCK), stops // BLOCK
    for run in np.flatnonzero(firsts < lasts):
        found[run] = pick(found[run], pick.reduce(blocks[firsts[run] : lasts[run]]))
    return found


def _short(values: Floats) -> list[float]:
    return [float(f"{value:.6g}") for value in values.tolist()]
