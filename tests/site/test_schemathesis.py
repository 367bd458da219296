"""Requests generated from the OpenAPI schema meet no server error."""

import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import transaction
from hypothesis import HealthCheck, Phase, given, seed, settings

from benchmark_site.datasets.models import Upload
from tests.services import free_port
from tests.site.routes import ids_around


@pytest.mark.filterwarnings("ignore")
def test_no_generated_request_gives_a_server_error(visit, owner, entry, monkeypatch):

    monkeypatch.setenv("ADLBENCH_KASTEREN_URL", f"http://127.0.0.1:{free_port()}")
    for signal in (request_started, request_finished):  # they would close the test's connection
        monkeypatch.setattr(signal, "send", lambda **_: [])
    ids = ids_around(entry, Upload.objects.create(owner=owner, status="failed"))
    headers = {"Authorization": visit(owner).defaults["HTTP_AUTHORIZATION"]}
    schema = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", get_wsgi_application())
    crashes, statuses = [], set()

    def send(case):
        steps = case.path.split("/")
        for name in case.path_parameters or {}:
            case.path_parameters[name] = ids.get(steps[steps.index(f"{{{name}}}") - 1], 1)
        with transaction.atomic():
            response = case.call(headers=headers)
            transaction.set_rollback(True)
        statuses.add(response.status_code)
        if response.status_code >= 500 and (response.status_code, steps[-1]) != (502, "kasteren"):
            crashes.append((case.method, case.path, case.query, case.body))

    bounded = settings(max_examples=6, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    for operation in schema.get_all_operations():
        seed(0)(bounded(given(operation.ok().as_strategy())(send)))()
    assert not crashes
    assert {200, 204, 422} <= statuses
