import subprocess
import sys
from types import SimpleNamespace

import pytest

from benchmark_site import children
from benchmark_site.jobs import supervisor
from benchmark_site.jobs.attempts import claim
from benchmark_site.jobs.models import Job


@pytest.fixture
def boss(db, settings, tmp_path, monkeypatch):
    """A supervisor whose one worker is a process that only sleeps."""

    def sleeper(_, **options):
        return subprocess.Popen([sys.executable, "-c", "input()"], **options)

    settings.DATA_DIR = tmp_path
    monkeypatch.setattr(children, "subprocess", SimpleNamespace(Popen=sleeper, PIPE=subprocess.PIPE))
    monkeypatch.setattr(supervisor.signal, "signal", lambda *_: None)
    running = supervisor.Supervisor()
    running.start_workers(training=1, imports=0)
    yield running
    running.stop()


def test_a_memory_limit_that_no_worker_meets_is_met_by_jobs_and_not_by_endless_restarts(
    boss, start, settings, monkeypatch
):
    [worker], settings.WORKER_MEMORY_MB = boss.workers, 10
    monkeypatch.setattr(worker, "megabytes", lambda: 300)
    first, entry = worker.process, start()
    boss.tick()
    assert first.poll() is None
    Job.objects.update(attempts=2)
    claim("training", worker.id)
    boss.tick()
    entry.refresh_from_db()
    assert first.poll() is not None
    assert "raise ADLBENCH_WORKER_MEMORY_MB" in entry.error
