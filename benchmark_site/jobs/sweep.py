"""Free what was lost and wake idle workers. Any number of sweeps may run at once."""

from collections import Counter

from benchmark_site.jobs import rules
from benchmark_site.jobs.attempts import holding, release
from benchmark_site.jobs.broker import ring
from benchmark_site.jobs.models import Job, Queue, Worker, ago
from benchmark_site.jobs.queue import enqueue_folds


def sweep() -> None:
    if not Job.objects.exists():
        return
    claimed = Job.objects.exclude(token=None)
    for job in claimed.exclude(worker__in=Worker.live().values("pk")):
        release(job, "Its worker stopped answering; the machine may have gone down or run out of memory.")
    resting = Worker.live().filter(ready=True).exclude(pk__in=claimed.values("worker"))
    for queue, idle in Counter(resting.values_list("queue", flat=True)).items():
        if waiting := Job.objects.filter(queue=queue, token=None).count():
            ring(queue, min(idle, waiting))
        elif queue == Queue.TRAINING:
            _share_slow_start(idle)


def _share_slow_start(idle: int) -> None:
    """A run is split by its speed, but idle workers need not wait out a long first fold to learn it."""
    slow = Job.objects.filter(entry__folds_done=0, claimed_at__lt=ago(2 * rules.CHUNK)).order_by("pk")
    if job := next((job for job in slow if len(job.folds) > 1), None):
        with holding(job) as held:
            if held and held.entry:
                held.this_attempt().update(folds=held.folds[:1])
                enqueue_folds(held.entry, held.folds[1:], chunks=idle)
