from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import Empty
from threading import Event

from celery import Celery

from benchmark_site.jobs import attempts, broker, status, sweep
from benchmark_site.jobs.attempts import claim
from benchmark_site.jobs.models import Job
from tests.services import wait_for
from workers.jobs import run_next


def test_a_job_is_claimed_once_even_by_workers_that_both_saw_it_waiting(start, hire, monkeypatch):
    start()
    views = iter([attempts.next_in_turn("training")] * 2 + [[]])
    monkeypatch.setattr(attempts, "next_in_turn", lambda queue: next(views))
    first = claim("training", hire())
    assert claim("training", hire()) is None
    assert Job.objects.values_list("token", "attempts").get() == (first.token, 1)


def test_an_import_worker_takes_no_training(start, hire):
    start()
    assert claim("imports", hire("imports")) is None


def test_users_take_turns_in_the_order_that_they_are_told(start, hire, teammate, django_assert_num_queries):
    worker = hire()
    a1, a2, a3, b1, b2, site = start(), start(), start(), start(teammate), start(teammate), start(None)
    order = [a1, b1, site, a2, b2, a3]
    with django_assert_num_queries(4):
        reasons = status.waiting_reasons(order)
    assert [reasons[entry.pk].split()[0] for entry in order] == ["Next", "2nd", "3rd", "4th", "5th", "6th"]
    for entry in order:
        job = claim("training", worker)
        assert job.entry == entry
        assert status.why_waiting(entry) == ""
        job.delete()


def test_long_jobs_do_not_take_every_worker_from_short_ones(start, hire, teammate):
    start(), start()
    short = [start(teammate), start(teammate)]
    claim("training", hire())
    for _ in short:
        run_next("training", hire())
    assert not Job.objects.filter(owner=teammate).exists()


def test_a_waiting_run_says_when_no_worker_is_up(start, hire):
    entry = start()
    hire("imports")
    assert status.why_waiting(entry) == status.NO_WORKER
    hire(ready=False)
    assert status.why_waiting(entry) == status.STARTING


def test_the_sweep_rings_again_for_idle_workers_only(start, hire, monkeypatch):
    rings = []
    monkeypatch.setattr(sweep, "ring", lambda *ring: rings.append(ring))
    start(), start(), start()
    claim("training", hire())
    sweep.sweep()
    hire()
    sweep.sweep()
    assert rings == [("training", 1)]


def test_the_bell_rings_after_commit_and_a_stuck_broker_holds_nobody_up(
    start, monkeypatch, django_capture_on_commit_callbacks
):
    back, sent = Event(), []
    monkeypatch.setattr(Celery, "send_task", lambda *_, queue: sent.append((back.wait(20), queue)))
    with django_capture_on_commit_callbacks(execute=True) as callbacks:
        start()
    assert (len(callbacks), sent) == (1, [])
    back.set()
    assert wait_for(lambda: sent)[0] == (True, "training")


def test_the_file_broker_gives_each_message_whole_to_one_reader(settings, tmp_path):
    settings.DATA_DIR, settings.REDIS_URL = tmp_path, ""

    def send_and_take(first):
        taken = []
        with broker.make_app().connection() as connection, connection.SimpleQueue("test") as queue:
            for number in range(first, first + 100):
                queue.put([number, "x" * 10_000])
                with suppress(Empty):
                    while message := queue.get_nowait():
                        taken.append(message.payload[0])
                        message.ack()
        return taken

    with ThreadPoolExecutor(4) as pool:
        taken = [number for numbers in pool.map(send_and_take, range(0, 400, 100)) for number in numbers]
    assert sorted(taken) == list(range(400))
