from uuid import uuid4

import pytest

from benchmark_site.benchmarks.runs import launch
from benchmark_site.jobs.models import Queue, Worker
from tests.site.conftest import _own_files, benchmark, dataset, home, outsider, owner, teammate  # noqa: F401


@pytest.fixture
def start(owner, benchmark):  # noqa: F811
    """`start()` queues a run that is unlike any before it."""

    def start_run(user=owner, model="hmm"):
        return launch(user, benchmark, [model], ["changepoint"], seed=benchmark.entries.count()).entries[0]

    return start_run


@pytest.fixture
def hire():
    """`hire()` is the id of a worker that has just sent a heartbeat."""

    def add_worker(queue=Queue.TRAINING, ready=True):
        return Worker.objects.create(supervisor=uuid4(), queue=queue, host="here", pid=1, ready=ready).pk

    return add_worker


@pytest.fixture
def stored(settings):
    return lambda pattern: sorted(settings.MEDIA_ROOT.rglob(pattern))
