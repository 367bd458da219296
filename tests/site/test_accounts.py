"""Signing up, signing in, and getting back in."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core import mail as django_mail
from django.core.cache import cache
from django.test import Client
from pytest_django.asserts import assertContains, assertNotContains

from benchmark_site.accounts import mail
from benchmark_site.accounts.models import User
from tests.mail import own_mail_server
from tests.services import free_port

OLD, NEW = "the old password", "a whole new password"
ADDRESS = "ada@example.org"


@pytest.fixture(autouse=True)
def _uncounted():
    cache.clear()
    yield
    cache.clear()


@pytest.fixture
def post_office(settings, monkeypatch):
    """`flush()` returns once all mail that was sent in the background has been dealt with."""
    with own_mail_server() as server, ThreadPoolExecutor(1) as sender:
        settings.SENDS_EMAIL, settings.DEFAULT_FROM_EMAIL = True, "site@example.org"
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT, settings.EMAIL_TIMEOUT = "127.0.0.1", server.port, 60
        monkeypatch.setattr(mail, "_sender", sender)
        server.flush = lambda: sender.submit(int).result()
        yield server


@pytest.fixture
def ada():
    return User.objects.create_user("ada", ADDRESS, OLD)


def sign_up(name, **more):
    client = Client()
    form = {"username": name, "password1": OLD, "password2": OLD, **more}
    return client, client.post("/accounts/signup/", form, follow=True)


def sign_in(password, name="ada", address="127.0.0.1"):
    return Client(REMOTE_ADDR=address).post("/accounts/login/", {"login": name, "password": password})


def ask(address=ADDRESS, **options):
    return Client().post("/accounts/reset/", {"email": address}, follow=True, **options)


def reset_by(link):
    """Whether the link let a new password be set."""
    client = Client()
    page = client.get(link, follow=True)
    if page.status_code == 404 or page.context.get("token_fail"):
        return False
    return client.post(page.context["action_url"], {"password1": NEW, "password2": NEW}).status_code == 302


def test_closed_sign_up_is_refused_and_offered_nowhere(settings, public):
    pages = ["/", "/catalogue/", "/accounts/login/", f"/datasets/{public.pk}/", "/nothing/"]
    pages.append(f"/benchmarks/{public.benchmarks.first().pk}/")
    assert all(b"/accounts/signup/" in Client().get(page).content for page in pages)
    settings.SIGNUP_OPEN = False
    assert [page for page in pages if b"/accounts/signup/" in Client().get(page).content] == []
    assertContains(sign_up("bob")[1], "Ask whoever runs this site")
    assert not User.objects.filter(username="bob").exists()


def test_without_a_mail_server_no_address_is_taken_and_nothing_is_sent(ada, visit):
    assertContains(Client().get("/accounts/login/"), "Forgot it? Ask whoever runs")
    assertContains(ask(), "Ask whoever runs it")
    assertNotContains(Client().get("/accounts/signup/"), "mail")
    sign_up("bob", address="bob@example.org", email="bob@example.org")
    visit(ada).post("/accounts/", {"address": "new@example.org", "password": OLD})
    addresses = User.objects.order_by("pk").values_list("email", "unconfirmed_email")
    assert list(addresses) == [(ADDRESS, ""), ("", "")]
    assert not django_mail.outbox


def test_a_confirmed_address_resets_the_password_once(post_office):
    client, _ = sign_up("ada", address="Ada@Example.org")
    assertContains(client.get(post_office.next_link(ADDRESS), follow=True), "Your address is confirmed")
    for _ in range(5):
        sign_in("a wrong guess")
    ask("ADA@example.org")
    link = post_office.next_link(ADDRESS)
    assert reset_by(link)
    assert not reset_by(link)
    assert client.get("/accounts/").status_code == 302
    assert (sign_in(OLD).status_code, sign_in(NEW).status_code) == (200, 302)


def test_a_stranger_whose_address_was_mistyped_cannot_take_the_account(post_office, visit, outsider):
    sign_up("ada", address="stranger@example.org")
    link = post_office.next_link("stranger@example.org")
    assert "/accounts/login/" in Client().get(link)["Location"]
    assertContains(visit(outsider).get(link, follow=True), "for another account")
    ask("stranger@example.org")
    post_office.flush()
    assert not post_office.mails
    assert not User.objects.exclude(email="").exists()


def test_changing_an_address_takes_the_password_and_ends_the_old_ones_links(post_office, ada, visit):
    client = visit(ada)

    def change(address, password=OLD):
        return client.post("/accounts/", {"address": address, "password": password}, follow=True)

    assertContains(change("thief@example.org", "a guess"), "not your password", status_code=422)
    ask()
    reset = post_office.next_link(ADDRESS)
    change("typo@example.org")
    change("new@example.org")
    assertContains(client.get(post_office.next_link("typo@example.org"), follow=True), "since replaced")
    assertContains(client.get("/accounts/"), f"a link goes to <b>{ADDRESS}")
    client.get(post_office.next_link("new@example.org"))
    assert not reset_by(reset)
    ask()
    change("")
    ask("new@example.org")
    post_office.flush()
    assert not post_office.mails


def test_old_and_mangled_links_do_nothing(post_office, ada, settings, monkeypatch):
    client, _ = sign_up("bob", address="bob@example.org")
    monkeypatch.setattr("benchmark_site.accounts.addresses.LINK_LASTS", timedelta(seconds=-60))
    assertContains(client.get(post_office.next_link("bob@example.org"), follow=True), "too old")
    ask()
    link = post_office.next_link(ADDRESS)
    for mangled in (
        link[:-3] + "/",
        *(f"/accounts/reset/{user}/key/a-b/" for user in ("z" * 13, "-", "%00")),
    ):
        assert not reset_by(mangled)
    settings.PASSWORD_RESET_TIMEOUT = -60
    assert not reset_by(link)


def test_no_answer_tells_whether_an_address_has_an_account(post_office, ada):
    User.objects.create_user("gone", "gone@example.org", OLD, is_active=False)
    post_office.answering.clear()  # so a request that waited for the mail server would not end
    pages = {ask(address).content for address in (ADDRESS, "nobody@example.org", "gone@example.org")}
    assert len(pages) == 1
    post_office.answering.set()
    post_office.flush()
    assert [each["To"] for each in post_office.mails] == [ADDRESS]
    assertContains(sign_up("bob", address=ADDRESS)[1], "on its way to")


@pytest.mark.parametrize(("url", "origin"), [("https://adl.example.org",) * 2, ("", "http://127.0.0.1:80")])
def test_a_link_ignores_the_host_header(post_office, ada, settings, url, origin):
    settings.ALLOWED_HOSTS, settings.SITE_URL = ["*"], url
    ask(headers={"Host": "elsewhere.example:81"})
    assert post_office.next_link(ADDRESS).startswith(f"{origin}/accounts/reset/")


def test_a_mail_server_that_is_down_loses_no_account_and_is_logged(post_office, ada, settings, caplog):
    settings.EMAIL_PORT = free_port()
    client, page = sign_up("bob", address="bob@example.org")
    assertContains(page, "could not be sent")
    assertContains(client.get("/accounts/"), "bob@example.org is not confirmed yet")
    assertContains(ask(), "a link is on its way")
    post_office.flush()
    assert caplog.text.count("could not be sent") == 2
    assert "/key/" not in caplog.text


def test_the_site_cannot_be_made_to_flood_an_address(post_office, ada, visit):
    client = visit(ada)
    for _ in range(7):
        page = client.post("/accounts/", {"address": "victim@example.org", "password": OLD}, follow=True)
    assertContains(page, "Too many links")
    assert len(post_office.mails) == 5
    assert [ask().status_code for _ in range(4)] == [200, 200, 200, 429]


def test_five_wrong_passwords_shut_an_account_from_every_address(ada):
    User.objects.create_user("bob", password=OLD)
    for last in range(5):
        assertContains(sign_in("a guess", "ADA", f"192.0.2.{last}"), "not correct")
    assertContains(sign_in(OLD), "Too many wrong passwords")
    assert sign_in(OLD, "bob").status_code == 302


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"ADLBENCH_SIGNUP": "no"}, "open or closed"),
        ({"ADLBENCH_USER_STORAGE_MB": "5 GB"}, "whole number"),
        ({"EMAIL_URL": "smtp://127.0.0.1:1"}, "ADLBENCH_EMAIL_FROM"),
    ],
)
def test_a_setting_that_makes_no_sense_stops_the_start(given, named):
    command = [sys.executable, "-c", "import benchmark_site.accounts.settings"]
    ended = subprocess.run(command, env=os.environ | given, capture_output=True, text=True)
    assert ended.returncode
    assert named in ended.stderr.splitlines()[-1]
