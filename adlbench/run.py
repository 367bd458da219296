"""One method on one task, a fold at a time. The library, the command line and the workers all use it."""

from collections.abc import Iterable
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np

from adlbench.arrays import Features, Floats, Ints, Labels
from adlbench.errors import TrainingError
from adlbench.method import Method
from adlbench.metrics import confusion
from adlbench.models.base import Setting
from adlbench.models.tuning import build, candidates
from adlbench.protocols import Task
from adlbench.registry import MODELS, REPRESENTATIONS
from adlbench.timeline import Sequence, Timeline
from adlbench.timing_features import Packable


@dataclass(frozen=True, eq=False)
class FoldResult:
    fold: int
    times: Ints  # (test slices,)
    predicted: Labels  # (test slices,)
    probabilities: Floats | None  # (test slices, classes)
    counts: dict[int, Ints]  # (true, predicted) for each test day, by its position in Task.days
    seconds: float
    chosen: dict[str, Any]  # within the training days


def count_by_day(task: Task, spans: Iterable[int], predictions: Iterable[Labels]) -> dict[int, Ints]:
    """Confusion counts for the predictions of some sequences, wherever they were made."""
    counts: dict[int, Ints] = {}
    for index, predicted in zip(spans, predictions, strict=True):
        slices, day, _ = task.spans[index]
        truth = task.scored_truth(slices, predicted)
        counts[day] = counts.get(day, 0) + confusion(truth, predicted, len(task.classes))
    return counts


def features_for(method: Method, timeline: Timeline) -> Features:
    representation = REPRESENTATIONS.find(method.representation)
    if isinstance(representation, Packable) and MODELS.find(method.model).takes_bytes:
        return representation.packed(timeline)
    return representation.compute(timeline)


class Run:
    def __init__(self, task: Task, method: Method) -> None:
        self.task, self.method = task, method
        self.model_class = MODELS.find(method.model)
        self.choices = candidates(self.model_class, method.parameters, method.model)
        self.setting = Setting(task.classes, method.online, method.seed, task.protocol.ranking_metric)
        features = features_for(method, task.timeline)
        self.sequences = [
            Sequence(features[s.slices], task.timeline, s.slices, s.tag, s.day) for s in task.spans
        ]
        self.labels = [task.truth[span.slices] for span in task.spans]

    def fold(self, index: int, probabilities: bool = False) -> FoldResult:
        began = perf_counter()
        train, test = (spans.tolist() for spans in self.task.folds[index])
        model = build(self.model_class, self.choices, self.setting)
        try:
            model.fit([self.sequences[i] for i in train], [self.labels[i] for i in train])
        except TrainingError as error:
            day = self.task.days[self.task.spans[test[0]].day]
            raise TrainingError(f"fold {index + 1} ({day}): {error}") from error
        held_out = [self.sequences[i] for i in test]
        predicted, shares = (
            model.predict_with_probabilities(held_out) if probabilities else (model.predict(held_out), None)
        )
        return FoldResult(
            index,
            np.concatenate([sequence.times for sequence in held_out]),
            np.concatenate(predicted),
            None if shares is None else np.concatenate(shares),
            count_by_day(self.task, test, predicted),
            perf_counter() - began,
            model.chosen,
        )
