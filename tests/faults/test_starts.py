"""First starts, and what can get in their way."""

import subprocess
from contextlib import ExitStack

import pytest

from tests.live import Site
from tests.services import own_postgresql, own_redis


def test_the_first_start_quietly_fills_a_public_simulated_board(embedded):
    client = embedded.site.client()
    dataset = client.get("datasets/1").json()
    board = client.get(f"benchmarks/{dataset['benchmarks'][0]['id']}/leaderboard").json()
    assert "simulated" in dataset["name"].lower()
    assert [entry["status"] for entry in board["entries"]] == ["done"] * 12
    assert len(embedded.first_words.splitlines()) == 2


def test_a_port_in_use_is_named(embedded):
    site = embedded.site
    command = [site.program, "serve", "--port", str(site.port)]
    second = subprocess.run(command, env=site.env, capture_output=True, text=True, timeout=120)
    assert second.returncode == 2
    assert second.stderr == f"adlbench: port {site.port} is in use; choose another with --port\n"


@pytest.mark.parametrize("on_two_machines", [False, True], ids=["embedded", "production"])
def test_two_first_starts_at_once_make_one_site(tmp_path, on_two_machines):
    with ExitStack() as stack:
        folders, services = [tmp_path] * 2, {}
        if on_two_machines:
            folders = [tmp_path / "east", tmp_path / "west"]
            services["redis"] = stack.enter_context(own_redis())
            services["postgresql"] = stack.enter_context(own_postgresql())
        first = Site(folders[0], workers=1, **services)
        while (second := Site(folders[1], workers=1, **services)).port == first.port:
            pass
        for site in (first, second):
            site.launch()
            stack.callback(site.stop)
        for site in (first, second):
            site.wait_until_up()
            assert site.client().get("datasets").json()["count"] == 1
        assert first.rows("SELECT count(*) FROM benchmarks_entry") == [(12,)]
        assert [first.stop(), second.stop()] == [0, 0]
    assert len(list(tmp_path.rglob("recording.zip"))) == 1


@pytest.mark.parametrize("sign", ["secret-key", "adlbench.sqlite3"])
def test_ctrl_c_during_the_first_start_ends_it_quietly(tmp_path, sign):
    site = Site(tmp_path, workers=1)
    site.launch()
    site.wait((site.data / sign).exists)
    assert site.stop() == 0
    assert "Traceback" not in site.output
