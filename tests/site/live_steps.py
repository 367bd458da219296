"""Fixtures for live homes: a clock that stands still, and a home's gateway."""

from datetime import UTC, datetime, timedelta

import pytest
from django.core.cache import cache
from django.test import Client
from django.utils import timezone

from benchmark_site.live import homes


class Clock:
    def __init__(self):
        self.set("2024-06-10T12:00:00+02:00")

    def set(self, time):
        """ISO 8601 with an offset, or milliseconds."""
        epoch = datetime(1970, 1, 1, tzinfo=UTC)
        self.now = datetime.fromisoformat(time) if isinstance(time, str) else epoch + timedelta(0, 0, 0, time)

    def wait(self, **length):
        self.now += timedelta(**length)


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(timezone, "now", lambda: clock.now)
    cache.clear()
    return clock


class Routes:
    """One home's REST routes, as one sender."""

    def __init__(self, home, client):
        self.home, self.client = home, client

    def send(self, route, body=None, method="post"):
        address = f"/api/v1/homes/{self.home.pk}/{route}".rstrip("/")
        return getattr(self.client, method)(address, body or {}, content_type="application/json")

    def post(self, *events, **more):
        """Each event is (sensor, value) or (sensor, value, time)."""
        events = [dict(zip(("sensor", "value", "time"), event, strict=False)) for event in events]
        return self.send("events", {"events": events, **more})

    def get(self, route, **query):
        response = self.client.get(f"/api/v1/homes/{self.home.pk}/{route}".rstrip("/"), query)
        assert response.status_code == 200, response.content
        return response.json()


def bearer(secret):
    return Client(headers={"Authorization": f"Bearer {secret}"})


@pytest.fixture
def gateway(owner, clock):
    home, secret = homes.create(owner, "Flat", "Europe/Amsterdam")
    return Routes(home, bearer(secret))


@pytest.fixture
def mine(gateway, owner, visit):
    """The same home, as its owner."""
    return Routes(gateway.home, visit(owner))
