"""What was read from a home, as plain data: for `adlbench inspect` and the dataset's page."""

from typing import Any

import numpy as np
import polars as pl

from adlbench.clock import DAY, SECOND, iso_times
from adlbench.protocols.ucami import annotated_slots
from adlbench.recording import Recording, display_names, is_idle


def summarise(recording: Recording) -> dict[str, Any]:
    readings, labels = recording.readings, recording.labels
    per_sensor = np.bincount(readings["sensor"].to_numpy(), minlength=len(recording.sensors))
    activity = labels["activity"].to_numpy()
    instances = np.bincount(activity, minlength=len(recording.activities))
    seconds = np.bincount(activity, (labels["end"] - labels["start"]).to_numpy() / SECOND, len(instances))
    activities: list[dict[str, Any]] = [
        {"id": each.id, "name": name, "instances": int(count), "seconds": float(total)}
        for each, name, count, total in zip(
            recording.activities, display_names(recording.activities), instances, seconds, strict=True
        )
        if not is_idle(each)
    ]
    times = pl.concat([readings["time"], readings["end"], labels["start"], labels["end"]])
    span = np.array([times.min(), times.max()], np.int64)
    start, end = iso_times(span, recording.zone)
    return {
        "name": recording.origin.name,
        "format": recording.origin.format,
        "simulated": recording.origin.simulated,
        "start": start,
        "end": end,
        "days": float(span[1] - span[0]) / DAY,
        "zone": recording.zone,
        "residents": recording.residents,
        "sensors": len(recording.sensors),
        "binary_sensors": sum(not each.numeric for each in recording.sensors),
        "numeric_sensors": sum(each.numeric for each in recording.sensors),
        "readings": readings.height,
        "activities": len(activities),
        "activity_instances": sum(each["instances"] for each in activities),
        "periods": recording.periods.height,
        "unannotated_periods": recording.periods.filter(~pl.col("annotated")).height,
        "slots": _slot_counts(recording),
        "sensor_list": [
            {"id": each.id, "name": name, "numeric": each.numeric, "kind": each.kind, "readings": int(count)}
            for each, name, count in zip(
                recording.sensors, display_names(recording.sensors), per_sensor, strict=True
            )
        ],
        "activity_list": activities,
    }


def _slot_counts(recording: Recording) -> dict[str, int] | None:
    if recording.slots.is_empty():
        return None
    labels = annotated_slots(recording).group_by("start").agg(pl.col("activity").count())["activity"]
    return {
        "annotated": len(labels),
        "with_no_label": int((labels == 0).sum()),
        "with_several_labels": int((labels > 1).sum()),
        "unannotated": recording.slots["start"].n_unique() - len(labels),
    }
