"""Keep one machine's workers running: their heartbeats, their hard limits, restarts and the sweep.

All of that happens here, in a process that trains nothing, because a model may hold the GIL for minutes.
"""

import fcntl
import logging
import mmap
import signal
import socket
from contextlib import suppress
from pathlib import Path
from time import monotonic, sleep, time
from uuid import UUID, uuid4

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection

from benchmark_site.children import ONE_THREAD, Child
from benchmark_site.jobs import attempts, rules
from benchmark_site.jobs.models import Job, Queue, Worker, ago
from benchmark_site.jobs.sweep import sweep

TICK = 0.25  # seconds

log = logging.getLogger(__name__)


class WorkerProcess(Child):
    def __init__(self, queue: str) -> None:
        self.queue = queue
        threads = ONE_THREAD | ({"POLARS_MAX_THREADS": "1"} if queue == Queue.TRAINING else {})
        super().__init__(f"{queue} worker", env=threads)

    def start(self) -> None:
        self.id = uuid4()
        self.command = ("workers.process", self.queue, str(self.id))
        self.verdict = ""  # the limit for which it was killed
        self.employed = False  # it has been seen with a job
        super().start()

    def megabytes(self) -> float:
        return int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]) * mmap.PAGESIZE / 2**20

    def kill(self, verdict: str) -> None:
        self.verdict = verdict
        self.stop()


class Supervisor:
    def __init__(self) -> None:
        self.id = uuid4()
        self.children: list[Child] = []
        self.last_heartbeat = self.next_sweep = 0.0
        self.first_seen: dict[UUID | None, float] = {}  # by attempt token
        self.stopping, self.database_is_up = False, True
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN or number != signal.SIGHUP:  # as under nohup
                signal.signal(number, lambda *_: setattr(self, "stopping", True))
        self.folder = settings.DATA_DIR / "supervisors"
        self.folder.mkdir(exist_ok=True)
        # Named only once it is locked, so that a file that can be locked is always a dead supervisor's.
        self.lock = (self.folder / str(self.id)).open("w")
        fcntl.flock(self.lock, fcntl.LOCK_EX)
        Path(self.lock.name).rename(self.folder / f"{self.id}.lock")

    @property
    def workers(self) -> list[WorkerProcess]:
        return [child for child in self.children if isinstance(child, WorkerProcess)]

    def start_workers(self, training: int, imports: int) -> None:
        for queue in [Queue.IMPORTS] * imports + [Queue.TRAINING] * training:
            self.children.append(WorkerProcess(queue))
        self.tick()

    def _forget_dead_supervisors(self) -> None:
        """After a kill on this machine, the sweep then need not wait for heartbeats to go stale."""
        for path in self.folder.glob("*.lock"):
            with suppress(BlockingIOError, FileNotFoundError), path.open() as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                Worker.objects.filter(supervisor=UUID(path.stem)).delete()
                path.unlink()

    def run(self) -> None:
        while not self.stopping:
            self.tick()
            sleep(TICK)

    def tick(self) -> None:
        try:
            self._limit_memory()
            self._restart_the_dead()
            # By the wall clock, so that after a laptop's sleep the heartbeat comes before the sweep.
            if abs(time() - self.last_heartbeat) >= rules.HEARTBEAT:
                self._heartbeat()
                self.last_heartbeat = time()
            if monotonic() >= self.next_sweep:
                self._limit_time()
                self._forget_dead_supervisors()
                sweep()
                self.next_sweep = monotonic() + rules.SWEEP
                self.database_is_up = True
        except DatabaseError as error:
            if self.database_is_up:
                log.warning("The database cannot be reached, so jobs wait until it is back: %s", error)
            self.database_is_up = False
            connection.close()
            # Other machines' heartbeats were held up too; let them in before judging who is lost.
            self.last_heartbeat, self.next_sweep = 0, monotonic() + rules.HEARTBEAT

    def _heartbeat(self) -> None:
        host = socket.gethostname()
        Worker.objects.bulk_create(
            [
                Worker(id=each.id, supervisor=self.id, queue=each.queue, host=host, pid=each.process.pid)
                for each in self.workers
                if each.process.returncode is None
            ],
            update_conflicts=True,
            unique_fields=["id"],
            update_fields=["seen_at"],
        )
        Worker.objects.filter(seen_at__lt=ago(24 * 3600)).delete()

    def _limit_time(self) -> None:
        """By the monotonic clock, so that a laptop's sleep does not count."""
        workers = {worker.id: worker for worker in self.workers}
        jobs = list(Job.objects.filter(worker__in=workers))
        self.first_seen = {job.token: self.first_seen.get(job.token, monotonic()) for job in jobs}
        for job in jobs:
            assert job.worker is not None
            workers[job.worker].employed = True
            if monotonic() - self.first_seen[job.token] > rules.hard_limit():
                attempts.fail(job, rules.out_of_time())
                workers[job.worker].stop()

    def _limit_memory(self) -> None:
        """A worker is spared until its first job, or too low a limit would leave jobs waiting for ever."""
        limit = settings.WORKER_MEMORY_MB
        for worker in self.workers:
            if not limit or worker.process.poll() is not None or worker.megabytes() <= limit:
                continue
            if worker.employed or Job.objects.filter(worker=worker.id).exists():
                log.warning("The %s is over ADLBENCH_WORKER_MEMORY_MB, which is %d.", worker.title, limit)
                worker.kill(
                    f"It needed more than the limit of {limit:,} MB of memory. Try less data or a smaller "
                    "method, or ask the site's operator to raise ADLBENCH_WORKER_MEMORY_MB."
                )

    def _restart_the_dead(self) -> None:
        for child in self.children:
            if child.process.poll() is None:
                continue
            child.stop()
            if isinstance(child, WorkerProcess):
                _retire(child, child.verdict or f"Its worker {child.ending()}, perhaps for lack of memory.")
            if child.may_restart:
                log.warning("The %s %s, and is starting again.", child.title, child.ending())
                child.start()
                self.last_heartbeat = 0

    def stop(self) -> None:
        """Workers lose only the folds that they are on, so they get no time to finish them."""
        for worker in self.workers:
            worker.stop()
        try:
            for worker in self.workers:
                _retire(worker, None)
            (self.folder / f"{self.id}.lock").unlink()
        except DatabaseError as error:
            log.warning("The database cannot be reached, so a later sweep must free the jobs: %s", error)
        finally:
            for child in self.children:
                if not isinstance(child, WorkerProcess):
                    child.stop(grace=2)


def _retire(worker: WorkerProcess, reason: str | None) -> None:
    for job in Job.objects.filter(worker=worker.id):
        attempts.release(job, reason)
    Worker.objects.filter(pk=worker.id).delete()
