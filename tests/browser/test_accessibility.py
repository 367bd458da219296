from axe_playwright_python.sync_playwright import Axe

from tests.browser.steps import sign_up

PAGES = ["", "?q=home", "datasets/1/", "benchmarks/1/", "entries/1/", "suites/", "accounts/tokens/"]


def test_axe_finds_no_serious_fault_in_light_or_dark(page, site):
    site.wait(lambda: site.rows("SELECT id FROM benchmarks_entry WHERE id = 1 AND status = 'done'"))
    sign_up(page)
    faults = set()
    for path in PAGES:
        page.goto(f"/{path}")
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            for fault in Axe().run(page).response["violations"]:
                if fault["impact"] in ("serious", "critical"):
                    faults.add(f"/{path} {scheme} {fault['id']}: {fault['nodes'][0]['target']}")
    assert not faults, "\n".join(sorted(faults))
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto("/")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_the_openapi_page_works_under_the_content_security_policy(page):
    page.goto("/api/v1/docs")
    page.get_by_text("List Benchmarks").wait_for()
