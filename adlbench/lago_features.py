"""The features of Lago and Inoue (2018), section 3. The previous activity is added by `neural-hmm`."""

import numpy as np
import polars as pl

from adlbench.arrays import Features, Floats
from adlbench.representations import Representation, binary_matrix
from adlbench.timeline import Marks, Timeline

WITHOUT_EVENTS = ("beacon", "floor", "acceleration")
WITH_STATE = ("contact", "pressure")


def lago_features(timeline: Timeline) -> Features:
    """Event counts, last states, nearness to beacons, and the correlation of these with the slice before."""
    sensors = list(enumerate(timeline.sensors))
    counted = [n for n, each in sensors if each.kind not in WITHOUT_EVENTS]
    held = [n for n, each in sensors if each.kind in WITH_STATE or not (each.kind or each.numeric)]
    beacons = [n for n, each in sensors if each.kind == "beacon"]
    features = np.zeros((len(timeline), len(counted) + len(held) + len(beacons) + 1), np.float32)
    events, states, near, correlation = np.split(
        features, np.cumsum([len(counted), len(held), len(beacons)]), axis=1
    )
    sensor, first, last = timeline.change_marks()
    kept = (first <= last) & (first >= 0) & (first < len(timeline)) & np.isin(sensor, counted)
    np.add.at(events, (first[kept], np.searchsorted(counted, sensor[kept])), 1)
    states[:] = _on_at_end(timeline)[:, held]
    if beacons:
        slices, sensor = _near(timeline, beacons).to_numpy().T
        near[slices, np.searchsorted(beacons, sensor)] = 1
    correlation[1:, 0] = _correlations(features[:, :-1]) * (np.diff(timeline.period) == 0)
    return features


def _on_at_end(timeline: Timeline) -> Features:
    """A change on a boundary belongs to the slice that starts there."""
    sensor, on, off = timeline.on_intervals
    first, stop = (np.searchsorted(timeline.starts + timeline.length, t, side="right") for t in (on, off))
    return binary_matrix(timeline, Marks(sensor, first, stop - 1))


def _near(timeline: Timeline, beacons: list[int]) -> pl.DataFrame:
    """`slice, sensor` wherever a beacon's mean RSSI is above its threshold."""
    readings = timeline.readings.filter(pl.col("sensor").is_in(beacons))
    time = readings["time"].to_numpy()
    first, last = timeline.slices_between(time, time)
    inside = readings.with_columns(slice=first).filter(first <= last)
    means = inside.group_by("slice", "sensor").agg(pl.col("value").cast(pl.Float64).mean())
    thresholds = np.array([each.threshold for each in timeline.sensors])[means["sensor"].to_numpy()]
    return means.filter(means["value"].to_numpy() > thresholds).select("slice", "sensor").cast(pl.Int64)


def _correlations(rows: Features) -> Floats:
    """Pearson's r of each row with the next; 0 if either is constant. Whole numbers keep the sums exact."""
    width, sums = rows.shape[1], rows.sum(axis=1, dtype=float)
    spread = width * np.einsum("tf,tf->t", rows, rows, dtype=float) - sums**2
    shared = width * np.einsum("tf,tf->t", rows[1:], rows[:-1], dtype=float) - sums[1:] * sums[:-1]
    scale = np.sqrt(spread[1:] * spread[:-1])
    return np.divide(shared, scale, out=np.zeros_like(shared), where=scale > 0)


LAGO = Representation(
    "Events per sensor, last states, near beacons, and the correlation with the previous slice.",
    lago_features,
    "real",
)
