"""Every route, as each kind of person, on a private and on a public dataset."""

import json
import re
from typing import NamedTuple

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.urls import URLResolver, get_resolver

from benchmark_site.api.root import api
from benchmark_site.benchmarks.models import Entry
from benchmark_site.datasets.models import Dataset, Upload
from benchmark_site.datasets.services import set_visibility

OWNERS_NAMES = re.compile(rb"Owner.{1,6}s (home|files)")  # of the dataset and the upload, however escaped


class Rule(NamedTuple):
    """Who gets through."""

    private: set[str]
    public: set[str]


EVERYONE = {"anonymous", "outsider", "teammate", "owner"}
OPEN = Rule(EVERYONE, EVERYONE)
SIGNED_IN = Rule(EVERYONE - {"anonymous"}, EVERYONE - {"anonymous"})
READ = Rule({"owner"}, EVERYONE)
ADD = Rule({"owner"}, EVERYONE - {"anonymous"})
CONTROL = Rule({"owner"}, {"owner", "teammate"})  # the entry is the teammate's
OWNER = Rule({"owner"}, {"owner"})

DOWNLOADS = ("report.csv", "csv.zip", "parquet.zip")

# The method and route, the rule, and a body that passes validation.
ROUTES = [
    ("GET ", OPEN),
    ("GET accounts/signup/", OPEN),
    ("GET accounts/login/", OPEN),
    ("GET accounts/logout/", OPEN),
    ("GET accounts/inactive/", OPEN),
    ("GET uploads/new/", SIGNED_IN),
    ("POST uploads/new/", SIGNED_IN),
    ("GET uploads/{}/", OWNER),
    ("POST uploads/{}/", OWNER),
    ("GET datasets/{}/", READ),
    ("POST datasets/{}/visibility/", OWNER, {"visibility": "public"}),
    *((f"GET datasets/{{}}/{part}", READ) for part in ("timeline/", *DOWNLOADS)),
    *((f"GET datasets/{{}}/{part}", OWNER) for part in ("original", "edit/", "periods/", "delete/")),
    *((f"POST datasets/{{}}/{part}/", OWNER) for part in ("edit", "periods", "delete", "archive", "restore")),
    ("GET datasets/archived/", SIGNED_IN),
    ("GET catalogue/", OPEN),
    ("POST catalogue/kasteren/", SIGNED_IN),
    ("GET benchmarks/{}/", READ),
    ("POST benchmarks/{}/", ADD, {"models": ["nb"]}),
    ("GET entries/{}/", READ),
    ("POST entries/{}/cancel/", CONTROL),
    ("POST entries/{}/retry/", CONTROL),
    ("GET api/v1/docs", OPEN),
    ("GET api/v1/openapi.json", OPEN),
    ("GET api/v1/methods", OPEN),
    ("POST api/v1/uploads", SIGNED_IN),
    ("GET api/v1/uploads/{}", OWNER),
    ("DELETE api/v1/uploads/{}", OWNER),
    ("POST api/v1/uploads/{}/answers", OWNER),
    ("GET api/v1/datasets", OPEN),
    ("GET api/v1/datasets/{}", READ),
    ("PATCH api/v1/datasets/{}", OWNER, {"visibility": "public"}),
    ("DELETE api/v1/datasets/{}", OWNER),
    *(
        (f"GET api/v1/datasets/{{}}/{part}", READ)
        for part in ("profile", "timeline", "periods", "versions", *DOWNLOADS)
    ),
    ("GET api/v1/datasets/{}/original", OWNER),
    ("POST api/v1/datasets/{}/versions", OWNER, {"periods": []}),
    ("GET api/v1/catalogue", OPEN),
    ("POST api/v1/catalogue/kasteren", SIGNED_IN),
    ("GET api/v1/benchmarks/{}", READ),
    ("POST api/v1/benchmarks/{}/runs", ADD, {"models": ["nb"]}),
    ("GET api/v1/benchmarks/{}/leaderboard", READ),
    ("GET api/v1/entries/{}", READ),
    ("POST api/v1/entries/{}/cancel", CONTROL),
    ("POST api/v1/entries/{}/retry", CONTROL),
]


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
    ids = {
        "uploads": upload.pk,
        "datasets": dataset.pk,
        "benchmarks": entry.benchmark_id,
        "entries": entry.pk,
    }
    people = {"anonymous": None, "outsider": outsider, "teammate": teammate, "owner": owner}

    for name, client in {name: visit(person) for name, person in people.items()}.items():
        for route, rule, *body in ROUTES:
            method, path = route.split(" ")
            path = "/" + re.sub(r"(\w+)/{}", lambda match: f"{match[1]}/{ids[match[1]]}", path)
            data = body[0] if body else {}
            with transaction.atomic():
                if path.startswith("/api/") and method != "GET" and not path.endswith("uploads"):
                    response = client.generic(method, path, json.dumps(data), "application/json")
                else:
                    response = getattr(client, method.lower())(path, data)
                transaction.set_rollback(True)

            case = f"{name}: {route} gave {response.status_code}"
            assert response.status_code not in (405, 500), case
            assert refused(response) != (name in getattr(rule, visibility)), case
            if visibility == "private" and name != "owner":
                assert response.status_code != 403, f"{case}, which shows that the thing exists"
                assert not OWNERS_NAMES.search(response.getvalue()), case
