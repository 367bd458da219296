from playwright.sync_api import expect

import adlbench
from tests.browser.steps import launch, sign_up, upload
from tests.homes import write_csv_files


def test_a_benchmark_is_previewed_made_run_and_deleted(page, tmp_path):
    sign_up(page)
    upload(page, sorted(write_csv_files(adlbench.simulate(days=4), tmp_path / "flat").iterdir()))
    expect(page.get_by_text("Read and stored")).to_be_visible()
    page.locator("h1 a").click()
    page.get_by_role("link", name="New benchmark").click()
    preview = page.locator("#preview")
    expect(preview).to_contain_text("have a leaderboard already")
    classes = int(preview.locator("dd").nth(2).inner_text())

    page.get_by_label("Slice length").fill("300")
    page.get_by_label("Forward in time").check()
    page.get_by_label("Folds").fill("9")
    expect(preview).to_contain_text("needs at least 10 days")
    page.get_by_label("Folds").fill("2")
    page.locator("[name=ignore_0]").check()
    page.locator("[name=merge_1]").fill("Both")
    page.locator("[name=merge_2]").fill("both")
    expect(preview).to_contain_text("merged as Both")
    expect(preview.locator("dd").nth(1)).to_have_text("2")
    expect(preview.locator("dd").nth(2)).to_have_text(str(classes - 2))
    page.get_by_role("button", name="Make benchmark").click()
    launch(page, ["nb"], ["raw"])
    expect(page.locator(".board td.sorted").first).to_contain_text(".")
    page.locator("h1 a").click()
    page.get_by_role("link", name="Delete the benchmark standard, 5 min slices").click()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_role("status").first).to_contain_text("Deleted the benchmark")
    expect(page.get_by_role("link", name="5 min slices")).to_have_count(0)
