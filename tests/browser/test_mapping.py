"""A spreadsheet of one's own, and large drops, in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.browser.steps import sign_up, upload

LOG = "Flat 3, March\nMoment;Gizmo;Doing;Battery (%);Remark\n" + "".join(
    f"13.03.2024 07:{minute:02};<i>Kitchen tap</i>;{('gush', 'still')[minute % 2]};{99 - minute};\n"
    for minute in range(12)
)


def look(page, folder, name):
    """Screenshots to look at, none of which may scroll sideways."""
    for scheme, width in (("dark", 1200), ("light", 375), ("light", 1200)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 700})
        page.screenshot(path=folder / f"{name}-{scheme}-{width}.png", full_page=True)
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_columns_and_states_are_mapped_without_uploading_again(page, tmp_path):
    (tmp_path / "log.csv").write_text(LOG)
    sign_up(page)
    look(page, tmp_path, "upload")
    upload(page, tmp_path / "log.csv")
    expect(page.get_by_label("Column 1")).to_have_value("time")
    expect(page.get_by_role("cell", name="<i>Kitchen tap</i>").first).to_be_visible()
    go_on = page.get_by_role("button", name="Go on reading")

    for column, role in enumerate(["sensor", "time", "", "", ""], 1):
        page.get_by_label(f"Column {column}").select_option(role)
    go_on.click()
    expect(page.get_by_role("alert")).to_contain_text("is not a valid date and time")
    expect(page.get_by_label("Column 2")).to_have_value("time")
    look(page, tmp_path, "columns")

    for column, role in enumerate(["time", "sensor", "value"], 1):
        page.get_by_label(f"Column {column}").select_option(role)
    page.get_by_label("time zone").select_option("Europe/Berlin")
    go_on.click()
    page.get_by_label("Meaning of gush").select_option("on")
    page.get_by_label("Meaning of still").select_option("off")
    look(page, tmp_path, "states")
    go_on.click()
    expect(page.get_by_text("Read and stored")).to_be_visible()
    expect(page.locator("main")).to_contain_text("Europe/Berlin")


@pytest.mark.parametrize("zipped", [False, True])
def test_a_dropped_folder_of_150_files_arrives_whole(page, tmp_path, zipped):
    dropped = tmp_path / "Busy flat"
    dropped.mkdir()
    for i in range(150):
        (dropped / f"{i}.csv").write_text(
            f"time,sensor,value\n2024-03-13 07:{i // 60:02}:{i % 60:02},door {i},on\n"
        )
    if zipped:
        dropped = shutil.make_archive(dropped, "zip", dropped)
    sign_up(page)
    drag = {"x": 300, "y": 300, "data": {"items": [], "files": [str(dropped)], "dragOperationsMask": 1}}
    devtools = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, **drag})
    expect(page.locator("#total")).to_contain_text("1 file," if zipped else "150 files")
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_role("link", name="Busy flat")).to_be_visible()
    expect(page.locator(".figures").first).to_contain_text("150")
