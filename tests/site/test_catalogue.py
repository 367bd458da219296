import os
import shutil
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from django.contrib.messages import get_messages

from benchmark_site.catalogue import services
from benchmark_site.datasets.models import Dataset


@pytest.fixture(autouse=True)
def repository(public_data, tmp_path, monkeypatch):
    """A copy of the author's repository, served on loopback."""
    root = tmp_path / "repository"
    houses = root / "codeFramework" / "datasets"
    for file in (public_data / "kasteren" / "2011-benchmark").glob("*/*.mat"):
        (houses / file.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, houses / file.parent.name / file.name)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=root)) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("ADLBENCH_KASTEREN_URL", f"http://127.0.0.1:{server.server_port}")
        yield houses
        server.shutdown()


def test_one_click_adds_the_houses_once_for_everyone(visit, owner, outsider, repository):
    assert b"Add them to this site" in visit(owner).get("/catalogue/").content
    page = visit(owner).post("/catalogue/kasteren/", follow=True).content
    assert b"Kasteren house C" in page
    assert b"Add them" not in page

    shutil.rmtree(repository)  # nothing is downloaded again
    assert len(visit(outsider).post("/api/v1/catalogue/kasteren").json()) == Dataset.objects.count() == 3
    houses = visit(None).get("/api/v1/catalogue").json()["datasets"]
    assert [(house["owner"], house["visibility"]) for house in houses] == [(None, "public")] * 3
    assert [[(board["name"], board["folds"]) for board in house["benchmarks"]] for house in houses] == [
        [("standard", standard), ("kasteren2011", published)]
        for standard, published in [(27, 25), (15, 14), (20, 19)]
    ]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [(lambda file: file.write_bytes(file.read_bytes() + b"\0"), "wrong checksum"), (os.remove, "status 404")],
)
def test_a_bad_download_adds_nothing_and_says_why(visit, owner, repository, spoil, cause):
    spoil(repository / "houseC" / "sensorStructHouseC.mat")
    [message] = get_messages(visit(owner).post("/catalogue/kasteren/").wsgi_request)
    assert "sensorStructHouseC.mat" in message.message
    assert cause in message.message
    assert visit(owner).post("/api/v1/catalogue/kasteren").status_code == 502
    assert not Dataset.objects.exists()


def test_two_clicks_at_once_leave_one_copy(monkeypatch, settings):
    services.add_kasteren()
    monkeypatch.setattr(services, "kasteren_houses", Dataset.objects.none)
    services.add_kasteren()
    assert Dataset.objects.count() == len(list((settings.MEDIA_ROOT / "datasets").iterdir())) == 3


def test_fetch_adds_them_to_the_site_or_to_a_folder(tmp_path, repository):
    def fetch(*options):
        command = [sys.executable, "-m", "benchmark_site.cli", "fetch", *options]
        # The tests' settings would drop the variable that names the local repository.
        own = {
            "ADLBENCH_DATA_DIR": str(tmp_path / "data"),
            "DJANGO_SETTINGS_MODULE": "benchmark_site.settings",
        }
        return subprocess.check_output(command, env=os.environ | own)

    fetch("--to", tmp_path / "houses")
    file = "houseB/sensorStructHouseB.mat"
    assert (tmp_path / "houses" / file).read_bytes() == (repository / file).read_bytes()
    assert not (tmp_path / "data").exists()
    assert (
        fetch().splitlines()[0]
        == b"Kasteren house A: dataset 1, with benchmarks standard (1), kasteren2011 (2)"
    )
