"""The doorbell. A message says only "look at this queue", so losing or repeating one does no harm."""

import logging
from collections import Counter
from functools import cache
from queue import SimpleQueue
from threading import Thread

from celery import Celery
from django.conf import settings
from django.db import transaction

from benchmark_site.jobs import rules

TASK = "adlbench.work"
MOST_RINGS = 32  # at a time; the sweep wakes any workers beyond these

log = logging.getLogger(__name__)


def make_app() -> Celery:
    # Celery's Django fix-up would load every page's code and reconnect to the database for each task.
    app = Celery("adlbench", fixups=[], set_as_current=False)
    app.conf.update(
        task_acks_late=True,
        task_ignore_result=True,
        task_publish_retry=False,
        # The solo pool fetches nothing while a task runs, so it needs no count of prefetched ones. With a
        # count, an ack that fails while Redis is down keeps its place, and the worker never listens again.
        worker_prefetch_multiplier=0,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
    )
    if settings.REDIS_URL:
        app.conf.broker_url = settings.REDIS_URL
        app.conf.broker_transport_options = {
            "visibility_timeout": rules.visibility_timeout(),
            "global_keyprefix": "adlbench:",
            "socket_connect_timeout": 2,
            "socket_timeout": 10,
        }
    else:
        folder = settings.DATA_DIR / "broker"
        folder.mkdir(exist_ok=True)
        app.conf.broker_url = "filesystem://localhost"
        app.conf.broker_transport = "benchmark_site.jobs.transport:Transport"
        app.conf.broker_transport_options = {"data_folder_in": str(folder), "data_folder_out": str(folder)}
    return app


def ring(queue: str, times: int = 1) -> None:
    """Wake workers once the transaction commits. A thread publishes, so a dead broker holds nobody up."""
    transaction.on_commit(lambda: _outbox().put(Counter({str(queue): times})))


@cache
def _outbox() -> SimpleQueue[Counter[str]]:
    outbox: SimpleQueue[Counter[str]] = SimpleQueue()
    Thread(target=_publish, args=(outbox,), name="doorbell", daemon=True).start()
    return outbox


def _publish(outbox: SimpleQueue[Counter[str]]) -> None:
    app, working = make_app(), True
    while rings := outbox.get():
        while not outbox.empty():
            rings += outbox.get()
        try:
            for queue, times in rings.items():
                for _ in range(min(times, MOST_RINGS)):
                    app.send_task(TASK, [queue], queue=queue)
            working = True
        except Exception as error:  # each transport has errors of its own, and the sweep rings again
            if working:
                log.warning("The broker cannot be reached, so jobs wait until it is back: %s", error)
            working = False
