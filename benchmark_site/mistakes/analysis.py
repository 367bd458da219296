"""Where an entry is right and wrong, as its pages and the REST routes show it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from django.core.exceptions import PermissionDenied

from adlbench.arrays import Ints
from adlbench.clock import SECOND, iso_times
from adlbench.errors import InputError
from adlbench.events import event_table
from adlbench.metrics import class_scores, day_scores
from benchmark_site import access
from benchmark_site.benchmarks import results
from benchmark_site.benchmarks.models import Entry
from benchmark_site.challenges import gate
from benchmark_site.conflicts import Conflict
from benchmark_site.mistakes.episodes import Found, episodes_on

Row = dict[str, Any]

LEAST_MARGIN = 15  # slices that an episode's window shows on either side


@dataclass(frozen=True)
class Analysis:
    """All of it implies the labels, so get it from `analyse`."""

    entry: Entry
    classes: list[str]
    days: list[str]  # those whose scores may be shown now
    counts: Ints  # (days, true, predicted)

    @cached_property
    def pooled(self) -> Ints:
        return self.counts.sum(axis=0)

    def commonest_mistakes(self, most: int) -> list[Row]:
        wrong = self.pooled - np.diag(self.pooled.diagonal())
        cells = np.argwhere(wrong)[np.argsort(-wrong[wrong > 0], kind="stable")[:most]]
        return [
            {"true": self.classes[row], "predicted": self.classes[column], "slices": int(wrong[row, column])}
            for row, column in cells.tolist()
        ]

    def by_activity(self) -> list[Row]:
        scores = class_scores(self.pooled)._asdict()
        return [{"activity": name} | _at(index, scores) for index, name in enumerate(self.classes)]

    def by_day(self) -> list[Row]:
        scores = {"slices": self.counts.sum(axis=(1, 2))} | day_scores(self.counts)
        return [{"day": day} | _at(index, scores) for index, day in enumerate(self.days)]

    def events(self) -> Row:
        table = event_table(self.on(self.days).episodes, self.classes)
        return {"total": table.drop("activity").sum().row(0, named=True), "activities": table.to_dicts()}

    def on(self, days: list[str]) -> Found:
        return episodes_on(self.entry, days, self.classes)

    def cell(self, true: str, predicted: str) -> "Cell":
        if unknown := [name for name in (true, predicted) if name not in self.classes]:
            raise InputError(f"This benchmark has no class {unknown[0][:100]!r}.")
        return Cell(self, self.classes.index(true), self.classes.index(predicted))


class Cell:
    """The episodes of one cell of the confusion matrix, longest first. Slice it for a page of them."""

    def __init__(self, analysis: Analysis, true: int, predicted: int) -> None:
        per_day = analysis.counts[:, true, predicted]
        self.slices = int(per_day.sum())
        self.order = np.empty(0, np.int64)
        if self.slices:
            self.found = analysis.on([analysis.days[day] for day in np.flatnonzero(per_day)])
            episodes = self.found.episodes
            inside = np.flatnonzero((episodes.true == true) & (episodes.predicted == predicted))
            self.order = inside[np.argsort(-episodes.slices[inside], kind="stable")]

    def __len__(self) -> int:
        return len(self.order)

    def __getitem__(self, page: slice) -> list[Row]:
        if not len(rows := self.order[page]):
            return []
        episodes, days, length, zone = self.found
        start, slices = episodes.start[rows], episodes.slices[rows]
        end, margin = start + slices * length, np.maximum(slices // 2, LEAST_MARGIN) * length
        columns = {
            "day": [days[sequence] for sequence in episodes.sequence[rows]],
            "start": iso_times(start, zone),
            "end": iso_times(end, zone),
            "slices": slices.tolist(),
            "seconds": (slices * length / SECOND).tolist(),
            "window_start": iso_times(start - margin, zone),
            "window_end": iso_times(end + margin, zone),
        }
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _at(index: int, columns: dict[str, Any]) -> Row:
    return {name: values[index].item() for name, values in columns.items()}


def analyse(visitor: access.Visitor, entry: Entry) -> Analysis:
    if not gate.sees_truth(visitor, entry.benchmark):
        raise PermissionDenied("The labels of this challenge are hidden, and this would give them away.")
    if entry.status != Entry.Status.DONE:
        raise Conflict(f"This entry has no scores: its status is {entry.status}.")
    return Analysis(entry, results.scored_classes(entry.benchmark), *results.day_counts(entry))


def get_analysis(visitor: access.Visitor, pk: int) -> Analysis:
    return analyse(visitor, access.get_entry(visitor, pk))
