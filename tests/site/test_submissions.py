"""Training elsewhere: downloads, submitting, and what becomes of an entry."""

from dataclasses import replace
from uuid import uuid4

import polars as pl
import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from adlbench.protocols import Protocol
from benchmark_site.benchmarks.models import Entry
from benchmark_site.benchmarks.runs import launch
from benchmark_site.conflicts import Conflict
from benchmark_site.datasets.lifecycle import set_archived
from benchmark_site.datasets.models import Upload
from benchmark_site.datasets.services import draft_dataset
from tests.engine.test_ucami_protocol import home as slotted_home
from tests.jobs import drain


def download(client, path):
    response = client.get(f"/api/v1/{path}")
    assert response.status_code == 200, response.content
    return response.getvalue()


def send(client, benchmark, content, key=None, **fields):
    data = {"name": "Mine", "file": SimpleUploadedFile("mine.csv", content), **fields}
    headers = {"Idempotency-Key": key} if key else {}
    return client.post(f"/api/v1/benchmarks/{benchmark.pk}/submissions", data, headers=headers)


@pytest.fixture
def client(visit, owner):
    return visit(owner)


@pytest.fixture
def idle(client, benchmark):
    return download(client, f"benchmarks/{benchmark.pk}/template.csv").replace(b",\n", b",idle\n")


@pytest.mark.parametrize(
    ("zone", "choices"),
    [
        (None, {}),
        ("Australia/Adelaide", {}),
        (None, {"rules": "kasteren2011"}),
        (None, {"rules": "ucami"}),
        (None, {"split": "blocks", "folds": 2}),
        (None, {"split": "forward"}),
        (None, {"split": "holdout"}),
    ],
)
def test_a_runs_own_predictions_score_identically(client, owner, home, zone, choices):
    home = slotted_home() if choices.get("rules") == "ucami" else replace(home, zone=zone)
    benchmark = draft_dataset(home, [Protocol(**choices)], owner=owner, name="Home").save().benchmarks.get()
    [run] = launch(owner, benchmark, ["hmm"], ["last"]).entries
    drain()
    run.refresh_from_db()
    predictions = download(client, f"entries/{run.pk}/predictions.csv")

    reply = send(client, benchmark, predictions, online="true")
    assert reply.status_code == 201, reply.content
    entry = reply.json()
    assert entry["metrics"] == run.metrics
    assert (entry["status"], entry["online"], entry["self_reported"]) == ("done", True, True)
    assert download(client, f"entries/{entry['id']}/predictions.csv") == predictions
    template = pl.read_csv(download(client, f"benchmarks/{benchmark.pk}/template.csv"))
    assert template["time"].equals(pl.read_csv(predictions)["time"])


def test_a_refused_file_leaves_nothing_and_is_not_admitted(client, benchmark, idle, monkeypatch):
    admitted = []
    monkeypatch.setattr("benchmark_site.challenges.gate.admit", admitted.append)
    reply = send(client, benchmark, idle.replace(b"idle", b"Dance", 1), "key")
    assert reply.status_code == 422
    assert "line 2, 'Dance' is not one of the classes" in reply.json()["error"]["message"]
    assert not admitted
    assert not Entry.objects.exists()
    assert send(client, benchmark, idle, "key").json()["id"] == admitted[0].pk


def test_an_entry_that_is_not_admitted_frees_its_key(client, benchmark, idle, monkeypatch):
    def closed(entry):
        raise Conflict("Closed.")

    with monkeypatch.context() as patch:
        patch.setattr("benchmark_site.challenges.gate.admit", closed)
        assert send(client, benchmark, idle, "key").status_code == 409
    assert not Entry.objects.exists()
    assert send(client, benchmark, idle, "key").status_code == 201


def test_a_key_makes_one_entry_for_each_person(client, visit, outsider, public, benchmark, idle):
    first = send(client, benchmark, idle, "key").json()
    assert send(client, benchmark, idle, "key").json() == first
    assert send(client, benchmark, idle, "key", name="Other").status_code == 409
    assert send(client, benchmark, idle + b"\n", "key").status_code == 409
    assert send(visit(outsider), benchmark, idle, "key").json()["id"] != first["id"]
    assert client.delete(f"/api/v1/entries/{first['id']}").status_code == 204
    assert send(client, benchmark, idle, "key").status_code == 409
    assert Entry.objects.count() == 1


