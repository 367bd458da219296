"""Why a job's subject is waiting, in words for its page."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain, zip_longest
from typing import Any

from django.contrib.humanize.templatetags.humanize import ordinal
from django.db.models import Count, Min

from benchmark_site.benchmarks.models import Entry
from benchmark_site.datasets.models import Upload
from benchmark_site.jobs.attempts import next_in_turn
from benchmark_site.jobs.models import KINDS, Job, Queue, Subject, Worker

NO_WORKER = "No worker is up. This goes on as soon as one is."
STARTING = "The workers are starting."


def why_waiting(subject: Subject) -> str:
    """Empty if it is being worked on, or has ended."""
    if isinstance(subject, Upload):
        queue, active = Queue.IMPORTS, subject.status == Upload.Status.IMPORTING
    else:
        queue, active = Queue.TRAINING, subject.active
    kind = next(kind for kind, model in KINDS.items() if isinstance(subject, model))
    return _reasons(queue, kind, [subject.pk] if active else []).get(subject.pk, "")


def waiting_reasons(entries: Iterable[Entry]) -> dict[int, str]:
    """By primary key, for those entries that wait. It takes at most four queries."""
    return _reasons(Queue.TRAINING, "entry", [entry.pk for entry in entries if entry.active])


def _reasons(queue: str, kind: str, wanted: list[int]) -> dict[int, str]:
    if not wanted:
        return {}
    ready = set(Worker.live().filter(queue=queue).values_list("ready", flat=True))
    if True not in ready:
        return dict.fromkeys(wanted, STARTING if ready else NO_WORKER)
    places = {row[kind]: place for place, row in enumerate(_line(queue), 1)}
    return {
        pk: f"{'Next' if places[pk] == 1 else ordinal(places[pk])} in the queue."
        for pk in wanted
        if pk in places
    }


def _line(queue: str) -> list[Mapping[str, Any]]:
    """The subjects that no worker has, in the order in which they get one if users keep taking turns."""
    waiting = (
        Job.objects.filter(queue=queue)
        .values("owner", *KINDS)
        .annotate(oldest=Min("pk"), running=Count("token"))
        .filter(running=0)
        .order_by("oldest")
    )
    by_owner = defaultdict(list)
    for row in waiting:
        by_owner[row["owner"]].append(row)
    rounds = zip_longest(*(by_owner[owner] for owner, _ in next_in_turn(queue)))
    return [row for row in chain.from_iterable(rounds) if row is not None]
