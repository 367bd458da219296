"""Real processes, with real faults. Each mode's tests share one site."""

import os
import signal
import subprocess
from itertools import count
from pathlib import Path

import pytest

import adlbench
from tests.homes import csv_files, write_csv_files
from tests.live import Site, live_site
from tests.services import wait_for

SEEDS = count()
SLOW = "crfsuite"  # and it holds the GIL


def descendants(pid):
    children = [
        int(child)
        for task in Path(f"/proc/{pid}/task").glob("*/children")
        for child in task.read_text().split()
    ]
    return children + [each for child in children for each in descendants(child)]


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.fixture(scope="module")
def home():
    return adlbench.simulate(days=4, sensors=8, activities=5)


@pytest.fixture(scope="module")
def expected(home, tmp_path_factory):
    recording = adlbench.read(write_csv_files(home, tmp_path_factory.mktemp("home")))
    return {
        model: adlbench.evaluate(recording, model, "changepoint").metrics for model in ("hmm", "crf", SLOW)
    }


class Bench:
    """A site with an uploaded home."""

    def __init__(self, site, home, expected):
        self.site, self.client, self.expected = site, site.client("owner"), expected
        self.id = site.upload(self.client, csv_files(home))["datasets"][0]["benchmarks"][0]["id"]
        site.wait_until_idle()

    def launch(self, model):
        grid = {"models": [model], "representations": ["changepoint"], "seed": next(SEEDS)}
        return self.client.post(f"benchmarks/{self.id}/runs", json=grid).raise_for_status().json()[0]

    def freeze_a_run(self):
        """Launch a run, and halt its worker in mid-job so that what follows cannot come too late."""
        entry = self.launch(SLOW)
        query = "SELECT pid FROM jobs_worker JOIN jobs_job ON worker = jobs_worker.id"
        pid = self.site.wait(lambda: self.site.rows(query))[0][0]
        assert pid in descendants(self.site.process.pid)
        os.kill(pid, signal.SIGSTOP)
        return entry, pid

    def check_undisturbed(self, entry):
        entry = self.site.ended(self.client, entry)
        assert (entry["status"], entry["error"], entry["folds_done"]) == ("done", "", entry["folds"])
        assert entry["metrics"] == self.expected[entry["model"]]
        self.site.wait_until_idle()  # a job under way writes its file before its rows
        files = self.site.data / "files"
        recorded = {name for (name,) in self.site.rows("SELECT predictions_file FROM benchmarks_fold")}
        # An attempt that lost its job deletes its file just after, so that may take a moment.
        self.site.wait(lambda: {str(p.relative_to(files)) for p in files.rglob("*.parquet")} == recorded, 10)


@pytest.fixture(scope="module")
def embedded(tmp_path_factory, home, expected):
    with live_site(tmp_path_factory.mktemp("embedded"), workers=1) as site:
        yield Bench(site, home, expected)


@pytest.fixture(scope="module")
def production(tmp_path_factory, home, expected):
    with live_site(tmp_path_factory.mktemp("production"), production=True) as site:
        yield Bench(site, home, expected)


@pytest.fixture(params=["embedded", "production"])
def bench(request):
    return request.getfixturevalue(request.param)


def test_runs_over_rest_equal_the_librarys_and_the_site_is_quiet(bench):
    for entry in [bench.launch("hmm"), bench.launch("crf")]:
        bench.check_undisturbed(entry)
    assert len(bench.site.output.splitlines()) == 2


def test_the_first_start_fills_a_public_simulated_board(embedded):
    client = embedded.site.client()
    [dataset] = client.get("datasets").json()["items"]
    board = client.get(f"benchmarks/{dataset['benchmarks'][0]['id']}/leaderboard").json()
    assert "simulated" in dataset["name"].lower()
    assert [entry["status"] for entry in board["entries"]] == ["done"] * 12


def test_a_run_outlives_a_worker_killed_mid_fold(bench):
    entry, pid = bench.freeze_a_run()
    os.kill(pid, signal.SIGKILL)
    bench.check_undisturbed(entry)
    bench.site.wait(lambda: "signal 9" in bench.site.output)


@pytest.mark.parametrize(("how", "attempts"), [(signal.SIGINT, 0), (signal.SIGKILL, 1)])
def test_a_stop_leaves_no_process_and_the_next_start_finishes_the_run(embedded, how, attempts):
    site = embedded.site
    entry, _ = embedded.freeze_a_run()
    processes, said = descendants(site.process.pid), site.output
    assert len(processes) == 4
    assert site.stop(how) == (0 if how == signal.SIGINT else -how)
    wait_for(lambda: not any(map(alive, processes)), 10)
    assert "Traceback" not in site.output.removeprefix(said)
    assert site.rows("SELECT attempts FROM jobs_job") == [(attempts,)]
    site.start()
    assert site.rows("SELECT token FROM jobs_job") == [(None,)]
    embedded.check_undisturbed(entry)


def test_a_web_server_that_dies_is_started_again(embedded):
    site = embedded.site
    workers = {pid for (pid,) in site.rows("SELECT pid FROM jobs_worker")}
    os.killpg(next(pid for pid in descendants(site.process.pid) if pid not in workers), signal.SIGKILL)
    site.wait(lambda: "The web server was ended" in site.output)
    assert embedded.client.get("datasets").status_code == 200


def test_a_port_in_use_is_named(embedded):
    site = embedded.site
    command = [site.program, "serve", "--port", str(site.port)]
    second = subprocess.run(command, env=site.env, capture_output=True, text=True, timeout=60)
    assert second.returncode == 2
    assert second.stderr == f"adlbench: port {site.port} is in use; choose another with --port\n"


def test_a_run_launched_while_redis_is_down_ends_when_it_is_back_empty(production):
    production.site.redis.stop()
    entry = production.launch("hmm")
    production.site.redis.start()
    production.check_undisturbed(entry)


def test_a_run_outlives_a_restart_of_postgresql(production):
    entry, pid = production.freeze_a_run()
    production.site.postgresql.stop()
    production.site.postgresql.start()
    os.kill(pid, signal.SIGCONT)
    production.check_undisturbed(entry)


def test_a_worker_stuck_past_the_hard_limit_is_ended(embedded):
    """It leaves the shared site with a short limit, so it is the last to use it."""
    site = embedded.site
    assert site.stop(signal.SIGTERM) == 0
    site.env["ADLBENCH_JOB_SECONDS"] = "1"
    site.start()
    entry, pid = embedded.freeze_a_run()
    assert "time limit of 1 s" in site.ended(embedded.client, entry)["error"]
    wait_for(lambda: not alive(pid), 10)


def test_two_first_starts_at_once_make_one_site(tmp_path):
    sites = [Site(tmp_path, workers=1), Site(tmp_path, workers=1)]
    for site in sites:
        site.launch()
    try:
        for site in sites:
            site.wait_until_up()
            assert site.client().get("datasets").json()["count"] == 1
    finally:
        assert [site.stop() for site in sites] == [0, 0]
    assert len(list(tmp_path.rglob("recording.zip"))) == 1


@pytest.mark.parametrize("sign", ["secret-key", "adlbench.sqlite3"])
def test_ctrl_c_during_the_first_start_ends_it_quietly(tmp_path, sign):
    site = Site(tmp_path, workers=1)
    site.launch()
    site.wait((site.data / sign).exists)
    assert site.stop() == 0
    assert "Traceback" not in site.output
