from dataclasses import replace

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import adlbench
from tests.browser.steps import launch, open_board, sign_up, upload
from tests.homes import csv_files, write_csv_files

NAME = "=<img src=x onerror=alert(1)>"


def assert_accessible(page):
    assert [each["id"] for each in Axe().run(page).response["violations"]] == []


def test_a_runs_model_labels_a_dropped_recording(page, tmp_path):
    home = adlbench.simulate(days=4)
    home = replace(home, activities=(replace(home.activities[0], name=NAME), *home.activities[1:]))
    later = csv_files(adlbench.simulate(days=6))["sensors.csv"].replace(home.sensors[-1].name, "<b>Cat</b>")
    (tmp_path / "May.csv").write_text(later)
    sign_up(page)
    upload(page, write_csv_files(home, tmp_path / "Flat"), "Choose a folder")
    open_board(page)
    launch(page, ["hmm"], ["changepoint"])
    page.locator("tr[data-status=done] .entry").click()
    page.get_by_role("button", name="Use this model").click()
    expect(page.locator("#fit")).to_contain_text(NAME)
    page.wait_for_load_state()
    assert_accessible(page)

    upload(page, tmp_path / "May.csv")
    expect(page.locator(".legend")).to_contain_text(NAME)
    expect(page.locator("#unknown")).to_contain_text("<b>Cat</b>")
    expect(page.locator("#silent")).to_contain_text(home.sensors[-1].name)
    assert page.locator("main img").count() == 0
    assert_accessible(page)
    page.get_by_role("button", name="Zoom in").click()
    page.wait_for_url("**/labellings/*/?start=*")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download intervals").click()
    assert f",'{NAME},model-labelled by hmm" in download.value.path().read_text()

    page.get_by_text("Delete this labelling").click()
    page.get_by_role("button", name="Delete for good").click()
    page.get_by_label("Or a dataset that is here already").select_option(label="May")
    page.get_by_role("button", name="Label it").click()
    expect(page.locator("#activities")).to_contain_text(NAME)
