"""Every route: its method and path, who gets through, and a body or query that passes validation.

A path's `{}` is the id of the thing that the step before it names. A module whose routes name further
things has `things(owner, entry)`, which makes them and returns their ids. `{name}` in a value is such an id.
"""

import json
import re

from django.db import transaction

from tests.site.routes import (
    challenges,
    comparisons,
    core,
    health,
    live,
    mistakes,
    operations,
    publishing,
    recognisers,
    sharing,
    submissions,
)

MODULES = (
    core,
    sharing,
    challenges,
    submissions,
    comparisons,
    mistakes,
    publishing,
    recognisers,
    live,
    operations,
    health,
)
ROUTES = [row for module in MODULES for row in module.ROUTES]
MULTIPART = ("uploads", "submissions")


def ids_around(entry, upload):
    dataset = entry.benchmark.dataset
    ids = {
        "uploads": upload.pk,
        "datasets": dataset.pk,
        "benchmarks": entry.benchmark_id,
        "entries": entry.pk,
    }
    for module in MODULES:
        ids |= module.things(dataset.owner, entry) if hasattr(module, "things") else {}
    return ids


def call(client, route, ids, data=None):
    """Request the route, and undo what it changed in the database."""
    method, path = route.split(" ")
    path = "/" + re.sub(r"([\w-]+)/{}", lambda match: f"{match[1]}/{ids[match[1]]}", path)
    data = {
        key: value.format_map(ids) if isinstance(value, str) else value for key, value in (data or {}).items()
    }
    with transaction.atomic():
        if path.startswith("/api/") and method != "GET" and not path.endswith(MULTIPART):
            response = client.generic(method, path, json.dumps(data), "application/json")
        else:
            response = getattr(client, method.lower())(path, data)
        transaction.set_rollback(True)
    return response
