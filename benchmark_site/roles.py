"""The parts of `adlbench serve`, each as a process of its own. See docs/deployment.md."""

import logging
import os
import sys
from pathlib import Path
from time import monotonic

from django.conf import settings
from django.db import Error as DatabaseError

from adlbench.errors import InputError
from benchmark_site.children import ONE_THREAD
from benchmark_site.jobs import rules
from benchmark_site.jobs.models import Worker
from benchmark_site.jobs.supervisor import Supervisor
from benchmark_site.serve import cores, listen

MOST_BY_DEFAULT = 4  # web processes; each may hold 6 connections to the database
GRACE = 20  # seconds for requests under way at a stop

log = logging.getLogger(__name__)


def web(host: str, port: int, processes: int | None) -> None:
    """Become Gunicorn, anew: it forks, which this process may not once it has imported Polars."""
    processes = processes or (min(cores(), MOST_BY_DEFAULT) if settings.REDIS_URL else 1)
    if processes > 1 and not settings.REDIS_URL:
        raise InputError("several processes need REDIS_URL, or each would count failed sign-ins alone")
    listener = listen(host, port)
    listener.set_inheritable(True)
    log.info("The web server is starting on %s port %d, with %d process(es).", host, port, processes)
    arguments = map(str, [listener.fileno(), processes, GRACE])
    command = [sys.executable, "-P", "-m", "benchmark_site.web_server", *arguments]
    os.execve(sys.executable, command, os.environ | ONE_THREAD)


class PulsingSupervisor(Supervisor):
    """It touches a file while all is well, for a health check that need not start Django."""

    def __init__(self, pulse: Path | None) -> None:
        super().__init__()
        self.pulse, self.next_pulse = pulse, 0.0
        if pulse:
            pulse.unlink(missing_ok=True)

    def tick(self) -> None:
        super().tick()
        if self.pulse and monotonic() >= self.next_pulse and self._is_well():
            self.pulse.touch()
            self.next_pulse = monotonic() + rules.HEARTBEAT

    def _is_well(self) -> bool:
        try:
            ready = Worker.objects.filter(supervisor=self.id, ready=True)
            return self.database_is_up and ready.count() == len(self.workers)
        except DatabaseError:  # the next tick deals with it
            return False


def work(training: int, imports: int, pulse: Path | None) -> None:
    """With no workers, this is the sweep alone."""
    supervisor = PulsingSupervisor(pulse)
    try:
        supervisor.start_workers(training, imports)
        log.info("Sweeping, with %d training and %d import worker(s).", training, imports)
        supervisor.run()
    finally:
        supervisor.stop()
