"""Run waiting jobs in the test's own process, through the workers' real code."""

from uuid import uuid4

from benchmark_site.jobs.models import Queue
from workers.jobs import run_next


def drain():
    """Run jobs until none waits, and return how many attempts that took."""
    worker, attempts = uuid4(), 0
    while any(run_next(queue, worker) for queue in Queue):
        attempts += 1
    return attempts
