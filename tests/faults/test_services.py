"""The broker, the database and the storage fail while runs are going."""

import resource
import subprocess
import sys

import redis

from benchmark_site.jobs import broker, rules
from tests.faults.bench import HOME, workers
from tests.homes import csv_files

SHOW_SILENCE = """
from benchmark_site.startup import set_up_django
set_up_django()
from django.db import connection
cursor = connection.cursor()
cursor.execute("SELECT setting FROM pg_settings WHERE name LIKE 'tcp_keepalives_%' ORDER BY name")
print(*(setting for (setting,) in cursor))
"""


def test_runs_outlive_a_redis_that_comes_back_empty(production):
    held = production.hold()
    production.site.redis.stop()
    try:
        production.check_undisturbed(held)
        production.site.wait(lambda: "Couldn't ack" in production.site.output)
        launched = production.launch()
    finally:
        production.site.redis.start()
    production.check_undisturbed(launched)
    production.check_undisturbed(*production.occupy())  # every worker listens again


def test_a_run_outlives_a_restart_of_postgresql(production):
    site, run = production.site, production.hold()
    said = site.output
    site.postgresql.stop()
    try:
        production.let_go(run)
        site.wait(lambda: "this worker waits for it" in site.output.removeprefix(said))
    finally:
        site.postgresql.start()
    production.check_undisturbed(run, lost=1)


def test_postgresql_frees_a_silent_machines_locks_before_its_workers_count_as_lost(production):
    shown = subprocess.check_output([sys.executable, "-c", SHOW_SILENCE], env=production.site.env)
    probes, idle, interval = map(int, shown.split())
    assert 0 < idle + probes * interval < rules.LOST_AFTER - rules.HEARTBEAT


def test_a_task_delivered_many_times_computes_each_fold_once(bench, settings):
    site, (held, *others) = bench.site, bench.occupy()
    settings.DATA_DIR, settings.REDIS_URL = site.data, site.redis.url if site.redis else ""
    with broker.make_app() as app:
        for _ in range(20):
            app.send_task(broker.TASK, ["training"], queue="training", task_id="the same")

    def undelivered():
        if site.redis:
            return redis.from_url(site.redis.url).llen("adlbench:training")
        return len(list(site.data.glob("broker/*.training.msg")))

    assert undelivered() >= 20 - site.workers
    if others:  # their workers get the deliveries while this run is under way
        bench.check_undisturbed(*others)
        site.wait(lambda: not undelivered())
    bench.let_go(held)
    site.wait(lambda: not undelivered())
    bench.check_undisturbed(held)


def test_storage_that_refuses_fails_a_run_which_a_retry_then_finishes(bench):
    """A file stands where the entry's folder was, since permissions do not stop root."""
    run = bench.hold()
    [folder] = bench.files.glob(f"datasets/*/entries/{run['id']}")
    moved = folder.rename(bench.site.folder / "moved")
    folder.touch()
    try:
        bench.let_go(run)
        entry = bench.ended(run)
    finally:
        folder.unlink()
        moved.rename(folder)
    assert entry["status"] == "failed"
    assert "storage failed" in entry["error"]
    assert "Tell the site's operator" in entry["error"]
    assert str(bench.files) not in entry["error"]
    bench.client.post(f"entries/{run['id']}/retry").raise_for_status()
    bench.check_undisturbed(run, lost=rules.ATTEMPTS)


def test_a_disk_that_fills_in_mid_write_keeps_no_part_of_the_file(production):
    """Only in production, since the limit would stop SQLite's writes too."""
    pids = workers(production.site)
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    for pid in pids:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (100, usual[1]))
    try:
        run = production.launch("hmm")
        assert "storage failed (File too large)" in production.ended(run)["error"]
        upload = production.site.upload(production.client, csv_files(HOME))
        assert "storage failed (File too large)" in upload["error"]
        production.check_no_stray_files()
    finally:
        for pid in pids:
            resource.prlimit(pid, resource.RLIMIT_FSIZE, usual)
