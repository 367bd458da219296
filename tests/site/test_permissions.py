"""Every route, as each kind of person, on a private, a shared and a public dataset."""

import re

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.test import Client
from django.urls import URLResolver, get_resolver

from benchmark_site.accounts.models import User
from benchmark_site.api.root import api
from benchmark_site.benchmarks.models import Entry
from benchmark_site.datasets.models import Dataset, Upload
from benchmark_site.sharing import services as sharing
from benchmark_site.sharing.links import secret_of
from benchmark_site.sharing.models import Member
from tests.site.routes import ROUTES, call, ids_around
from tests.site.routes.rules import WATCH

OWNERS_NAMES = re.compile(rb"Owner.{1,6}s (home|files)")  # of the dataset and the upload, however escaped
LIVE_NAME = re.compile(rb"Owner.{1,6}s flat")


def paths(patterns, prefix=""):
    for pattern in patterns:
        path = prefix + re.sub(r"<[^>]+>", "{}", str(pattern.pattern))
        # The admin has one gate for all its pages, which test_operators.py tries.
        opened = isinstance(pattern, URLResolver) and pattern.namespace != "admin"
        yield from paths(pattern.url_patterns, path) if opened else [path]


def test_the_table_has_every_route():
    listed = {row[0] for row in ROUTES}
    assert set(paths(get_resolver().url_patterns)) - {"api/v1/"} == {route.split(" ")[1] for route in listed}
    operations = {
        method.upper() + " " + re.sub(r"{[^}]+}", "{}", path[1:])
        for path, methods in api.get_openapi_schema()["paths"].items()
        for method in methods
    }
    assert operations - listed == set()


def refused(response):
    return response.status_code in (401, 403, 404) or "/accounts/login/" in response.get("Location", "")


@pytest.mark.parametrize("visibility", ["private", "shared", "public"])
def test_each_route_lets_in_only_whom_it_should(
    visit, owner, teammate, outsider, entry, visibility, monkeypatch
):
    dataset = entry.benchmark.dataset
    guests = {role: User.objects.create_user(role) for role in Member.Role.values}
    for role in guests:
        sharing.share(dataset, role, role)
    secret = secret_of(sharing.make_link(dataset))
    Entry.objects.update(owner=teammate)
    upload = Upload.objects.create(
        owner=owner, name="Owner's files", status="needs_input", file_names=["a.csv"]
    )
    default_storage.save(upload.stored_files()[0][1], ContentFile("time,sensor"))
    Dataset.objects.update(upload=upload)
    monkeypatch.setattr("benchmark_site.catalogue.services.KEYS", {})  # so that nothing is downloaded
    ids = ids_around(entry, upload)
    people = {"anonymous": None, "outsider": outsider, "teammate": teammate, "owner": owner}
    clients = {name: visit(person) for name, person in (people | guests).items()}
    clients["link holder"] = Client(headers={"Share-Link": secret})
    clients["link holder"].get(f"/shared/{secret}/")
    # With the members and the link left in place, since the visibility alone must shut them out.
    Dataset.objects.update(visibility=visibility)

    wrong = []
    for name, client in clients.items():
        for route, rule, *body in ROUTES:
            shut_out = not rule.sees(name, visibility)
            response = call(client, route, ids, *body)
            case, content = f"{name}: {route} gave {response.status_code}", response.getvalue()
            if response.status_code in (405, 429, 500) or refused(response) == rule.lets_in(name, visibility):
                wrong.append(case)
            elif shut_out and (response.status_code == 403 or OWNERS_NAMES.search(content)):
                wrong.append(f"{case}, which shows that the thing exists")
            elif not WATCH.lets_in(name, visibility) and LIVE_NAME.search(content):
                wrong.append(f"{case}, which names the live home")
    assert not wrong, "\n".join(wrong)
