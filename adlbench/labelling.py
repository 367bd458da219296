"""What a fitted model says of a recording."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from adlbench.arrays import Floats, Ints, Labels
from adlbench.clock import iso_times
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

    def intervals(self) -> pl.DataFrame:
        """`start, end, activity` for each run of one class, idle too. Half-open, in milliseconds."""
        heads = np.append(True, (np.diff(self.predicted) != 0) | (np.diff(self.starts) != self.length))
        return pl.DataFrame(
            {
                "start": self.starts[heads],
                "end": self.starts[np.roll(heads, -1)] + self.length,
                "activity": pl.Series(self.classes).gather(self.predicted[heads]),
            }
        )

    def seconds(self) -> dict[str, int]:
        """The time given to each class, the longest first."""
        totals = np.bincount(self.predicted, minlength=len(self.classes)) * self.length // 1000
        return {self.classes[label]: int(totals[label]) for label in np.argsort(-totals, kind="stable")}

    def __repr__(self) -> str:
        return f"<Labelling: {len(self.starts):,} slices in {self.intervals().height:,} intervals>"


def dated(intervals: pl.DataFrame, zone: str | None) -> pl.DataFrame:
    """With times in ISO 8601."""
    return intervals.with_columns(
        iso_times(intervals[name].to_numpy(), zone).alias(name) for name in ("start", "end")
    )


def intervals_csv(intervals: pl.DataFrame, zone: str | None, method: str) -> str:
    """A labels file of the plain CSV format, each row of which says that a model made it."""
    marked = dated(intervals, zone).with_columns(origin=pl.lit(f"model-labelled by {method}"))
    return spreadsheet_safe(marked).write_csv()
