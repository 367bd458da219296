"""A hold-out whose test days have no labels here, and the same slices once the labels are put back."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl

from adlbench.arrays import Flags
from adlbench.clock import DAY, HOUR, iso_date, wall_clock
from adlbench.errors import InputError
from adlbench.protocols import prepare
from adlbench.protocols.protocol import THROUGH, Protocol
from adlbench.protocols.task import NO_CLASS, Fold, Span, Task
from adlbench.recording import IDLE, Recording, display_names


def prepare_hidden(public: Recording, protocol: Protocol) -> Task:
    """Train on the annotated periods, and test on the others that start on the protocol's test days."""
    local = wall_clock(public.periods["start"].to_numpy(), public.zone)
    ranges = [text.split(THROUGH) for text in protocol.test_days]
    tested = [
        any(ends[0] <= iso_date(day) <= ends[-1] for ends in ranges)
        for day in (local - protocol.day_cut_hour * HOUR) // DAY
    ]
    periods = public.periods.with_columns(pl.col("annotated") | pl.Series(tested))
    task = prepare(replace(public, periods=periods), protocol)
    # A canonical range would take in the days between two test days that were never annotated.
    spelt = task.protocol.model_copy(update={"test_days": protocol.test_days})
    return replace(task, protocol=spelt, holders=None, hidden=True)


def with_truth(task: Task, public: Recording, secret: Recording) -> Task:
    """The task's slices with their real truth. What the labels do not observe is a sequence in no fold.

    Classes that only the test days have come last.
    """
    resident = task.protocol.resident or next(iter(public.residents), None)
    known = prepare(secret, Protocol(rules=task.protocol.rules, resident=resident))
    starts = task.timeline.starts
    at = np.searchsorted(known.timeline.starts, starts).clip(max=len(known.timeline) - 1)
    [fold] = task.folds
    tested = np.zeros(len(starts), bool)
    for index in fold.test:
        tested[task.spans[index].slices] = True
    scored = tested & (known.timeline.starts[at] == starts)
    if not scored.any():
        whose = f" of resident {task.protocol.resident}" if task.protocol.resident else ""
        raise InputError(
            f"these days have no labels{whose}; the labelled days lie between "
            f"{known.days[0]} and {known.days[-1]}"
        )

    # A name that two activities share is shown with the id, so it can differ between the recordings.
    shown = dict(zip((each.id for each in public.activities), display_names(public.activities), strict=True))
    names = {IDLE: IDLE} | {
        name: shown.get(each.id, name)
        for each, name in zip(secret.activities, display_names(secret.activities), strict=True)
    }
    theirs = [names[name] for name in known.classes]
    classes = tuple(dict.fromkeys([*task.classes, *theirs]))
    class_of = np.array([*map(classes.index, theirs), NO_CLASS], np.int16)  # NO_CLASS indexes the last
    truth = np.where(scored, class_of[known.truth[at]], task.truth)
    also_true = None if known.also_true is None else class_of[known.also_true[at]]

    spans = tuple(part for span in task.spans for part in _stretches(span, scored))
    heads = [span.slices.start for span in spans]
    folds = (Fold(np.flatnonzero(~tested[heads]), np.flatnonzero(scored[heads])),)
    return replace(
        task, classes=classes, truth=truth, also_true=also_true, spans=spans, folds=folds, hidden=False
    )


def _stretches(span: Span, scored: Flags) -> list[Span]:
    first, stop = span.slices.start, span.slices.stop
    cuts = (np.flatnonzero(np.diff(scored[span.slices])) + first + 1).tolist()
    return [span._replace(slices=slice(a, b)) for a, b in pairwise([first, *cuts, stop])]
