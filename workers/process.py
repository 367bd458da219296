"""One Celery worker, as its supervisor starts it: `python -m workers.process QUEUE ID`."""

import gc
import logging
import socket
import sys
import warnings
from pkgutil import resolve_name
from threading import Thread
from time import sleep

from django.db import Error as DatabaseError
from django.db import connection

from benchmark_site.children import end_with_parent
from benchmark_site.startup import set_up_django

log = logging.getLogger("workers.process")


def main(queue: str, worker: str) -> None:
    end_with_parent()
    set_up_django()
    from celery import signals
    from celery.exceptions import SecurityWarning

    from benchmark_site.jobs.broker import ring
    from benchmark_site.jobs.models import Queue
    from workers.app import app
    from workers.jobs import HANDLERS

    resolve_name(HANDLERS[queue])
    if queue == Queue.TRAINING:
        resolve_name("workers.training:warm_up")()
    gc.freeze()  # or each full collection walks the libraries' objects in the middle of a fold

    while not _mark_ready(worker):
        sleep(1)
    log.info("The %s worker %s is ready.", queue, worker)
    if queue == Queue.IMPORTS:
        Thread(target=resolve_name("workers.closing:watch"), daemon=True).start()
    signals.worker_ready.connect(lambda **_: ring(queue), weak=False)
    signals.setup_logging.connect(lambda **_: None, weak=False)  # Django's settings have done it
    warnings.filterwarnings("ignore", "You're running the worker with superuser", SecurityWarning)
    # The solo pool runs tasks in this process. Celery's prefork pool would fork after Polars has started
    # its threads, which can deadlock.
    celery = app.Worker(
        hostname=f"{worker}@{socket.gethostname()}",
        queues=[queue],
        pool_cls="solo",
        concurrency=1,
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    celery.start()
    sys.exit(celery.exitcode)


def _mark_ready(worker: str) -> bool:
    """It fails until the database is up and the supervisor has written this worker's row."""
    from benchmark_site.jobs.models import Worker

    try:
        return bool(Worker.objects.filter(pk=worker).update(ready=True))
    except DatabaseError:
        connection.close()
        return False


if __name__ == "__main__":
    main(*sys.argv[1:])
