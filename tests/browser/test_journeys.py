import re

import pytest
from playwright.sync_api import expect

import adlbench
from tests.browser.steps import hover_over_cell, launch, open_board, sign_up, upload
from tests.homes import csv_files, write_csv_files

DONE = "tr[data-status=done]"


@pytest.fixture
def folder(tmp_path):
    return write_csv_files(adlbench.simulate(days=4), tmp_path / "Quiet flat")


def test_a_dropped_folder_keeps_its_name(page, folder):
    sign_up(page)
    box = page.locator("#drop").bounding_box()
    drag = {"x": box["x"] + 20, "y": box["y"] + 20}
    drag["data"] = {"items": [], "files": [str(folder)], "dragOperationsMask": 1}
    devtools = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, **drag})
    expect(page.locator("#names")).to_contain_text("Quiet flat/sensors.csv")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Quiet flat")).to_be_visible()


def test_uploading_and_launching_need_no_script(browser, site, folder):
    with browser.new_context(base_url=site.url, java_script_enabled=False) as context:
        page = context.new_page()
        sign_up(page)
        upload(page, sorted(folder.iterdir()))
        page.wait_for_url(re.compile(r"/uploads/\d+/"))
        for _ in range(300):
            if page.get_by_text("Read and stored").count():
                break
            page.wait_for_timeout(200)
            page.reload()
        open_board(page)
        page.get_by_role("button", name="Launch").click()
        expect(page.get_by_text("Launched 13 runs.")).to_be_visible()


def test_a_question_appears_by_itself_and_its_answer_finishes_the_import(page, tmp_path):
    file = tmp_path / "door.csv"
    file.write_text("time,sensor,value\n01/02/2024 08:00,door,on\n02/02/2024 08:05,door,off\n")
    sign_up(page)
    upload(page, file)
    page.get_by_label("Day first").check()
    page.get_by_role("button", name="Go on reading").click()
    expect(page.get_by_text("1 Feb 2024, 08:00 to 2 Feb 2024, 08:05")).to_be_visible()


def test_live_rows_leave_the_readers_work_alone_and_polling_ends(page, folder):
    sign_up(page)
    upload(page, folder, "Choose a folder")
    open_board(page)
    # Enough epochs to run until it is cancelled.
    page.locator(".choice:has([value=crfsuite]) summary").click()
    page.locator("[name=crfsuite-algorithm]:checked").click()
    page.locator("[name=crfsuite-algorithm][value=ap]").check()
    page.locator("[name=crfsuite-epochs]").fill("3000")
    launch(page, ["nb", "crfsuite"], ["raw"])

    def two_polls():
        for _ in range(2):
            page.wait_for_event("requestfinished")

    # As on a busy machine, a poll falls due before htmx has settled the new order.
    page.evaluate("htmx.config.defaultSettleDelay = 1500")
    page.get_by_label("Seed").fill("12")
    page.get_by_role("link", name="Daily recall").click()
    expect(page).to_have_url(re.compile(r"sort=per_day\.recall"))
    name = page.get_by_role("link", name="nb on raw")
    name.select_text()
    name.focus()
    two_polls()
    expect(page.locator(DONE)).to_have_count(1)
    expect(name).to_be_focused()
    assert page.evaluate("getSelection().toString()") == "nb on raw"
    expect(page.locator("th[aria-sort]")).to_have_text("Recall")

    for action, result in (
        ("Cancel", "Cancelled after"),
        ("Retry", "1 run under way"),
        ("Cancel", "2 entries"),
    ):
        page.get_by_role("button", name=f"{action} crfsuite").click()
        expect(page.locator("#board")).to_contain_text(result)
        if action == "Retry":
            two_polls()
    expect(page.get_by_label("Seed")).to_have_value("12")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.wait_for_timeout(1500)
    assert not [url for url in requests if not url.endswith("/stamp/")]  # that slow look goes on

    page.get_by_role("link", name="Macro F1").focus()
    expect(page.get_by_role("tooltip")).to_contain_text("Mean F1 over the classes")


def test_names_stay_text_and_every_page_fits_a_phone(page, tmp_path):
    home, name = adlbench.simulate(days=4), "<b>x</b> %{z} &amp; </script>"
    for file, text in csv_files(home).items():
        (tmp_path / file).write_text(text.replace(f",{home.activities[0].name}\n", f",{name}\n"))

    def fits():
        return page.evaluate("document.documentElement.scrollWidth") <= 375

    page.set_viewport_size({"width": 375, "height": 700})
    page.emulate_media(color_scheme="dark")
    sign_up(page)
    page.get_by_label("Name").fill("<i>" + "long" * 40)
    assert fits()
    upload(page, sorted(tmp_path.glob("*.csv")))
    expect(page.get_by_role("rowheader", name=name)).to_be_visible()
    assert fits()
    open_board(page)
    launch(page, ["hmm"], ["raw"])
    assert fits()
    page.get_by_role("link", name="hmm on raw").click()
    rows = page.locator("#activities tbody th")
    expect(rows.filter(has_text=name)).to_have_count(1)
    place = rows.all_inner_texts().index(name)
    expect(hover_over_cell(page, place, 0)).to_contain_text(f"True: {name}Predicted: idle")
    expect(page.locator("#matrix .ytick").nth(place)).to_contain_text(name[:13])
    assert fits()
    page.goto("/")
    assert fits()


def test_from_signing_up_to_the_best_confusion_matrix_of_house_a(page, public_data):
    files = sorted((public_data / "kasteren/2011-benchmark/houseA").iterdir())
    assert len(files) == 3
    sign_up(page)
    upload(page, files)
    open_board(page)
    launch(page, ["nb", "hmm", "crf"], ["raw", "changepoint", "last", "changepoint+last"])
    expect(page.locator(DONE)).to_have_count(12)
    scores = [float(text.split()[0]) for text in page.locator("td.sorted").all_inner_texts()]
    assert scores == sorted(scores, reverse=True)

    page.locator(f"{DONE} a.entry").first.click()
    expect(page.get_by_text("Rank 1 of 12")).to_be_visible()
    expect(page.locator("#scores .main dd")).to_have_text(f"{scores[0]:.1f}")
    activity, _, _, _, recall, *_ = (
        page.locator("#activities tbody tr").nth(1).locator("> *").all_inner_texts()
    )
    hover = hover_over_cell(page, 1, 1)
    expect(hover).to_contain_text(f"True: {activity}Predicted: {activity}")
    expect(hover).to_contain_text(f"{recall}% of the true activity")

    page.get_by_role("link", name="Counts").click()
    expect(page).to_have_url(re.compile("matrix=counts"))
    expect(page.locator("#matrix .heatmap-label").filter(has_text="k").first).to_be_visible()
