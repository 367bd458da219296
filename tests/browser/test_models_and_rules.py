import re

import pytest
from playwright.sync_api import expect

import adlbench
from adlbench.registry import MODELS
from tests.browser.steps import open_board, sign_up, upload
from tests.homes import write_csv_files

DONE = "tr[data-status=done]"
SLEEP = '# <b>nights</b>\nactivity Sleep\n  while "Bed pressure"'


@pytest.fixture
def board(page, tmp_path):
    sign_up(page)
    upload(page, write_csv_files(adlbench.simulate(days=4), tmp_path / "Small flat"), "Choose a folder")
    open_board(page)
    return page


def test_every_model_is_launched_from_the_browser_and_finishes(board):
    page = board
    for name in ("models", "representations"):
        for box in page.locator(f"[name={name}]").all():
            box.set_checked(name == "models")
    page.locator(".choice:has([value=hmm]) summary").click()
    page.locator("[name=hmm-smoothing]").fill("0.01, 1000")
    page.get_by_role("button", name=f"Launch {len(MODELS)} runs").click()
    expect(page.locator("#activity")).to_have_text(f"{len(MODELS)} entries", timeout=240_000)
    expect(page.locator(".failure")).to_have_count(0, timeout=1)
    assert sorted(page.locator(f"{DONE} .entry b").all_inner_texts()) == sorted(MODELS)

    online = page.locator("tr:has(.tag.online)").count()
    page.get_by_role("link", name=f"Online {online}").click()
    expect(page).to_have_url(re.compile("mode=online"))
    expect(page.locator(DONE)).to_have_count(online)
    page.get_by_role("link", name=f"All {len(MODELS)}").click()
    page.get_by_role("link", name="hmm (smoothing=").click()
    expect(page.locator("#chosen")).to_contain_text("0.01 in")


def test_rules_are_fixed_by_their_line_previewed_and_launched(board):
    page = board
    page.get_by_role("link", name="Write rules").click()
    accuracy, rules = page.locator("#accuracy b"), page.get_by_label("Rules", exact=True)
    of_the_starter = accuracy.inner_text()

    rules.fill(SLEEP.replace("pressure", "presure"))
    expect(page.locator("#errors")).to_contain_text('Line 3: there is no sensor "Bed presure"')
    expect(page.locator("#lines .faulty")).to_have_text("3")
    page.get_by_role("button", name="Line 3").click()
    page.keyboard.type("  while ")
    page.get_by_role("button", name="Bed pressure").click()
    expect(rules).to_have_value(SLEEP)
    expect(accuracy).not_to_have_text(of_the_starter)
    expect(page.locator("#errors li")).to_have_count(0)

    [day] = page.get_by_label("Training day").select_option(index=1)
    expect(page.locator("#verdict")).to_contain_text(day)
    page.get_by_role("button", name="Zoom in").click()
    expect(page).to_have_url(re.compile(f"day={day}&start="))
    shown = accuracy.inner_text()
    page.reload()
    expect(rules).to_have_value(SLEEP)
    expect(accuracy).to_have_text(shown)
    page.get_by_role("application").focus()
    for lane in ("Truth", "Rules"):
        page.keyboard.press("ArrowDown")
        expect(page.locator(".readout")).to_contain_text(f"{lane}: ")

    page.get_by_role("button", name="Launch as rules").click()
    page.locator(f"{DONE} .entry").click()
    expect(page.locator(".listing li")).to_have_text(SLEEP.splitlines())
