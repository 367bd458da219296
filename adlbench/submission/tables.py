"""What people need to train elsewhere. Each table comes in pieces, so that none is ever in memory whole."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import IO, Literal

import numpy as np
import polars as pl
from polars.io.plugins import register_io_source

from adlbench.arrays import Ints
from adlbench.clock import iso_times
from adlbench.export import csv_time_format, spreadsheet_safe
from adlbench.protocols import Task
from adlbench.protocols.task import NO_CLASS
from adlbench.recording import display_names
from adlbench.registry import REPRESENTATIONS
from adlbench.submission.matching import NO_FOLD, testing_fold
from adlbench.submission.names import PROBABILITY, ClassNames

Kind = Literal["csv", "parquet"]
Pieces = Iterator[pl.DataFrame]
CELLS_AT_ONCE = 1_000_000
PIECES_IN_A_ROW_GROUP = 10
_CUP_PERIODS = {"morning": "A", "afternoon": "B", "evening": "C"}


def write(pieces: Pieces, file: IO[bytes], kind: Kind, zone: str | None) -> None:
    if kind == "csv":
        for position, piece in enumerate(pieces):
            times = csv_time_format(zone)
            text = spreadsheet_safe(piece).write_csv(include_header=not position, datetime_format=times)
            file.write(text.encode())
        return
    first = next(pieces)
    # The sink takes every row and column, so the source has no filter to heed.
    source = register_io_source(lambda *_: chain([first], pieces), schema=first.schema)
    source.sink_parquet(file, row_group_size=PIECES_IN_A_ROW_GROUP * first.height)


def _pieces(rows: int, width: int) -> Iterator[slice]:
    step = max(CELLS_AT_ONCE // max(width, 10), 1)
    return (slice(first, min(first + step, rows)) for first in range(0, rows, step))


def _times(times: Ints, zone: str | None) -> pl.Series:
    moments = pl.Series("time", times).cast(pl.Datetime("ms"))
    return moments.dt.convert_time_zone(zone) if zone else moments


def _named(names: Sequence[str | None], positions: Ints) -> pl.Series:
    """Null where the position is negative."""
    return pl.Series([*names, None], dtype=pl.String).gather(np.where(positions < 0, len(names), positions))


def folds(task: Task) -> Pieces:
    """The days that each fold trains on and tests."""
    day_of_span = np.array([span.day for span in task.spans])
    for rows in _pieces(len(task.folds), 3 * len(task.days)):
        yield pl.concat(
            pl.DataFrame({"day": _named(task.days, np.unique(day_of_span[spans]))}).select(
                fold=pl.lit(number), day="day", role=pl.lit(role)
            )
            for number, fold in enumerate(task.folds[rows], rows.start + 1)
            for role, spans in fold._asdict().items()
        )


def slices(task: Task, revealed: Task | None = None) -> Pieces:
    """`revealed` has the same slices, with the labels that were hidden for those that it tests."""
    timeline, fold, known = task.timeline, testing_fold(task), revealed or task
    stops, days = np.array([(span.slices.stop, span.day) for span in task.spans]).T
    tags = [span.tag for span in task.spans]
    labels = {"activity": known.truth}
    withheld = (fold != NO_FOLD) & (known.hidden | (testing_fold(known) == NO_FOLD))
    for number, also in enumerate([] if known.also_true is None else known.also_true.T, 2):
        if (also[~withheld] != NO_CLASS).any():
            labels[f"activity_{number}"] = also
    for rows in _pieces(len(timeline), 5 + len(labels)):
        span = np.searchsorted(stops, np.arange(rows.start, rows.stop), side="right")
        yield pl.DataFrame(
            {
                "time": _times(timeline.starts[rows], timeline.zone),
                "day": _named(task.days, days[span]),
                "sequence": span + 1,
                "tag": _named(tags, span),
                "fold": pl.Series(fold[rows] + 1).replace(NO_FOLD + 1, None),
            }
            | {
                name: _named(known.classes, np.where(withheld[rows], NO_CLASS, classes[rows]))
                for name, classes in labels.items()
            }
        )


def features(task: Task, representation: str) -> Pieces:
    timeline = task.timeline
    matrix = REPRESENTATIONS.find(representation).compute(timeline)
    sensors = display_names(timeline.sensors)
    # A prefix keeps a sensor's name from being taken for a formula, or for the column `time`.
    names = [f"{block}:{sensor}" for block in representation.split("+") for sensor in sensors]
    if len(names) != matrix.shape[1]:
        names = [f"{representation}:{number}" for number in range(1, matrix.shape[1] + 1)]
    for rows in _pieces(len(timeline), len(names)):
        table = pl.DataFrame(dict(zip(names, matrix[rows].T, strict=True)))
        yield pl.DataFrame([_times(timeline.starts[rows], timeline.zone), *table])


def template(task: Task) -> Pieces:
    times = task.timeline.starts[testing_fold(task) != NO_FOLD]
    for rows in _pieces(len(times), 2):
        yield (
            _times(times[rows], task.timeline.zone).to_frame().with_columns(activity=pl.lit(None, pl.String))
        )


def predictions(task: Task, stored: pl.DataFrame) -> Pieces:
    """From `time`, `predicted` and perhaps `probabilities`, a table that can be submitted as it is."""
    for rows in _pieces(stored.height, 2 + len(task.classes)):
        piece = stored[rows]
        table = {
            "time": _times(piece["time"].to_numpy(), task.timeline.zone),
            "activity": _named(task.classes, piece["predicted"].to_numpy()),
        }
        if "probabilities" in piece.columns:
            for name, shares in zip(task.classes, piece["probabilities"].to_numpy().T, strict=False):
                table[PROBABILITY + name] = pl.Series(shares)
        yield pl.DataFrame(table)


def write_cup_template(names: ClassNames, file: IO[bytes]) -> None:
    """A block for each period to predict, with an empty column for each activity."""
    task = names.task
    ids = {index: activity.id for activity, index in reversed(names.class_of.items()) if index}
    header = spreadsheet_safe(pl.DataFrame({"id": sorted(ids.values())}))["id"].to_list()
    gaps = ";" * len(header)
    for index in sorted(np.concatenate([fold.test for fold in task.folds]).tolist()):
        span = task.spans[index]
        times = iso_times(task.timeline.starts[span.slices], task.timeline.zone).str.replace("T", " ")
        title = f"{task.days[span.day]}-{_CUP_PERIODS.get(span.tag or '', 'A')}"
        lines = [title + gaps, ";".join(["Timestamp", *header]), *(time + gaps for time in times), gaps]
        file.write("".join(f"{line}\n" for line in lines).encode())
