"""The package, installed outside the checkout beside this environment's dependencies."""

import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import httpx
import pytest

from tests.conftest import ROOT
from tests.live import live_site

pytestmark = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_site_serves_a_page_and_its_static_files(source, tmp_path):
    environment = tmp_path / "venv"
    venv.create(environment, symlinks=True)
    python = environment / "bin/python"
    # A folder named in a .pth file has its own .pth files ignored, and so the editable checkout too.
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(environment)}))
    if source == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT, cwd=tmp_path)
        [package] = tmp_path.glob("*.whl")
    else:
        package = f"git+{ROOT.as_uri()}"
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    run(python, "-m", "pip", "install", *options, package, cwd=tmp_path)
    found = run(python, "-c", "import benchmark_site; print(benchmark_site.__file__)", cwd=tmp_path)
    assert Path(found).is_relative_to(environment)

    (tmp_path / "workers.py").write_text("raise SystemExit('a file of the user was imported')")
    with (
        live_site(tmp_path, program=environment / "bin/adlbench", workers=1) as site,
        httpx.Client(base_url=site.url, follow_redirects=True, trust_env=False) as web,
    ):
        pages = web.get("/").raise_for_status().text + web.get("/benchmarks/1/").raise_for_status().text
        assets = set(re.findall(r'"(/static/[^"]+)"', pages))
        assert {Path(asset).suffix for asset in assets} >= {".css", ".js"}
        for asset in [*assets, "/static/plotly/plotly.min.js"]:
            assert web.get(asset).status_code == 200, asset
        site.wait(lambda: site.rows("SELECT id FROM jobs_worker WHERE ready"))
