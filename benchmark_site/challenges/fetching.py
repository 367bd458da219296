"""A challenge for a visitor, and the files that only those who may see its labels get."""

import numpy as np
import polars as pl
from django.core.exceptions import PermissionDenied
from django.http import FileResponse
from django.shortcuts import get_object_or_404

from adlbench.clock import iso_times
from adlbench.export import spreadsheet_safe
from benchmark_site import access
from benchmark_site.challenges import gate
from benchmark_site.challenges.models import Challenge
from benchmark_site.challenges.scoring import true_task
from benchmark_site.datasets.downloads import written


def get_challenge(visitor: access.Visitor, dataset: int, need: access.Need = access.Need.READ) -> Challenge:
    challenges = Challenge.objects.select_related("dataset")
    return get_object_or_404(challenges, dataset=access.get_dataset(visitor, dataset, need))


def get_open_challenge(visitor: access.Visitor, dataset: int) -> Challenge:
    """One whose labels the visitor may see."""
    challenge = get_challenge(visitor, dataset)
    if not gate.sees_labels(visitor, challenge):
        raise PermissionDenied("These labels are hidden until the challenge's owner reveals them.")
    return challenge


def labels(challenge: Challenge) -> FileResponse:
    """The truth of every scored slice, private or not."""
    tables = [pl.DataFrame(schema={"time": pl.String, "activity": pl.String})]
    for board in challenge.boards.all():
        task = true_task(challenge, board)
        slices = np.r_[tuple(task.spans[index].slices for index in task.folds[0].test)]
        table = pl.DataFrame(
            {
                "time": iso_times(task.timeline.starts[slices], task.timeline.zone),
                "activity": pl.Series(task.classes).gather(task.truth[slices]),
            }
        )
        for place, further in enumerate(() if task.also_true is None else task.also_true[slices].T, 2):
            names = pl.Series(f"activity {place}", [*task.classes, None])
            table = table.with_columns(names.gather(further % len(names)))
        resident = task.protocol.resident
        tables.append(table.with_columns(resident=pl.lit(resident)) if resident else table)
    table = spreadsheet_safe(pl.concat(tables, how="diagonal"))
    return written(challenge.dataset, "test-labels.csv", table.write_csv)
