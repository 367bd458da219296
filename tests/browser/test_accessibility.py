from axe_playwright_python.sync_playwright import Axe

import adlbench
from tests.browser.steps import sign_up, upload
from tests.homes import write_csv_files

PAGES = [
    "",
    "uploads/new/",
    "catalogue/",
    "datasets/1/",
    "datasets/2/sharing/",
    "datasets/1/benchmarks/new/",
    "benchmarks/1/",
    "benchmarks/1/compare/?a=1&b=2",
    "benchmarks/1/rules/",
    "entries/1/",
    "entries/1/episodes/?true=Sleep&predicted=idle",
    "suites/new/",
    "accounts/tokens/",
]


def test_the_main_pages_have_no_serious_axe_fault_and_fit_a_phone(page, site, tmp_path):
    site.wait_until_idle()
    sign_up(page)
    upload(page, write_csv_files(adlbench.simulate(days=2), tmp_path / "flat"), "Choose a folder")
    page.get_by_text("Read and stored").wait_for()
    faults = set()
    for path in PAGES:
        for scheme, width in (("light", 1280), ("dark", 375)):
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size({"width": width, "height": 800})
            assert page.goto(f"/{path}").ok, path
            for fault in Axe().run(page).response["violations"]:
                if fault["impact"] in ("serious", "critical"):
                    faults.add(f"/{path} {scheme} {fault['id']}: {fault['nodes'][0]['target']}")
            if page.evaluate("document.documentElement.scrollWidth") > width:
                faults.add(f"/{path} is wider than {width} px")
    assert not faults, "\n".join(sorted(faults))


def test_the_openapi_page_works_under_the_content_security_policy(page):
    page.goto("/api/v1/docs")
    page.get_by_text("List Benchmarks").wait_for()
