import re

from playwright.sync_api import expect

from tests.browser.steps import hover_over_cell


def test_two_entries_are_picked_by_keyboard_and_compared(page, site):
    site.wait_until_idle()
    page.goto("/benchmarks/1/")
    expect(page.locator("#heat-map")).to_be_in_viewport()
    expect(page.locator(".interval").first).to_be_in_viewport()
    page.get_by_role("link", name="Compare").first.press("Enter")
    expect(page).to_have_url(re.compile(r"compare=\d+"))
    expect(page.get_by_role("link", name="Cancel the comparison")).to_be_focused()
    page.get_by_role("link", name="Compare with this").last.press("Enter")
    expect(page).to_have_url(re.compile(r"compare/\?a=\d+&b=\d+"))
    expect(page.locator("#verdict")).to_contain_text("A is better")
    expect(page.locator("#daily .bars .point").first).to_be_attached()
    expect(hover_over_cell(page, 0, 0)).to_contain_text("Slices: A")


def test_an_open_board_notices_a_new_entry(page, site):
    site.wait_until_idle()
    page.goto("/benchmarks/1/")
    [entry] = site.client("ada").post("benchmarks/1/runs", json={"models": ["nb"], "seed": 5}).json()
    expect(page.locator(f"#entry-{entry['id']} .interval")).to_be_visible()
