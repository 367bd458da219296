"""An operator's day, on a phone, on a site with closed sign-up and a mail server."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.live import Site
from tests.mail import own_mail_server
from tests.web import PASSWORD, web_servers

SECOND = "a long second password"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with own_mail_server() as mail:
        env = {
            "ADLBENCH_SIGNUP": "closed",
            "EMAIL_URL": f"smtp://127.0.0.1:{mail.port}",
            "ADLBENCH_EMAIL_FROM": "site@example.org",
        }
        site = Site(tmp_path_factory.mktemp("site"), env=env)
        with web_servers(site, 1) as urls:
            site.url, site.mail = urls[0], mail
            yield site


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def sign_in(page, password):
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password").fill(password)
    press(page, "Sign in")


def check(page):
    faults = Axe().run(page).response["violations"]
    assert not [(each["id"], each["nodes"]) for each in faults if each["impact"] in ("serious", "critical")]
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_an_operator_limits_watches_and_gets_back_in(page, site):
    page.set_viewport_size({"width": 375, "height": 800})
    page.goto("/admin/accounts/user/")
    expect(page.get_by_role("link", name="Sign up")).to_have_count(0)
    sign_in(page, PASSWORD)
    page.get_by_role("link", name="ada", exact=True).click()
    page.get_by_label("Job limit").fill("7")
    press(page, "Save")

    page.goto("/accounts/")
    expect(page.locator("#usage")).to_contain_text("0 of 7 jobs")
    page.get_by_role("textbox", name="E-mail address").fill("ada@example.org")
    page.get_by_label("Your password").fill(PASSWORD)
    press(page, "Save the address")
    page.goto(site.mail.next_link("ada@example.org"))
    check(page)

    page.get_by_role("link", name="Site status").click()
    expect(page.locator("#queues")).not_to_contain_text("sensors.csv")
    token = next(cookie for cookie in page.context.cookies() if cookie["name"] == "csrftoken")
    file = {"name": "sensors.csv", "mimeType": "text/csv", "buffer": b"time,sensor,value"}
    page.request.post("/uploads/new/", multipart={"files": file, "csrfmiddlewaretoken": token["value"]})
    expect(page.locator("#queues")).to_contain_text("Import “sensors.csv”")
    expect(page.locator("#status")).to_contain_text("No imports worker is ready, and 1 job waits.")
    check(page)

    press(page, "Sign out")
    page.goto("/accounts/login/")
    page.get_by_role("link", name="Forgot your password?").click()
    page.get_by_label("E-mail address").fill("ada@example.org")
    press(page, "Send a link")
    page.goto(site.mail.next_link("ada@example.org"))
    page.get_by_label("New Password", exact=True).fill(SECOND)
    page.get_by_label("New Password (again)").fill(SECOND)
    check(page)
    press(page, "Set the password")
    page.get_by_role("link", name="Sign in").click()
    sign_in(page, SECOND)
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
