"""What a fitted model says of a recording."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from adlbench.arrays import Flags, Floats, Ints, Labels
from adlbench.clock import SECOND, iso_times
from adlbench.export import spreadsheet_safe


@dataclass(frozen=True, eq=False, repr=False)
class Labelling:
    starts: Ints  # (slices,), rising, with gaps where nothing was observed
    length: int  # of a slice, in milliseconds
    predicted: Labels  # (slices,), positions in `classes`
    probabilities: Floats | None  # (slices, classes)
    classes: tuple[str, ...]
    unknown_sensors: tuple[str, ...]  # the recording's that the model has never seen; they are left out
    silent_sensors: tuple[str, ...]  # the model's that have no reading in the recording
    zone: str | None

    @cached_property
    def _heads(self) -> Flags:
        return np.append(True, (np.diff(self.predicted) != 0) | (np.diff(self.starts) != self.length))

    def intervals(self) -> pl.DataFrame:
        """`start, end, activity` for each run of one class, idle too. Half-open, in milliseconds."""
        heads = self._heads
        return pl.DataFrame(
            {
                "start": self.starts[heads],
                "end": self.starts[np.roll(heads, -1)] + self.length,
                "activity": pl.Series(self.classes).gather(self.predicted[heads]),
            }
        )

    def activities(self) -> pl.DataFrame:
        """`activity, intervals, seconds, share` for each class, the longest first."""
        classes = len(self.classes)
        slices = np.bincount(self.predicted, minlength=classes)
        table = {
            "activity": self.classes,
            "intervals": np.bincount(self.predicted[self._heads], minlength=classes),
            "seconds": slices * self.length // SECOND,
            "share": slices / len(self.predicted),
        }
        return pl.DataFrame(table).sort("seconds", descending=True, maintain_order=True)

    def summary(self) -> dict[str, Any]:
        """All but the intervals, as plain data."""
        start, end = iso_times(np.array([self.starts[0], self.starts[-1] + self.length]), self.zone)
        return {
            "start": start,
            "end": end,
            "zone": self.zone,
            "slices": len(self.starts),
            "interval_count": int(self._heads.sum()),
            "classes": list(self.classes),
            "activities": self.activities().to_dicts(),
            "unknown_sensors": list(self.unknown_sensors),
            "silent_sensors": list(self.silent_sensors),
        }

    def __repr__(self) -> str:
        return f"<Labelling: {len(self.starts):,} slices in {self._heads.sum():,} intervals>"


def dated(intervals: pl.DataFrame, zone: str | None) -> pl.DataFrame:
    """With times in ISO 8601."""
    return intervals.with_columns(
        iso_times(intervals[name].to_numpy(), zone).alias(name) for name in ("start", "end")
    )


def intervals_csv(intervals: pl.DataFrame, zone: str | None, method: str) -> str:
    """A labels file of the plain CSV format, each row of which says that a model made it."""
    marked = dated(intervals, zone).with_columns(origin=pl.lit(f"model-labelled by {method}"))
    return spreadsheet_safe(marked).write_csv()
