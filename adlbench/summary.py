"""What was read from a home, as plain data: for `adlbench inspect` and the dataset's page."""

from typing import Any

import numpy as np
import polars as pl

from adlbench.clock import DAY, SECOND, iso_times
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
        "readings": readings.height,
        "activities": len(activities),
        "activity_instances": sum(each["instances"] for each in activities),
        "sensor_list": [
            {"id": each.id, "name": name, "numeric": each.numeric, "readings": int(count)}
            for each, name, count in zip(
                recording.sensors, display_names(recording.sensors), per_sensor, strict=True
            )
        ],
        "activity_list": activities,
    }
