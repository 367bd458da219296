import re
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

import adlbench
from tests.browser.steps import hover_over_cell, launch, open_board, sign_up, upload
from tests.homes import write_csv_files

NAMES = ["<img src=x onerror=alert(1)>", "=SUM(A1)&b+c", r"$\frac{a}{b}$ %{z}"]


def test_a_cell_leads_to_its_episodes_and_their_timeline_and_names_stay_text(page, tmp_path):
    home = adlbench.simulate(days=4)
    renamed = [replace(each, name=name) for each, name in zip(home.activities, NAMES, strict=False)]
    home = replace(home, activities=(*renamed, *home.activities[len(NAMES) :]))
    sign_up(page)
    upload(page, write_csv_files(home, tmp_path / "Flat"), "Choose a folder")
    open_board(page)
    launch(page, ["hmm"], ["changepoint"])
    page.locator("tr[data-status=done] .entry").click()
    expect(page.locator("#matrix .ytick").first).to_be_visible()
    entry, classes = page.url, page.locator("#activities tbody th").all_inner_texts()
    assert page.locator("#events tbody th").all_inner_texts()[:-1] == classes
    for name in NAMES:
        at = classes.index(name)
        expect(page.locator("#matrix .ytick").nth(at)).to_contain_text(name)
        expect(hover_over_cell(page, at, 0)).to_contain_text(f"True: {name}Predicted: idle")
    assert page.locator("main img").count() == 0

    page.locator("#commonest a").first.press("Enter")
    page.wait_for_url("**/episodes/?*")
    cell = {key: value for key, [value] in parse_qs(urlsplit(page.url).query).items()}
    slices = page.locator(".lead").inner_text().split(" in ")[0]
    page.goto(entry)
    hover = hover_over_cell(page, classes.index(cell["true"]), classes.index(cell["predicted"]))
    expect(hover).to_contain_text(slices)
    page.mouse.down()
    page.mouse.up()
    expect(page.locator("h1")).to_have_text(f"{cell['true']} taken for {cell['predicted']}")

    page.locator("#episodes tbody a").first.click()
    expect(page).to_have_url(re.compile("true=.*&day=.*&start=.*&end="))
    expect(page.locator(".legend")).to_contain_text(cell["true"])
    page.get_by_role("application").focus()
    for lane, key in (("Truth", "true"), ("Predicted", "predicted")):
        page.keyboard.press("ArrowDown")
        expect(page.locator(".readout")).to_contain_text(f"{lane}: {cell[key]}")

    for name in NAMES:
        page.get_by_label("True", exact=True).select_option(name)
        page.get_by_label("Predicted", exact=True).select_option(name)
        page.get_by_role("button", name="List the episodes").press("Enter")
        expect(page.locator("h1")).to_have_text(f"{name} predicted rightly")
