"""One person hosts a challenge in the browser, and another enters it with the client."""

import re

import polars as pl
import pytest
from playwright.sync_api import expect

from adlbench.client import Board, Refused
from tests.browser.steps import open_board, sign_up, upload


def test_a_challenge_on_the_cups_training_days(page, site, public_data):
    sign_up(page)
    page.get_by_label("Days to hide").fill("last 20 days")
    upload(page, public_data / "ucami", "Choose a folder")
    expect(page.get_by_role("alert").filter(has_text="one of the 7 days")).to_be_visible()
    page.get_by_label("Which days").fill("last 2 days")
    page.get_by_role("button", name="Go on reading").click()
    expect(page.locator("#challenge")).to_contain_text("2017-11-15, 2017-11-20")
    waiting = page.url

    page.get_by_role("link", name="Set the terms").click()
    page.get_by_label("Daily quota").fill("1")
    page.get_by_label("Closes").fill("2099-01-31T12:00")
    page.get_by_label("Private days").fill("last day")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#challenge")).to_contain_text("2099-01-31 at 12:00 UTC")
    with site.client("bo") as bo:
        dataset = re.search(r"datasets/\d+", page.url)[0]
        assert bo.get(dataset).status_code == 404
    page.goto(f"/{dataset}/")
    page.get_by_role("button", name="Make public").click()
    page.goto(waiting)
    open_board(page)

    board = Board(site.url, int(page.url.split("/")[-2]), site.token("bo"))
    slices = board.slices()
    assert slices["activity"].null_count() == len(board.template()) > 0
    guess = board.template().with_columns(activity=pl.lit(slices["activity"].drop_nulls().mode().min()))
    entry = board.submit("The commonest", guess)
    row = page.locator(f"#entry-{entry['id']}")
    expect(row).to_contain_text(f"{100 * entry['metrics']['timeslice_accuracy']:.1f}")
    with pytest.raises(Refused, match="quota"):
        board.submit("Again", guess)

    with site.client("bo") as bo:
        assert bo.get(f"entries/{entry['id']}/confusion").status_code == 403
        page.get_by_role("link", name="Reveal").click()
        page.get_by_role("button", name="Reveal for good").click()
        expect(page.locator("#challenge")).to_contain_text("Final")
        assert bo.get(f"entries/{entry['id']}/confusion").status_code == 200
