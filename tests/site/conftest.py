"""Three people, and a small simulated home that belongs to the first."""

import pytest
from django.core.cache import caches
from django.test import Client
from django.utils import timezone

import adlbench
from benchmark_site.accounts.models import User
from benchmark_site.accounts.tokens import make_token
from benchmark_site.benchmarks.runs import launch
from benchmark_site.datasets.services import draft_dataset, set_visibility


@pytest.fixture(autouse=True)
def _own_files(db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    caches["rates"].clear()


@pytest.fixture
def owner():
    return User.objects.create_user("owner")


@pytest.fixture
def teammate():
    return User.objects.create_user("teammate")


@pytest.fixture
def outsider():
    return User.objects.create_user("outsider")


@pytest.fixture(scope="session")
def home():
    return adlbench.simulate(days=4)


@pytest.fixture
def dataset(owner, home):
    return draft_dataset(home, owner=owner, name="Owner's home").save()


@pytest.fixture
def public(dataset):
    set_visibility(dataset, "public")
    return dataset


@pytest.fixture
def benchmark(dataset):
    return dataset.benchmarks.get()


@pytest.fixture
def entry(owner, benchmark):
    """A finished run."""
    from tests.jobs import drain

    [entry] = launch(owner, benchmark, ["hmm"], ["changepoint"]).entries
    drain()
    entry.refresh_from_db()
    return entry


@pytest.fixture
def visit():
    """`visit(person)` is a client with that person's session and token; `visit(None)` has neither."""

    def client_of(person):
        if person is None:
            return Client()
        client = Client(headers={"Authorization": f"Bearer {make_token(person, 'Tests')}"})
        person.tokens.update(last_used_at=timezone.now())  # or its first request would cost a query more
        client.force_login(person)
        return client

    return client_of
