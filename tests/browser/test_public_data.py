"""Every folder of public data, through the browser, REST and the command line."""

import json
import subprocess

import pytest
from playwright.sync_api import expect

from tests.browser.steps import sign_up, upload
from tests.live import ADLBENCH

# Binary sensors, activities and instances of each home, as the data's README has them less what the report
# leaves out. None: the README gives no figure.
FOLDERS = {
    "kasteren/2008-houseA": [(14, 7, 245)],
    "kasteren/2010-transfer": [(14, 8, 259), (23, 8, 112), (21, 8, 234)],
    "kasteren/2011-benchmark": [(14, 16, 292), (23, 25, 200), (21, 17, 344)],
    "mit": [(72, 22, 295), (68, 24, 198)],
    "ordonez": [(12, 9, 245)],
    "ucami": [(28, 24, 169)],
    "aras": [(20, 26, None)],  # its 27th id, Other, is idle
    "casas/kyoto-adlnormal": [(None, 5, 120)],
    "casas/cil-tm000": [(None, 0, 0)],
    "casas/multiresident": [(None, 15, None)],
}


def counts(summary):
    return tuple(summary[key] for key in ("binary_sensors", "activities", "activity_instances", "readings"))


@pytest.mark.parametrize("name", FOLDERS)
def test_a_folder_gives_the_same_homes_every_way_in(public_data, site, page, name):
    folder = public_data / name
    with site.client("ada") as client:
        paths = sorted(path for path in folder.rglob("*") if path.is_file())
        sent = client.post(
            "uploads",
            data={"paths": [path.relative_to(folder.parent).as_posix() for path in paths]},
            files=[("files", (path.name, path.read_bytes())) for path in paths],
        ).json()
        site.wait(lambda: client.get(f"uploads/{sent['id']}").json()["status"] != "importing")
        datasets = client.get(f"uploads/{sent['id']}").json()["datasets"]
    summaries = sorted((dataset["summary"] for dataset in datasets), key=lambda summary: summary["name"])
    for summary, published in zip(summaries, FOLDERS[name], strict=True):
        assert all(want in (None, got) for got, want in zip(counts(summary), published, strict=False))
    for dataset in datasets:
        people = max(len(dataset["summary"]["residents"]), 1)
        assert len(dataset["benchmarks"]) == (people if dataset["summary"]["activities"] else 0)

    command = [ADLBENCH, "inspect", folder, "--home", summaries[-1]["name"], "--json"]
    assert counts(json.loads(subprocess.check_output(command))) == counts(summaries[-1])

    sign_up(page)
    upload(page, folder, "Choose a folder")
    expect(page.get_by_text("Read and stored")).to_have_count(len(summaries))
    rows = site.rows(f"SELECT summary FROM datasets_dataset WHERE upload_id = {page.url.split('/')[-2]}")
    assert sorted(counts(json.loads(text)) for (text,) in rows) == sorted(map(counts, summaries))
