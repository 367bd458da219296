"""The numbers that the job system runs by. Times are in seconds. See docs/architecture.md."""

from django.conf import settings

CHUNK = 1.0
ATTEMPTS = 3
HEARTBEAT = 5
LOST_AFTER = 30
SWEEP = 2
SHIFT = 10  # for how long one Celery task goes on claiming jobs


def soft_limit() -> float:
    return settings.JOB_SECONDS


def hard_limit() -> float:
    return soft_limit() * 1.1 + 2


def visibility_timeout() -> float:
    return hard_limit() + SHIFT + LOST_AFTER


def out_of_time() -> str:
    return (
        f"It ran past the time limit of {soft_limit():,} s for one fold or import. Try less data or "
        "a cheaper method, or ask the site's operator to raise ADLBENCH_JOB_SECONDS."
    )
