"""Processes of the site are killed while a run is in mid-fold."""

import os
import signal
import subprocess

import httpx

from tests.faults.bench import alive, descendants, web_server
from tests.services import free_port, wait_for


def test_a_run_outlives_a_killed_worker_and_web_server(bench):
    site, run = bench.site, bench.hold()
    said = site.output
    os.kill(run["pid"], signal.SIGKILL)
    os.killpg(web_server(site), signal.SIGKILL)
    for child in ("training worker", "web server"):
        site.wait(lambda child=child: f"The {child} was ended by signal 9" in site.output.removeprefix(said))
    bench.check_undisturbed(run, lost=1)


def test_a_run_outlives_the_killing_of_everything(bench):
    site, run = bench.site, bench.hold()
    processes = descendants(site.process.pid)
    assert len(processes) == site.workers + 3
    assert site.stop(signal.SIGKILL) == -signal.SIGKILL
    wait_for(lambda: not any(map(alive, processes)))
    assert site.rows("SELECT attempts FROM jobs_job WHERE token IS NOT NULL") == [(1,)]
    for service in filter(None, [site.redis, site.postgresql]):
        service.stop()
        service.start()
    site.start()
    assert site.rows("SELECT id FROM jobs_job WHERE token IS NOT NULL AND attempts = 1") == []
    bench.check_undisturbed(run, lost=1)


def test_ctrl_c_costs_no_attempt_and_the_page_says_that_no_worker_is_up(embedded):
    site, run = embedded.site, embedded.hold()
    processes, said = descendants(site.process.pid), site.output
    assert site.stop() == 0
    wait_for(lambda: not any(map(alive, processes)))
    assert "Traceback" not in site.output.removeprefix(said)
    assert site.rows("SELECT attempts, token FROM jobs_job") == [(0, None)]
    command = [site.program, "web", "--port", str(port := free_port())]
    with subprocess.Popen(command, env=site.env, stderr=subprocess.DEVNULL, start_new_session=True) as web:
        try:
            page = wait_for(
                lambda: embedded.client.get(f"http://127.0.0.1:{port}/entries/{run['id']}/"),
                180,
                httpx.HTTPError,
            )
        finally:
            os.killpg(web.pid, signal.SIGKILL)
            site.start()
    assert "No worker is up" in page.text
    embedded.check_undisturbed(run, lost=1)
