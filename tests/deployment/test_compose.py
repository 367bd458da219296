"""docker-compose.yml: what it declares, and its commands at work with nothing but the secrets set."""

import json
import os
import re

import httpx
import pytest
import redis

import adlbench
from tests.conftest import ROOT
from tests.deployment.stack import SECRETS, compose_config, stack_up
from tests.homes import csv_files, write_csv_files


@pytest.mark.parametrize("secret", SECRETS)
def test_no_secret_has_a_default(tmp_path, secret):
    refusal = compose_config(tmp_path, {name: SECRETS[name] for name in SECRETS.keys() - {secret}})
    assert refusal.returncode != 0
    assert secret in refusal.stderr


def test_only_the_site_publishes_a_port_and_all_that_last_are_checked(tmp_path):
    services = json.loads(compose_config(tmp_path, SECRETS | {"ADLBENCH_WORKERS": 5}).stdout)["services"]
    ports = [(name, port["host_ip"]) for name, each in services.items() for port in each.get("ports", [])]
    assert ports == [("site", "127.0.0.1")]
    assert [name for name, each in services.items() if "healthcheck" not in each] == ["migrate"]
    assert all(each["volumes"][0]["source"] for each in services.values())
    assert services["worker"]["deploy"]["replicas"] == 5
    assert re.findall(r"^USER (\d+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE) == ["10001"]


def test_every_setting_reaches_the_site_from_the_env_file(tmp_path):
    sources = "".join(path.read_text() for path in (ROOT / "benchmark_site").rglob("settings.py"))
    names = set(re.findall(r'\("(ADLBENCH_\w+|[A-Z]+_URL)"', sources)) - {
        "DATABASE_URL",
        "REDIS_URL",
        "ADLBENCH_DEBUG",
    }
    config = json.loads(compose_config(tmp_path, SECRETS | dict.fromkeys(names, "given")).stdout)
    assert {"ADLBENCH_URL", "EMAIL_URL"} < names
    assert {name for name in names if config["services"]["site"]["environment"].get(name) != "given"} == set()


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with stack_up(tmp_path_factory.mktemp("stack")) as running:
        yield running


def test_an_upload_and_a_run_give_the_librarys_scores_and_are_logged(stack, tmp_path):
    home, client = adlbench.simulate(days=3, sensors=8, activities=4), stack.client("owner")
    board = stack.upload(client, csv_files(home))["datasets"][0]["benchmarks"][0]["id"]
    [entry] = client.post(
        f"benchmarks/{board}/runs", json={"models": ["hmm"], "representations": ["last"]}
    ).json()
    expected = adlbench.evaluate(adlbench.read(write_csv_files(home, tmp_path)), "hmm", "last")
    assert stack.ended(client, entry)["metrics"] == expected.metrics
    assert re.search(rf"127.0.0.1 POST /api/v1/benchmarks/{board}/runs 20\d \d+ ms", stack.said("site"))
    assert "attempt 1" in stack.said("worker")
    assert "attempt 1" in stack.said("importer")
    for secret in [*SECRETS.values(), stack.token("owner"), "Traceback"]:
        assert secret not in stack.output


def test_redis_keeps_all_that_it_is_given_and_wants_its_password(stack):
    assert redis.from_url(stack.env["REDIS_URL"]).config_get("appendonly", "maxmemory-policy") == {
        "appendonly": "yes",
        "maxmemory-policy": "noeviction",
    }
    with pytest.raises(redis.AuthenticationError):
        redis.from_url(f"redis://127.0.0.1:{stack.ports['6379']}").ping()


def test_without_redis_the_site_is_not_ready_but_its_pages_and_signing_up_work(stack):
    assert stack.stop_services("redis") == [0]
    assert not stack.healthy("redis")
    assert not stack.healthy("site")
    with httpx.Client(base_url=stack.url, trust_env=False, timeout=60) as web:
        assert web.get("/health/ready").json() == {"database": True, "broker": False, "storage": True}
        assert web.get("/api/v1/datasets").status_code == 200
        form = {"csrfmiddlewaretoken": web.get("/accounts/signup/").cookies["csrftoken"], "username": "new"}
        form |= dict.fromkeys(["password1", "password2"], "a long enough phrase")
        assert web.post("/accounts/signup/", data=form).status_code == 302
    stack.launch_service("redis")
    stack.wait_until_healthy("site")


def test_each_service_stops_cleanly_on_dockers_signal_and_is_then_unhealthy(stack):
    """It is the last to use the stack."""
    names = ("worker", "importer", "sweep", "site")
    assert stack.stop_services(*names) == [0] * 4
    for pulse in stack.folder.glob("tmp-of-*/pulse"):
        os.utime(pulse, (0, pulse.stat().st_mtime - 60))
    assert [name for name in names if stack.healthy(name)] == []
    assert stack.rows("SELECT id FROM jobs_worker") == []
    assert stack.rows("SELECT id FROM jobs_job WHERE token IS NOT NULL") == []
