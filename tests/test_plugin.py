"""The example in docs/models.md, installed as a package and run on the site."""

import re
import subprocess
import sys

import httpx

from tests.conftest import ROOT
from tests.live import live_site

BUILD = """
entry-points."adlbench.models".broken = "no_such_module:Model"
entry-points."adlbench.models".hmm = "night_owl:Clock"

[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[tool.hatch.build]
include = ["*.py"]
"""


def test_an_installed_package_adds_a_model_and_a_representation(tmp_path):
    source, packages = tmp_path / "source", tmp_path / "packages"
    source.mkdir()
    blocks = re.findall(r"```\w+\n# (\S+)\n(.*?)```", (ROOT / "docs" / "models.md").read_text(), re.S)
    for name, text in blocks:
        (source / name).write_text(text + BUILD * (name == "pyproject.toml"))
    options = ["--quiet", "--no-index", "--no-build-isolation", "--target", packages]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, source], check=True)

    with (
        live_site(tmp_path, workers=1, env={"PYTHONPATH": str(packages)}) as site,
        site.client("ada") as client,
    ):
        [entry] = client.post(
            "benchmarks/1/runs", json={"models": ["clock"], "parameters": {"clock": {"hours": [1, 24]}}}
        ).json()
        entry = site.ended(client, entry)
        assert (entry["status"], entry["representation"]) == ("done", "hour")
        assert entry["metrics"]["timeslice_accuracy"] > 0.6
        models = client.get("methods").json()["models"]
        assert (models["hmm"]["title"], "broken" in models) == ("Hidden Markov model", False)

        with httpx.Client(base_url=site.url, trust_env=False, follow_redirects=True) as browser:
            browser.get("/accounts/signup/")
            passwords = dict.fromkeys(["password1", "password2"], "a long password")
            browser.post(
                "/accounts/signup/",
                data={"username": "bo", "csrfmiddlewaretoken": browser.cookies["csrftoken"], **passwords},
            )
            form = browser.get("/benchmarks/1/").text
        assert all(part in form for part in ('value="clock"', 'name="clock-hours"', 'value="hour"'))
