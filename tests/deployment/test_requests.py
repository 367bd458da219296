"""What happens around every request: the client's address, the log, the probes and the shared cache."""

import logging

import pytest
from django.contrib.auth.tokens import default_token_generator
from django.core.cache.backends.redis import RedisCache
from django.db import OperationalError
from django.test import Client

from benchmark_site.accounts.tokens import make_token
from benchmark_site.jobs.models import Job
from benchmark_site.shared_cache import SharedCache
from benchmark_site.sharing.links import secret_of
from benchmark_site.sharing.services import make_link
from tests.services import own_redis
from tests.site.conftest import _own_files, dataset, home, owner  # noqa: F401


@pytest.fixture
def log(caplog, monkeypatch):
    """With the filters of the site's own handler."""
    [console] = [handler for handler in logging.getLogger().handlers if handler.name == "console"]
    monkeypatch.setattr(caplog.handler, "filters", console.filters)
    caplog.set_level(logging.INFO, "benchmark_site")
    return caplog


@pytest.mark.parametrize(
    ("proxies", "forwarded", "address"),
    [
        (0, "192.0.2.1", "127.0.0.1"),
        (1, "192.0.2.66, 192.0.2.1", "192.0.2.1"),
        (2, "192.0.2.66,2001:DB8::1 , 192.0.2.2", "2001:db8::1"),
        (2, "192.0.2.66", "127.0.0.1"),
        (1, "unknown", "127.0.0.1"),
        (1, "", "127.0.0.1"),
    ],
)
def test_only_the_stated_proxies_are_believed(client, settings, log, proxies, forwarded, address):
    settings.PROXIES = proxies
    client.get("/api/v1/datasets", headers={"X-Forwarded-For": forwarded})
    assert log.messages[-1].startswith(f"{address} GET /api/v1/datasets 200 ")


def test_no_secret_reaches_the_log_even_when_its_request_fails(owner, dataset, log, monkeypatch):  # noqa: F811
    link, token = secret_of(make_link(dataset)), make_token(owner, "Tests")
    reset = default_token_generator.make_token(owner)
    web = Client(enforce_csrf_checks=True, raise_request_exception=False)
    web.get(f"/shared/{link}/")
    web.get(f"/shared/{link}")
    web.get(f"/accounts/login/?next=/shared/{link}/")
    web.get(f"/accounts/password/reset/key/1-{reset}/")
    web.get(
        f"/api/v1/datasets?token={token}", headers={"Authorization": f"Bearer {token}", "Share-Link": link}
    )
    web.post(f"/shared/{link}/", secure=True, headers={"Referer": f"https://example.org/?to={link}"})
    monkeypatch.setattr("benchmark_site.sharing.links.Link.objects.filter", lambda **_: 1 / 0)
    web.get(f"/shared/{link}/")
    for expected in (
        "GET /shared/*/ 302",
        "Forbidden (Referer",
        "Server Error: /shared/*/",
        "ZeroDivisionError",
    ):
        assert expected in log.text
    assert not [secret for secret in (link, token, reset) if secret[-16:] in log.text]


def test_a_path_cannot_forge_a_line_of_the_log(client, log):
    client.get("/a%0Ab")
    assert " /a%0Ab 404 " in log.messages[-1]


def test_readiness_names_the_parts_that_fail_and_only_the_log_says_why(
    client, settings, log, monkeypatch, tmp_path
):
    assert client.get("/health/ready").json() == {"database": True, "broker": True, "storage": True}
    assert log.messages == []

    def refuse():
        raise OperationalError("no route to the database's host")

    monkeypatch.setattr(Job.objects, "exists", refuse)
    settings.MEDIA_ROOT = tmp_path / "unmounted" / "files"
    response = client.get("/health/ready")
    assert (response.status_code, response.json()) == (
        503,
        {"database": False, "broker": True, "storage": False},
    )
    assert "no route" in log.text
    assert client.get("/health/live").status_code == 200


def test_counts_are_shared_through_redis_and_go_on_without_it(monkeypatch):
    monkeypatch.setattr(SharedCache, "down_until", 0)
    with own_redis() as redis:
        cache = SharedCache(redis.url, {})
        assert (cache.add("count", 0), cache.incr("count"), RedisCache(redis.url, {}).get("count")) == (
            True,
            1,
            1,
        )
    assert cache.incr("count") == 1
    assert (cache.add("count", 0), cache.add("count", 0), cache.incr("count")) == (True, False, 1)
    assert cache.incr("count") == 2
