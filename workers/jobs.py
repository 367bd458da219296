"""Claim one job, run it within its time, and settle what becomes of it."""

import logging
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pkgutil import resolve_name
from time import sleep
from uuid import UUID

from django.db import InterfaceError, OperationalError, connection

from adlbench.errors import ADLBenchError
from benchmark_site.files import storage_failure
from benchmark_site.jobs import attempts, rules
from benchmark_site.jobs.models import Job, Queue

# By name, so that a worker loads only its own queue's libraries.
HANDLERS: dict[str, str] = {
    Queue.IMPORTS: "benchmark_site.datasets.importing:import_upload",
    Queue.TRAINING: "workers.training:work",
}
DATABASE_DOWN = (OperationalError, InterfaceError)

log = logging.getLogger(__name__)


class OutOfTime(BaseException):
    """Not an Exception, so that no library on the way up takes it for its own."""


def run_next(queue: str, worker: UUID) -> bool:
    """Whether there was a job."""
    job = attempts.claim(queue, worker)
    if job is None:
        return False
    log.info("%s: attempt %d at %r, folds %s", job, job.attempts, job.subject, job.folds)
    try:
        with _time_limit(rules.soft_limit()):
            resolve_name(HANDLERS[queue])(job)
    except OutOfTime:
        attempts.fail(job, rules.out_of_time())
    except ADLBenchError as error:
        attempts.fail(job, str(error))
    except DATABASE_DOWN:
        raise
    except Exception as error:
        log.exception("%s failed in attempt %d", job, job.attempts)
        attempts.release(job, _explain(error))
    finally:
        with suppress(OSError):  # storage that refuses has failed the job already
            attempts.tidy(job)
    return True


def _explain(error: Exception) -> str:
    """An unforeseen error's own text may hold paths or others' data, so it goes only to the log."""
    if isinstance(error, MemoryError):
        return "It ran out of memory. Try less data or a smaller method."
    if isinstance(error, OSError):
        return storage_failure(error)
    return f"It met an unexpected {type(error).__name__}. The site's operator has the details in the log."


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    def interrupt(*_: object) -> None:
        raise OutOfTime

    previous = signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


@contextmanager
def wait_for_database(worker: UUID) -> Iterator[None]:
    """If the database goes away, wait for it and hand the job back: no sweep frees a live worker's job."""
    try:
        yield
    except DATABASE_DOWN as error:
        log.warning("The database failed, so this worker waits for it: %s", error)
        while True:
            connection.close()
            sleep(1)
            with suppress(*DATABASE_DOWN):
                for job in Job.objects.filter(worker=worker):
                    attempts.release(job, "The site's database failed. Tell its operator, then try again.")
                return
