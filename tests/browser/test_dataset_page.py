import re
from zipfile import ZipFile

import polars as pl
import pytest
from playwright.sync_api import expect

import adlbench
from tests.browser.steps import sign_up, upload
from tests.homes import write_csv_files

# Around the night in which Berlin's clocks go back from 03:00 to 02:00.
ZONED = """time,sensor,value
2024-10-27T01:00:00+02:00,<b>door,on
2024-10-27T02:30:00+01:00,<b>door,off
2024-10-27T05:00:00+01:00,<b>door,off
"""


def open_dataset(page, files):
    sign_up(page)
    upload(page, files)
    expect(page.get_by_text("Read and stored")).to_be_visible()
    page.locator("h1 a").click()
    expect(page.locator(".window")).to_contain_text(" to ")


@pytest.fixture
def files(tmp_path):
    return sorted(write_csv_files(adlbench.simulate(days=4), tmp_path / "flat").iterdir())


def test_zooming_fetches_the_window_and_a_link_shows_the_same(page, files):
    open_dataset(page, files)
    window, canvas = page.locator(".window"), page.get_by_role("application", name="Timeline")
    whole = window.inner_text()
    canvas.drag_to(canvas, source_position={"x": 500, "y": 40}, target_position={"x": 560, "y": 40})
    expect(window).not_to_have_text(whole)
    dragged = window.inner_text()
    with page.expect_response(re.compile(r"timeline/\?start=.*&end=")):
        canvas.press("+")
    expect(window).not_to_have_text(dragged)
    zoomed = window.inner_text()
    page.reload()
    expect(window).to_have_text(zoomed)
    canvas.press("0")
    expect(window).to_have_text(whole)
    assert "start=" not in page.url
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_the_keyboard_reads_events_on_the_homes_clock(page, tmp_path):
    (tmp_path / "door.csv").write_text(ZONED)
    open_dataset(page, tmp_path / "door.csv")
    canvas = page.get_by_role("application", name="Timeline")
    canvas.press("ArrowDown")
    expect(page.locator(".readout")).to_have_text("<b>door: on · 27 Oct 2024, 01:00:00 to 02:30:00")
    canvas.press("+")
    expect(page.locator(".window")).to_have_text("27 Oct 2024, 02:15 to 03:45")
    assert "02%3A15%3A00%2B02%3A00" in page.url


def test_the_owner_corrects_periods_downloads_and_deletes(page, files):
    open_dataset(page, files)
    page.get_by_role("link", name="Correct the periods").click()
    page.get_by_label("Periods").fill("2024-04-01 12:00, 2024-04-03 12:00, first half")
    page.get_by_role("button", name="Make a new version").click()
    expect(page.locator("h1")).to_contain_text("version 2")
    with page.expect_download() as download:
        page.get_by_role("link", name="Parquet").click()
    periods = pl.read_parquet(ZipFile(download.value.path()).read("periods.parquet"))
    assert periods["tag"].to_list() == ["first half"]
    page.get_by_role("link", name="Delete…").click()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_role("status")).to_contain_text("Deleted")
    expect(page.get_by_text("version 2")).to_have_count(0)
