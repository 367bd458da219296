"""Close challenges on time, beside the import worker's jobs so that no long import holds it up."""

import logging
from time import sleep

from django.db import connection

from benchmark_site.challenges.terms import close_due

LOOK_EVERY = 0.5  # seconds

log = logging.getLogger(__name__)


def watch() -> None:
    while True:
        sleep(LOOK_EVERY)
        try:
            close_due()
        except Exception as error:
            log.warning("Challenges could not be closed, and will be tried again: %r", error)
            connection.close()
            sleep(5)
