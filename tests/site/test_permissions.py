"""Every route, as each kind of person, on a private and on a public dataset."""

import re

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.urls import URLResolver, get_resolver

from benchmark_site.api.root import api
from benchmark_site.benchmarks.models import Entry
from benchmark_site.datasets.models import Dataset, Upload
from benchmark_site.datasets.services import set_visibility
from tests.site.routes import ROUTES, call, ids_around

OWNERS_NAMES = re.compile(rb"Owner.{1,6}s (home|files)")  # of the dataset and the upload, however escaped


def paths(patterns, prefix=""):
    for pattern in patterns:
        path = prefix + re.sub(r"<[^>]+>", "{}", str(pattern.pattern))
        yield from paths(pattern.url_patterns, path) if isinstance(pattern, URLResolver) else [path]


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


@pytest.mark.parametrize("visibility", ["private", "public"])
def test_each_route_lets_in_only_whom_it_should(
    visit, owner, teammate, outsider, entry, visibility, monkeypatch
):
    dataset = entry.benchmark.dataset
    set_visibility(dataset, visibility)
    Entry.objects.update(owner=teammate)
    upload = Upload.objects.create(
        owner=owner, name="Owner's files", status="needs_input", file_names=["a.csv"]
    )
    default_storage.save(upload.stored_files()[0][1], ContentFile("time,sensor"))
    Dataset.objects.update(upload=upload)
    monkeypatch.setattr("benchmark_site.catalogue.services.KEYS", {})  # so that nothing is downloaded
    ids = ids_around(entry, upload)
    people = {"anonymous": None, "outsider": outsider, "teammate": teammate, "owner": owner}

    for name, client in {name: visit(person) for name, person in people.items()}.items():
        for route, rule, *body in ROUTES:
            response = call(client, route, ids, *body)
            case = f"{name}: {route} gave {response.status_code}"
            assert response.status_code not in (405, 500), case
            assert refused(response) != (name in getattr(rule, visibility)), case
            if visibility == "private" and name != "owner":
                assert response.status_code != 403, f"{case}, which shows that the thing exists"
                assert not OWNERS_NAMES.search(response.getvalue()), case
