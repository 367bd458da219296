"""Claim a job, write under its token, and give it back. Locks go subject first, then job."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from uuid import UUID, uuid4

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Count, F, Min, Q
from django.db.models.functions import Now
from django.utils import timezone

from benchmark_site.benchmarks.models import Entry, Fold
from benchmark_site.datasets.models import Dataset
from benchmark_site.files import delete_folder
from benchmark_site.jobs import rules
from benchmark_site.jobs.broker import ring
from benchmark_site.jobs.models import KINDS, Job, Turn

_WITH_SUBJECT = (*KINDS, "entry__benchmark__dataset")


def next_in_turn(queue: str) -> list[tuple[int | None, int]]:
    """Each waiting user and their oldest job: first who has the fewest workers, then who waited longest."""
    users = list(
        Job.objects.filter(queue=queue)
        .values("owner")
        .annotate(oldest=Min("pk", filter=Q(token=None)), running=Count("token"))
        .filter(oldest__isnull=False)
    )
    turns = Turn.objects.filter(queue=queue, user__in=[user["owner"] or 0 for user in users])
    last = {turn.user: turn.at.timestamp() for turn in turns}
    users.sort(key=lambda user: (user["running"], last.get(user["owner"] or 0, 0), user["oldest"]))
    return [(user["owner"], user["oldest"]) for user in users]


def claim(queue: str, worker: UUID) -> Job | None:
    """Start an attempt at the next job, if one waits."""
    while waiting := next_in_turn(queue):
        row = Job.objects.filter(pk=waiting[0][1])
        with transaction.atomic():
            if (job := row.first()) is None or not _lock_subject(job):
                continue
            attempt = {"token": uuid4(), "worker": worker, "claimed_at": Now(), "attempts": F("attempts") + 1}
            if not row.filter(token=None).update(**attempt):
                continue
            job.subject_row().filter(status=Entry.Status.QUEUED).update(status=Entry.Status.RUNNING)
            Turn.objects.bulk_create(
                [Turn(queue=queue, user=job.owner_id or 0, at=timezone.now())],
                update_conflicts=True,
                unique_fields=["queue", "user"],
                update_fields=["at"],
            )
            return row.select_related(*_WITH_SUBJECT).get()
    return None


def _lock_subject(job: Job) -> bool:
    return bool(job.subject_row().select_for_update(no_key=True).values_list("pk"))


@contextmanager
def holding(job: Job) -> Iterator[Job | None]:
    """A transaction with the job as it is now and its subject locked; None if the attempt is stale."""
    with transaction.atomic():
        _lock_subject(job)
        yield job.this_attempt().select_related(*_WITH_SUBJECT).first()


def fail(job: Job, reason: str) -> None:
    """End the job's subject, for a reason that another attempt would not change."""
    with holding(job) as held:
        if held:
            held.subject.fail(reason)
            job.this_attempt().delete()
            _tidy_on_commit(held)


def release(job: Job, reason: str | None) -> None:
    """Put an unfinished job back, or fail it after its last attempt. With no reason, it does not count."""
    with holding(job) as held:
        if held and reason and held.attempts >= rules.ATTEMPTS:
            fail(held, f"It was tried {held.attempts} times. {reason}")
        elif held:
            attempts = held.attempts if reason else held.attempts - 1
            job.this_attempt().update(token=None, worker=None, claimed_at=None, attempts=attempts)
            ring(job.queue)
            _tidy_on_commit(held)


def _tidy_on_commit(job: Job) -> None:
    transaction.on_commit(lambda: tidy(job), robust=True)


def tidy(job: Job) -> None:
    """Delete the files that an ended attempt wrote but did not record."""
    if job.entry:
        dataset = job.entry.benchmark.dataset
        if not Dataset.objects.filter(pk=dataset.pk).exists():
            delete_folder(dataset.folder)
        elif not Fold.objects.filter(entry=job.entry_id, predictions_file=job.predictions_file).exists():
            default_storage.delete(job.predictions_file)
    elif not job.upload:
        written = job.fit_file if job.fitted else job.predictions_file
        recorded = job.subject_row().values_list("file", flat=True).first()
        if recorded is None:
            delete_folder(job.subject.folder)
        elif recorded != written:
            default_storage.delete(written)
    elif not Dataset.objects.filter(key=job.dataset_key(0)).exists():
        for position in count():
            dataset = Dataset(key=job.dataset_key(position))
            stored = default_storage.exists(dataset.recording_file)
            delete_folder(dataset.folder)
            if not stored:
                break