def test_an_archived_dataset_takes_none_but_still_gives_its_tables(client, benchmark, idle):
    set_archived(benchmark.dataset, True)
    assert send(client, benchmark, idle).status_code == 409
    page = client.get(f"/benchmarks/{benchmark.pk}/").text
    assert "slices.parquet" in page
    assert 'id="submission"' not in page


@pytest.mark.parametrize("link", ["javascript:alert(1)", "ftp://example.org/a", "//example.org", "http://[x"])
def test_links_are_http_or_https(client, benchmark, idle, link):
    assert send(client, benchmark, idle, paper_url=link).status_code == 422
    pk = send(client, benchmark, idle, code_url="https://example.org/code").json()["id"]
    assert client.patch(f"/api/v1/entries/{pk}", {"code_url": link}, "application/json").status_code == 422
    assert client.post(f"/entries/{pk}/edit/", {"name": "A", "code_url": link}).status_code == 422
    assert Entry.objects.get().code_url == "https://example.org/code"


def test_editing_changes_only_what_is_given(client, benchmark, idle):
    before = send(client, benchmark, idle, description="First try").json()
    reply = client.patch(f"/api/v1/entries/{before['id']}", {"name": " <b>New</b> "}, "application/json")
    assert reply.json() == before | {"name": "<b>New</b>"}
    assert "<b>New" not in client.get(f"/entries/{before['id']}/edit/").text


def test_withdrawing_takes_the_files_too(client, entry, django_capture_on_commit_callbacks):
    assert default_storage.exists(entry.folder)
    with django_capture_on_commit_callbacks(execute=True):
        assert client.post(f"/entries/{entry.pk}/withdraw/").url == f"/benchmarks/{entry.benchmark_id}/"
    assert not Entry.objects.exists()
    assert not default_storage.exists(entry.folder)


def test_while_labels_are_hidden_predictions_are_their_owners(
    visit, owner, outsider, public, entry, monkeypatch
):
    monkeypatch.setattr("benchmark_site.challenges.gate.sees_truth", lambda visitor, benchmark: False)
    for path in (f"/api/v1/entries/{entry.pk}/predictions.csv", f"/entries/{entry.pk}/predictions.csv"):
        assert [visit(who).get(path).status_code for who in (owner, outsider, None)] == [200, 403, 403]


def test_in_the_browser_a_double_click_makes_one_entry(client, benchmark, idle):
    key = uuid4()

    def post(content):
        data = {"name": "Mine", "file": SimpleUploadedFile("mine.csv", content), "key": key}
        return client.post(f"/benchmarks/{benchmark.pk}/submit/", data)

    refused = post(idle.replace(b"idle", b"<i>x", 1))
    assert refused.status_code == 422
    assert "&lt;i&gt;x" in refused.text
    assert post(idle).url == post(idle).url == f"/entries/{Entry.objects.get().pk}/"
    assert post(idle + b"\n").status_code == 302
    assert Entry.objects.count() == 2


def test_features_are_asked_for_by_name(client, benchmark):
    path = f"benchmarks/{benchmark.pk}/features.parquet?representation="
    table = pl.read_parquet(download(client, f"{path}changepoint+last"))
    assert table.height == benchmark.slices
    assert {name.split(":")[0] for name in table.columns} == {"time", "changepoint", "last"}
    assert client.get(f"/api/v1/{path}nothing").status_code == 422


def test_storage_that_refuses_is_named_and_keeps_nothing(client, benchmark, idle, settings, tmp_path):
    send(client, benchmark, idle)  # so that the recording has been read
    (tmp_path / "in the way").touch()
    settings.MEDIA_ROOT = tmp_path / "in the way" / "files"
    before = Entry.objects.count(), Upload.objects.count()
    for response in (
        send(client, benchmark, idle),
        client.post("/api/v1/uploads", {"name": "Flat", "files": [SimpleUploadedFile("a.csv", b"a,b")]}),
    ):
        message = response.json()["error"]["message"]
        assert (response.status_code, "storage failed (Not a directory)" in message) == (503, True)
    assert (Entry.objects.count(), Upload.objects.count()) == before


def test_a_queued_run_says_why_it_waits(client, owner, benchmark):
    [entry] = launch(owner, benchmark, ["nb"], ["raw"]).entries
    assert "No worker is up" in client.get(f"/api/v1/entries/{entry.pk}").json()["waiting"]
