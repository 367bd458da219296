"""Add work to the queue in the database."""

from benchmark_site.benchmarks.models import Entry
from benchmark_site.datasets.models import Upload
from benchmark_site.jobs.models import Job


def enqueue_import(upload: Upload) -> None:
    Job.objects.create(queue=Job.Queue.IMPORTS, owner=upload.owner, upload=upload)


def enqueue_folds(entry: Entry, folds: list[int]) -> None:
    Job.objects.create(queue=Job.Queue.TRAINING, owner_id=entry.owner_id, entry=entry, folds=folds)
