import errno
import time
from dataclasses import replace

import pytest
from django.core.files.storage import FileSystemStorage

import adlbench
from adlbench.errors import TrainingError
from adlbench.registry import MODELS
from adlbench.run import Run
from benchmark_site.benchmarks.results import read_predictions
from benchmark_site.benchmarks.runs import cancel, retry
from benchmark_site.jobs import rules
from benchmark_site.jobs.attempts import claim, release
from benchmark_site.jobs.models import Job, Worker, ago
from benchmark_site.jobs.sweep import sweep
from tests.jobs import drain
from workers import training
from workers.jobs import run_next


@pytest.fixture
def folds(monkeypatch):
    """The folds computed so far. Each takes `folds.seconds` on a made-up clock, and calls `folds.during`."""

    class Folds(list):
        seconds = 0.06

        def during(self, index):
            pass

    computed, real = Folds(), Run.fold

    def fold(run, index, probabilities):
        computed.append(index)
        computed.during(index)
        return replace(real(run, index, probabilities), seconds=computed.seconds)

    monkeypatch.setattr(Run, "fold", fold)
    monkeypatch.setattr(training, "monotonic", lambda: len(computed) * computed.seconds)
    return computed


@pytest.fixture(scope="session")
def home():
    return adlbench.simulate(days=12, sensors=6, activities=3)


@pytest.fixture(scope="module")
def expected(home):
    return adlbench.evaluate(home, "hmm", "changepoint")


def fresh(entry):
    entry.refresh_from_db()
    return entry


def waiting():
    return list(Job.objects.filter(token=None).order_by("pk").values_list("folds", flat=True))


def test_a_cheap_run_is_one_job_and_equals_the_library(expected, start, folds):
    entry = start()
    assert drain() == 1
    assert (fresh(entry).status, entry.metrics) == ("done", expected.metrics)
    predictions = read_predictions(entry)
    assert predictions["predicted"].to_list() == [each for fold in expected.folds for each in fold.predicted]
    assert "probabilities" in predictions


@pytest.mark.parametrize(("seconds", "first", "size"), [(0.375, 3, 3), (60, 1, 1)])
def test_a_dear_run_shows_progress_and_is_split_by_speed(expected, start, hire, folds, seconds, first, size):
    entry, folds.seconds = start(), seconds
    run_next("training", hire())
    assert (fresh(entry).status, entry.folds_done, entry.metrics) == ("running", first, None)
    assert len(waiting()[0]) == size
    drain()
    assert folds == list(range(len(expected.folds)))
    assert fresh(entry).metrics == expected.metrics


def test_idle_workers_share_a_run_whose_first_fold_is_slow(expected, start, hire, folds):
    entry, workers = start(), [hire() for _ in range(3)]

    def slow(index):
        Job.objects.update(claimed_at=ago(3))
        sweep()

    folds.during = slow
    run_next("training", workers[0])
    assert (folds, len(waiting())) == ([0], 2)
    del folds.during
    drain()
    assert fresh(entry).metrics == expected.metrics


def test_cancel_stops_between_folds_and_retry_keeps_stored_ones(expected, start, hire, folds, stored):
    entry, folds.seconds = start(), 0.375
    run_next("training", hire())
    folds.during = lambda index: cancel(entry)
    drain()
    assert (folds, fresh(entry).status, entry.folds_done) == ([0, 1, 2, 3], "cancelled", 3)
    assert len(stored("*.parquet")) == 1
    del folds.during
    retry(entry)
    drain()
    assert folds[4:] == list(range(3, len(expected.folds)))
    assert fresh(entry).metrics == expected.metrics


@pytest.mark.parametrize("event", ["cancelled and retried", "given to another", "dataset deleted"])
def test_a_stale_worker_writes_nothing(start, hire, monkeypatch, stored, dataset, event):
    entry, write = start(), training.write_predictions

    def write_too_late(*arguments):
        if event == "given to another":
            release(Job.objects.get(), "Lost.")
            claim("training", hire())
        elif event == "dataset deleted":
            dataset.delete()
        else:
            cancel(entry)
            retry(entry)
        return write(*arguments)

    monkeypatch.setattr(training, "write_predictions", write_too_late)
    run_next("training", hire())
    assert not entry.fold_results.exists()
    assert not stored("*.parquet")


def test_the_sweep_frees_only_a_lost_workers_job_and_deletes_its_file(
    start, hire, stored, expected, django_capture_on_commit_callbacks
):
    start(), start()
    lost, kept = claim("training", hire()), claim("training", hire())
    training.write_predictions(lost.predictions_file, expected.folds)
    Worker.objects.filter(pk=lost.worker).update(seen_at=ago(rules.LOST_AFTER + 1))
    with django_capture_on_commit_callbacks(execute=True):
        sweep()
    assert dict(Job.objects.values_list("pk", "token")) == {lost.pk: None, kept.pk: kept.token}
    assert not stored("*.parquet")


def test_three_lost_attempts_fail_the_run_but_clean_stops_do_not_count(start, hire):
    entry = start()
    for _ in range(5):
        release(claim("training", hire()), None)
    for _ in range(3):
        assert fresh(entry).active
        claim("training", hire())
        Worker.objects.all().delete()
        sweep()
    assert fresh(entry).status == "failed"
    assert "tried 3 times. Its worker stopped answering" in entry.error
    assert not Job.objects.exists()


@pytest.mark.parametrize(
    ("error", "attempts", "message"),
    [
        (TrainingError("it did not converge"), 1, "it did not converge"),
        (MemoryError(), 3, "ran out of memory"),
        (KeyError("secret"), 3, "unexpected KeyError"),
    ],
)
def test_an_error_fails_the_run_with_its_reason(start, folds, error, attempts, message):
    def throw(index):
        raise error

    entry, folds.during = start(), throw
    assert drain() == attempts
    assert fresh(entry).status == "failed"
    assert message in entry.error
    assert "secret" not in entry.error


def test_storage_that_refuses_fails_the_run(start, monkeypatch):
    def refuse(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    entry = start()
    monkeypatch.setattr(FileSystemStorage, "_save", refuse)
    assert drain() == 3
    assert "No space left on device" in fresh(entry).error


def test_a_fold_past_the_time_limit_fails_the_run(start, folds, settings):
    entry, settings.JOB_SECONDS, folds.during = start(), 0.05, lambda index: time.sleep(30)
    assert drain() == 1
    assert "time limit" in fresh(entry).error
    assert rules.soft_limit() < rules.hard_limit() < rules.visibility_timeout()


def test_a_worker_of_another_version_adds_no_folds(start, monkeypatch):
    entry = start()
    monkeypatch.setattr(MODELS["hmm"], "version", 99)
    drain()
    assert (fresh(entry).status, entry.folds_done) == ("failed", 0)
    assert "version 99" in entry.error
