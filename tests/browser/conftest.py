"""Chromium, on a site that `adlbench serve` runs."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.live import live_site

PATIENCE = 90_000  # ms; a worker's first run compiles its kernels
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """One for all these tests, since a start costs as much as a test. Each makes its own users and homes."""
    with live_site(tmp_path_factory.mktemp("site")) as running:
        yield running


# Not for the whole session: while Playwright's event loop runs, Django refuses database calls.
@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, site):
    """Fails its test on a script's error or a console error, which a violation of the CSP also is."""
    errors = []
    with browser.new_context(base_url=site.url) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
        yield page
    assert not errors
