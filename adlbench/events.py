"""Episodes, and the event-level scores of Ward, Lukowicz and Gellersen.

"Performance metrics for activity recognition", ACM Transactions on Intelligent Systems and Technology, 2011.
An event is a run of one class within a sequence, in the truth or in the predictions. An episode is a run in
which neither changes, so a true and a predicted event of one class overlap in one episode or not at all.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from adlbench.arrays import Flags, Ints, Labels
from adlbench.evaluation import Result
from adlbench.protocols import Task

TRUE_EVENTS = ("correct", "deleted", "fragmented", "merged", "fragmented_and_merged")
PREDICTED_EVENTS = ("inserted", "fragmenting", "merging", "fragmenting_and_merging")


class Episodes(NamedTuple):
    """Each is (episodes,), in order of time."""

    start: Ints
    slices: Ints
    true: Labels  # what the prediction is scored against, as in the confusion matrix
    predicted: Labels
    sequence: Ints  # position in Task.spans


def find_episodes(task: Task, sequences: Sequence[int], predicted: Labels) -> Episodes:
    """`predicted` holds the slices of these positions in `task.spans`, one sequence after another."""
    spans = [task.spans[index].slices for index in sequences]
    heads = np.cumsum([0, *(span.stop - span.start for span in spans)])
    parts = np.split(predicted, heads[1:-1])
    truth = np.concatenate([task.scored_truth(*pair) for pair in zip(spans, parts, strict=True)])
    opens = _changes(truth) | _changes(predicted)
    opens[heads[:-1]] = True
    first = np.flatnonzero(opens)
    within = np.searchsorted(heads, first, "right") - 1
    shift = np.array([span.start for span in spans]) - heads[:-1]
    return Episodes(
        task.timeline.starts[first + shift[within]],
        np.diff(first, append=len(truth)),
        truth[first],
        predicted[first],
        np.array(sequences)[within],
    )


def _changes(values: Labels | Ints) -> Flags:
    return np.append(True, values[1:] != values[:-1])


def event_counts(true: Labels, predicted: Labels, sequence: Ints, classes: int) -> dict[str, Ints]:
    """Each class's events of each kind, from the columns of `Episodes`.

    A correct event pairs one true event with one predicted event, so it counts on both sides.
    """
    opens = [_changes(labels) | _changes(sequence) for labels in (true, predicted)]
    # The true and the predicted event of each overlap.
    of_truth, of_prediction = ((np.cumsum(flags) - 1)[true == predicted] for flags in opens)
    true_class, predicted_class = true[opens[0]], predicted[opens[1]]
    pieces = np.bincount(of_truth, minlength=len(true_class))
    covered = np.bincount(of_prediction, minlength=len(predicted_class))
    fragmented, merging = pieces > 1, covered > 1
    merged, fragmenting = np.zeros_like(fragmented), np.zeros_like(merging)
    merged[of_truth[merging[of_prediction]]] = True
    fragmenting[of_prediction[fragmented[of_truth]]] = True

    def tally(labels: Labels, found: Flags, in_pieces: Flags, joined: Flags) -> Ints:
        """(5, classes): correct, without an overlap, in pieces, joined, and both."""
        kind = np.where(found, in_pieces + 2 * joined + (in_pieces | joined), 1)
        return np.bincount(kind * classes + labels, minlength=5 * classes).reshape(5, classes)

    truths = tally(true_class, pieces > 0, fragmented, merged)
    predictions = tally(predicted_class, covered > 0, fragmenting, merging)
    return {
        "true_events": truths.sum(axis=0),
        **dict(zip(TRUE_EVENTS, truths, strict=True)),
        "predicted_events": predictions.sum(axis=0),
        **dict(zip(PREDICTED_EVENTS, predictions[1:], strict=True)),
    }


def event_table(episodes: Episodes, classes: Sequence[str]) -> pl.DataFrame:
    """A row of `event_counts` for each class, named in `activity`."""
    counts = event_counts(episodes.true, episodes.predicted, episodes.sequence, len(classes))
    return pl.DataFrame({"activity": classes, **counts})


def event_scores(result: Result) -> pl.DataFrame:
    """The events of each activity in a result of `adlbench.evaluate`. A column's sum is the total."""
    task = result.task
    sequences = [index for fold in result.folds for index in task.folds[fold.fold].test.tolist()]
    predicted = np.concatenate([fold.predicted for fold in result.folds])
    return event_table(find_episodes(task, sequences, predicted), task.classes)
