"""Add work to the queue in the database."""

from math import ceil

from benchmark_site.benchmarks.models import Entry
from benchmark_site.datasets.models import Upload
from benchmark_site.jobs import rules
from benchmark_site.jobs.broker import ring
from benchmark_site.jobs.models import Job, Queue
from benchmark_site.recognisers.models import FittedModel


def enqueue_import(upload: Upload) -> None:
    Job.objects.create(queue=Queue.IMPORTS, owner_id=upload.owner_id, upload=upload)
    ring(Queue.IMPORTS)


def enqueue_fit(fitted: FittedModel) -> None:
    Job.objects.create(queue=Queue.TRAINING, owner_id=fitted.owner_id, fitted=fitted)
    ring(Queue.TRAINING)


def enqueue_labellings(fitted: FittedModel) -> None:
    """Those that wait for nothing but this fit, whose row the caller has locked."""
    waiting = fitted.waiting_labellings().order_by("pk")
    jobs = Job.objects.bulk_create(
        Job(queue=Queue.TRAINING, owner_id=fitted.owner_id, labelling=each) for each in waiting
    )
    if jobs:
        ring(Queue.TRAINING, len(jobs))


def enqueue_folds(entry: Entry, folds: list[int], chunks: int | None = None) -> None:
    """By default in chunks of about a second at the entry's speed so far, or in one if it has none yet."""
    if not folds:
        return
    if chunks is None:
        chunks = int(len(folds) * entry.seconds / max(entry.folds_done, 1) / rules.CHUNK)
    size = ceil(len(folds) / max(chunks, 1))
    jobs = Job.objects.bulk_create(
        Job(queue=Queue.TRAINING, owner_id=entry.owner_id, entry=entry, folds=folds[first : first + size])
        for first in range(0, len(folds), size)
    )
    ring(Queue.TRAINING, len(jobs))
