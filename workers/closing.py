"""Close challenges on time, beside the import worker's jobs so that no long import holds it up."""

import logging
from time import sleep

from django.db import connection
from django.utils import timezone

from benchmark_site.challenges.models import Challenge
from benchmark_site.challenges.terms import close_due
from benchmark_site.jobs import rules

log = logging.getLogger(__name__)


def watch() -> None:
    while True:
        try:
            sleep(close_or_wait())
        except Exception as error:
            log.warning("Challenges could not be closed, and will be tried again: %r", error)
            connection.close()
            sleep(5)


def close_or_wait() -> float:
    """Seconds to the next closing time, but at most a sweep's beat: an owner may bring one forward."""
    pending = Challenge.objects.filter(final=False, closes_at__isnull=False).exclude(private_days=[])
    closes_at = pending.order_by("closes_at").values_list("closes_at", flat=True).first()
    if closes_at is None:
        return rules.SWEEP
    if (left := (closes_at - timezone.now()).total_seconds()) > 0:
        return min(left, rules.SWEEP)
    close_due()
    return 0
