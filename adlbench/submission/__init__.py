"""Predictions that were made elsewhere: read, matched to a task's slices by time, and counted like a run."""

import numpy as np

from adlbench.errors import InputError
from adlbench.protocols import Task
from adlbench.readers.delimited import find_header
from adlbench.readers.limits import Limit
from adlbench.readers.source import Source
from adlbench.readers.ucami_slots import slot_separator
from adlbench.run import FoldResult, count_by_day
from adlbench.submission import layouts
from adlbench.submission.matching import Predictions
from adlbench.submission.names import ClassNames, Opener

__all__ = ["Predictions", "fold_results", "read_submission", "size_limit"]


def size_limit(task: Task) -> Limit:
    """Several times what every slice takes, with probabilities written in full."""
    return Limit(2**24 + len(task.timeline) * (200 + 50 * len(task.classes)), "bytes of predictions here")


def read_submission(source: Source, task: Task, recording: Opener) -> Predictions:
    """A class for every slice that the task tests, or an InputError that lists what is wrong."""
    size_limit(task).check(source.size, source.name)
    names = ClassNames(task, recording)
    if header := find_header(source, layouts.find_roles):
        read = layouts.read_intervals if "end" in header.roles else layouts.read_slices
        return read(source, header, task, names)
    if slot_separator(source):
        return layouts.read_blocks(source, task, names)
    raise InputError(
        "this is not a CSV file with the header time,activity or start,end,activity, "
        "nor in the UCAmI Cup's layout; start from the benchmark's template",
        source.name,
    )


def fold_results(task: Task, predictions: Predictions) -> list[FoldResult]:
    results = []
    for index, fold in enumerate(task.folds):
        test = fold.test.tolist()
        spans = [task.spans[i].slices for i in test]
        predicted = [predictions.classes[span] for span in spans]
        shares = predictions.probabilities
        results.append(
            FoldResult(
                fold=index,
                times=np.concatenate([task.timeline.starts[span] for span in spans]),
                predicted=np.concatenate(predicted),
                probabilities=None if shares is None else np.concatenate([shares[span] for span in spans]),
                counts=count_by_day(task, test, predicted),
                seconds=0,
                chosen={},
            )
        )
    return results
