"""How the site is doing, for its page and for REST. Ages are by the database's clock, as heartbeats are."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Count, F, Min, Q, Sum
from django.db.models.functions import Coalesce, Now
from django.http import Http404

from benchmark_site.access import Visitor
from benchmark_site.accounts.models import User
from benchmark_site.benchmarks.models import Entry
from benchmark_site.datasets.models import Upload
from benchmark_site.jobs import rules
from benchmark_site.jobs.models import KINDS, Job, Queue, Worker
from benchmark_site.operations import limits
from benchmark_site.recognisers.models import FittedModel, Labelling

FAILURES, FAILURES_FOR = 20, timedelta(days=7)
USERS = 50
NOUNS = {"entry": "run", "upload": "import", "fitted": "fit", "labelling": "labelling"}


@dataclass(frozen=True)
class JobState:
    id: int
    kind: str
    name: str
    user: str | None
    attempts: int
    seconds: float  # since a worker took it, or since it was queued


@dataclass(frozen=True)
class WorkerState:
    id: UUID
    queue: str
    host: str
    pid: int
    state: str  # starting, ready or lost
    heartbeat_seconds: float
    job: JobState | None


@dataclass(frozen=True)
class QueueState:
    name: str
    ready_workers: int
    running: int
    waiting: int
    oldest: JobState | None


@dataclass(frozen=True)
class Failure:
    kind: str
    id: int
    name: str
    user: str | None
    at: datetime
    reason: str


@dataclass(frozen=True)
class SiteStatus:
    queues: list[QueueState]
    workers: list[WorkerState]
    failures: list[Failure]
    stored_bytes: int
    users: list[limits.Usage]  # those who store the most


def status_for(visitor: Visitor) -> SiteStatus:
    if not visitor.is_staff:
        raise Http404
    waiting = Q(token=None)
    counts = Job.objects.values("queue").annotate(
        running=Count("token"), waiting=Count("pk", filter=waiting), oldest=Min("pk", filter=waiting)
    )
    depths: dict[str, Any] = {row["queue"]: row for row in counts}
    shown = Job.objects.filter(~waiting | Q(pk__in=[row["oldest"] for row in depths.values()]))
    jobs = list(
        shown.select_related("owner", *KINDS, "labelling__dataset", "labelling__upload").annotate(
            age=Now() - Coalesce("claimed_at", "created_at")
        )
    )
    states = {job.pk: _job(job, job.age) for job in jobs}
    workers = _workers({job.worker: states[job.pk] for job in jobs})
    queues = []
    for name in Queue.values:
        depth = depths.get(name, {"running": 0, "waiting": 0, "oldest": None})
        ready = sum(worker.queue == name and worker.state == "ready" for worker in workers)
        queues.append(
            QueueState(name, ready, depth["running"], depth["waiting"], states.get(depth["oldest"]))
        )
    stored = limits.charges().values("owner").annotate(total=Sum("size")).order_by("-total", "owner")
    totals = dict(stored.values_list("owner", "total"))
    users = limits.with_usage(User.objects.filter(pk__in=list(totals)[:USERS])).order_by("-stored", "pk")
    return SiteStatus(queues, workers, _failures(), sum(totals.values()), list(map(limits.usage_from, users)))


def _job(job: Job, age: timedelta) -> JobState:
    user = job.owner.username if job.owner else None
    return JobState(job.pk, NOUNS[job.kind], str(job.subject), user, job.attempts, age.total_seconds())


def _workers(jobs: dict[UUID | None, JobState]) -> list[WorkerState]:
    workers = []
    for worker in Worker.objects.annotate(age=Now() - F("seen_at")).order_by("queue", "host", "pid"):
        age = worker.age.total_seconds()
        state = "lost" if age >= rules.LOST_AFTER else "ready" if worker.ready else "starting"
        workers.append(
            WorkerState(worker.id, worker.queue, worker.host, worker.pid, state, age, jobs.get(worker.id))
        )
    return workers


def _failures() -> list[Failure]:
    """Only a run records when it failed, so the others go by when they began."""
    sources: dict[str, Any] = {
        "entry": Entry.objects.annotate(at=F("finished_at"), who=F("owner__username")),
        "upload": Upload.objects.annotate(at=F("created_at"), who=F("owner__username")),
        "fitted": FittedModel.objects.annotate(
            at=Coalesce("finished_at", "created_at"), who=F("owner__username")
        ),
        "labelling": Labelling.objects.select_related("dataset", "upload").annotate(
            at=F("created_at"), who=F("fitted__owner__username")
        ),
    }
    failures = [
        Failure(NOUNS[kind], row.pk, str(row), row.who, row.at, row.error)
        for kind, rows in sources.items()
        for row in rows.filter(status="failed", at__gt=Now() - FAILURES_FOR).order_by("-at")[:FAILURES]
    ]
    return sorted(failures, key=lambda failure: failure.at, reverse=True)[:FAILURES]
