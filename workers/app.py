"""The Celery app and its one task: work through a queue in the database."""

from time import monotonic
from uuid import UUID

from celery import Task
from django.db import close_old_connections

from benchmark_site.jobs import rules
from benchmark_site.jobs.broker import TASK, make_app, ring
from workers.jobs import run_next, wait_for_database

app = make_app()


@app.task(name=TASK, bind=True)
def work(task: Task, queue: str) -> None:
    """Going straight on to the next job saves a trip to the broker, and makes up for lost messages."""
    worker = UUID(task.request.hostname.partition("@")[0])
    close_old_connections()
    began = monotonic()
    with wait_for_database(worker):
        while run_next(queue, worker):
            if monotonic() - began > rules.SHIFT:
                ring(queue)
                break
