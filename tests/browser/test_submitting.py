"""The round trip on a live site: the page's own snippets, racing retries, and the form."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from tests.browser.steps import sign_up
from tests.live import ADLBENCH, live_site


def idle_everywhere(client):
    return client.get("benchmarks/1/template.csv").content.replace(b",\n", b",idle\n")


def test_the_pages_snippets_work_as_they_stand(page, site, tmp_path):
    (tmp_path / "predictions.csv").write_bytes(idle_everywhere(site.client()))
    env = os.environ | {"ADLBENCH_TOKEN": site.token("ada"), "no_proxy": "127.0.0.1"}
    env["PATH"] = f"{ADLBENCH.parent}{os.pathsep}{env['PATH']}"
    page.goto("/benchmarks/1/")
    python, curl, command = page.locator("#snippets pre").all_text_contents()
    assert len(python.splitlines()) == 5
    for program, snippet in ((sys.executable, python), ("sh", curl), ("sh", command)):
        output = subprocess.check_output([program, "-c", snippet], cwd=tmp_path, env=env, text=True)
        assert "macro_f1" in output or "Macro F1" in output
    scores = site.rows("SELECT metrics FROM benchmarks_entry WHERE name = 'My model'")
    assert scores == scores[:1] * 3


def test_a_file_sent_from_the_form_is_scored(page, site):
    def submit(content):
        page.get_by_label("Predictions", exact=True).set_input_files(
            {"name": "mine.csv", "mimeType": "text/csv", "buffer": content}
        )
        page.get_by_role("button", name="Submit", exact=True).click()

    content = idle_everywhere(site.client())
    sign_up(page)
    page.goto("/benchmarks/1/")
    page.locator("#submit-name").fill("<b>Idle</b>")
    submit(content)
    expect(page.locator("h1")).to_contain_text("<b>Idle</b>")


@pytest.mark.parametrize("production", [False, True])
def test_parallel_retries_make_one_entry(site, tmp_path, production):
    def race(site):
        content, client = idle_everywhere(site.client()), site.client("ada")

        def send(_):
            headers, files = {"Idempotency-Key": "race"}, {"file": ("mine.csv", content)}
            return client.post(
                "benchmarks/1/submissions", data={"name": "Race"}, files=files, headers=headers
            )

        with ThreadPoolExecutor(6) as pool:
            replies = list(pool.map(send, range(6)))
        assert [reply.status_code for reply in replies] == [201] * 6
        ids = {(reply.json()["id"],) for reply in replies}
        assert list(ids) == site.rows("SELECT id FROM benchmarks_entry WHERE name = 'Race'")

    if not production:
        return race(site)
    with live_site(tmp_path, production=True, workers=1) as own:
        race(own)
