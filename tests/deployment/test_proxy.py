"""What ADLBENCH_URL and the other settings do, each in a process of its own, since settings are read once."""

import json
import os
import subprocess
import sys

import pytest

from tests.conftest import ROOT
from tests.live import ADLBENCH

VISITS = """
import io, json, django
django.setup()
from django.core.management import call_command
from django.test import Client

call_command("check", deploy=True, fail_level="DEBUG", stdout=(check := io.StringIO()))
call_command("migrate", verbosity=0, skip_checks=True)
web, seen = Client(enforce_csrf_checks=True), {"check": check.getvalue()}
proxy = {"Host": "adl.example.org:8443", "X-Forwarded-Proto": "https"}

def note(name, response):
    seen[name] = dict(response.headers, status=response.status_code, cookies=str(response.cookies))

note("plain", web.get("/", headers={"Host": "adl.example.org"}))
note("other host", web.get("/", headers=proxy | {"Host": "127.0.0.1"}))
note("probe", web.get("/health/ready", headers={"Host": "192.0.2.1:8000"}))
note("page", web.get("/accounts/signup/", headers=proxy))
form = dict.fromkeys(["username", "password1", "password2"], "a-long-enough-phrase")
form |= {"username": "new", "csrfmiddlewaretoken": web.cookies["csrftoken"].value}
for origin in ("https://other.example.org", "https://adl.example.org:8443"):
    note(origin, web.post("/accounts/signup/", form, headers=proxy | {"Origin": origin}))
print(json.dumps(seen))
"""


def run(folder, *command, **variables):
    env = os.environ | {"ADLBENCH_DATA_DIR": str(folder), "DJANGO_SETTINGS_MODULE": "benchmark_site.settings"}
    return subprocess.run(command, env=env | variables, cwd=ROOT, capture_output=True, text=True, timeout=180)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("data")


@pytest.fixture(scope="module")
def seen(folder):
    result = run(folder, sys.executable, "-c", VISITS, ADLBENCH_URL="https://ADL.example.org:8443/")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_djangos_deployment_check_is_clean(seen):
    assert seen["check"] == "System check identified no issues (0 silenced).\n"


def test_only_the_sites_own_name_is_served_and_only_over_https(seen):
    assert (seen["plain"]["status"], seen["plain"]["Location"]) == (301, "https://adl.example.org:8443/")
    assert seen["other host"]["status"] == 400
    assert seen["page"]["Strict-Transport-Security"].startswith("max-age=31536000")


def test_a_probe_needs_neither(seen):
    assert seen["probe"]["status"] == 200


def test_forms_work_from_the_site_alone_with_secure_cookies(seen):
    assert seen["https://other.example.org"]["status"] == 403
    signed_up = seen["https://adl.example.org:8443"]
    assert signed_up["status"] == 302
    assert "sessionid" in signed_up["cookies"]
    assert all(cookie.endswith("; Secure") for cookie in signed_up["cookies"].splitlines())


@pytest.mark.parametrize(
    ("variables", "status", "cause"),
    [
        ({"ADLBENCH_URL": "adl.example.org"}, 2, "a scheme and a host"),
        (
            {"ADLBENCH_S3_BUCKET": "b", "ADLBENCH_S3_ENDPOINT": "http://127.0.0.1"},
            2,
            "ADLBENCH_S3_ACCESS_KEY",
        ),
        ({"ADLBENCH_JOB_SECONDS": "1h"}, 2, "ADLBENCH_JOB_SECONDS must be a whole number"),
        ({}, 1, "run `adlbench migrate` first"),
    ],
)
def test_a_service_that_cannot_work_says_why_in_one_line(tmp_path, variables, status, cause):
    result = run(tmp_path, ADLBENCH, "sweep", **variables)
    assert (result.returncode, result.stderr.count("\n")) == (status, 1)
    assert cause in result.stderr


def test_several_web_processes_are_refused_without_redis(folder, seen):
    assert "need REDIS_URL" in run(folder, ADLBENCH, "web", "--processes", "2").stderr
