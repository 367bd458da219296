"""Using a run's model: the fit, its upkeep, and what it labels."""

import json
from datetime import timedelta
from uuid import uuid4

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from typer.testing import CliRunner

import adlbench
from adlbench.recogniser import Recogniser
from adlbench.registry import MODELS
from benchmark_site.benchmarks.models import Entry
from benchmark_site.benchmarks.runs import launch
from benchmark_site.challenges import terms
from benchmark_site.cli import app
from benchmark_site.datasets import lifecycle
from benchmark_site.datasets.models import Dataset
from benchmark_site.datasets.services import set_visibility
from benchmark_site.jobs.attempts import claim
from benchmark_site.jobs.models import Job, Queue
from benchmark_site.jobs.sweep import sweep
from benchmark_site.recognisers import labellings, services, storage
from benchmark_site.recognisers.models import FittedModel, Labelling
from benchmark_site.submissions.services import withdraw
from tests import challenges
from tests.homes import csv_files, write_csv_files
from tests.jobs import drain
from tests.site.challenge_steps import host, submit
from workers import recognising

LATER = csv_files(adlbench.simulate(days=6))["sensors.csv"]


@pytest.fixture
def fitted(owner, entry):
    fitted = services.use(owner, entry)
    drain()
    return fresh(fitted)


@pytest.fixture
def stored(settings):
    return lambda pattern: sorted(settings.MEDIA_ROOT.glob(pattern))


def fresh(row):
    return type(row).objects.get(pk=row.pk)


def send(client, model, files):
    parts = [SimpleUploadedFile(name, text.encode()) for name, text in files.items()]
    sent = client.post(f"/api/v1/models/{model}/uploads", {"files": parts, "paths": list(files)})
    assert sent.status_code == 201, sent.json()
    drain()
    return client.get(f"/api/v1/labellings/{sent.json()['id']}").json()


def test_the_site_and_the_command_give_the_same_intervals(visit, owner, entry, home, tmp_path):
    client = visit(owner)
    model = client.post(f"/api/v1/entries/{entry.pk}/use").json()
    assert (model["status"], model["waiting"][:15]) == ("queued", "No worker is up")
    text = LATER.replace(home.sensors[0].name, "Cat flap")
    labelling = send(client, model["id"], {"later.csv": text})
    assert labelling["status"] == "done"
    assert (labelling["unknown_sensors"], labelling["silent_sensors"]) == (
        ["Cat flap"],
        [home.sensors[0].name],
    )
    assert sum(row["seconds"] for row in labelling["activities"]) == 60 * labelling["slices"]

    (on := tmp_path / "later.csv").write_text(text)
    words = ["predict", write_csv_files(home, tmp_path / "flat"), "--on", on, "--model", "hmm", "--output"]
    out = tmp_path / "out.csv"
    said = json.loads(CliRunner().invoke(app, map(str, [*words, out, "--json"])).stdout)
    route = f"/api/v1/labellings/{labelling['id']}/intervals"
    assert client.get(route, {"limit": 100}).json()["items"] == said["intervals"][:100]
    assert client.get(f"{route}.csv").getvalue() == out.read_bytes()
    assert "Unknown sensors, left out: Cat flap" in CliRunner().invoke(app, map(str, [*words, out])).stdout
    assert "files to read" in str(CliRunner().invoke(app, map(str, [*words, on])).exception)


def test_using_a_run_twice_fits_once_and_online_is_another_model(owner, entry, fitted):
    assert services.use(owner, entry) == fitted
    assert not Job.objects.exists()
    online = services.use(owner, entry, online=True)
    assert online != fitted
    assert services.loaded(online) is None
    assert drain() == 1
    assert services.loaded(fresh(online)).method.online
    assert services.loaded(fitted) is services.loaded(fresh(fitted))


def test_what_has_no_model_to_use_is_refused(visit, owner, benchmark):
    client = visit(owner)
    [run] = launch(owner, benchmark, ["logistic"], ["timing"]).entries
    assert client.post(f"/api/v1/entries/{run.pk}/use").status_code == 409
    Entry.objects.update(status="done")
    assert b"no online mode" in client.post(f"/api/v1/entries/{run.pk}/use?online=true").content
    submitted = submit(client, benchmark).json()["id"]
    assert b"is a submission" in client.post(f"/api/v1/entries/{submitted}/use").content
    assert b"Use this model" not in client.get(f"/entries/{submitted}/").content
    assert not FittedModel.objects.exists()


@pytest.mark.parametrize(
    ("mishap", "note"),
    [
        (lambda patch, file: patch.setattr(storage, "VERSIONS", "upgraded"), "software has changed"),
        (lambda patch, file: patch.setattr(MODELS["hmm"], "version", 77), "hmm went from version 1 to 77"),
        (lambda patch, file: file.unlink(), "missing"),
        (lambda patch, file: file.write_bytes(file.read_bytes()[:-9]), "damaged"),
    ],
)
def test_a_fit_that_cannot_be_loaded_is_made_again_once(
    visit, owner, fitted, home, stored, monkeypatch, mishap, note, django_capture_on_commit_callbacks
):
    before = services.loaded(fitted).label(home).intervals()
    storage._load.cache_clear()
    mishap(monkeypatch, *stored("fittedmodels/*/*"))
    assert [services.loaded(each) for each in (fresh(fitted), fitted, fresh(fitted))] == [None] * 3
    with django_capture_on_commit_callbacks(execute=True):
        assert drain() == 1
    again = services.loaded(fresh(fitted))
    assert again.label(home).intervals().equals(before)
    assert again.method.model_version == MODELS["hmm"].version
    assert len(stored("fittedmodels/*/*")) == 1
    assert note in visit(owner).get(f"/models/{fitted.pk}/").content.decode()


def test_a_labelling_waits_for_the_refit_that_it_sets_off(fitted, dataset, monkeypatch):
    monkeypatch.setattr(storage, "VERSIONS", "upgraded")
    FittedModel.objects.update(method=fitted.method | {"parameters": {"since removed": 1}})
    labelling = labellings.label_dataset(fitted, dataset)
    assert drain() == 3
    assert fresh(labelling).status == "done"


def test_workers_of_another_release_cause_no_endless_refits(fitted, monkeypatch):
    with monkeypatch.context() as site:
        site.setattr(storage, "VERSIONS", "newer than the workers")
        assert services.loaded(fitted) is None
    assert drain() == 1
    assert services.loaded(fresh(fitted))
    monkeypatch.setattr(storage, "VERSIONS", "newer than the workers")
    assert services.loaded(stuck := fresh(fitted)) is None
    assert "one release" in services.why_unusable(stuck)
    assert drain() == 0
    FittedModel.objects.update(finished_at=timezone.now() - timedelta(hours=2))
    assert services.loaded(fresh(fitted)) is None
    assert drain() == 1


def test_a_failed_fit_fails_what_waits_for_it_and_can_be_retried(visit, owner, entry, dataset, monkeypatch):
    def refuse(*_):
        raise adlbench.TrainingError("it did not converge")

    client, fitted = visit(owner), services.use(owner, entry)
    labelling = labellings.label_dataset(fitted, dataset)
    assert b"The model is being fitted" in client.get(f"/labellings/{labelling.pk}/").content
    with monkeypatch.context() as patch:
        patch.setattr(Recogniser, "fit", refuse)
        drain()
    for page in (f"/models/{fitted.pk}/", f"/labellings/{labelling.pk}/"):
        assert b"did not converge" in client.get(page).content
    assert client.get(f"/api/v1/labellings/{labelling.pk}/intervals.csv").status_code == 409
    client.post(f"/labellings/{labelling.pk}/retry/")
    assert drain() == 2
    assert (fresh(fitted).status, fresh(labelling).status) == ("done", "done")
    assert labellings.label_dataset(fitted, dataset) == labelling


def test_a_lost_workers_fit_is_taken_up_again_and_its_late_result_is_dropped(owner, entry, stored):
    fitted = services.use(owner, entry)
    lost = claim(Queue.TRAINING, uuid4())
    sweep()
    assert drain() == 1
    kept = fresh(fitted).file
    recognising.fit(lost)
    assert fresh(fitted).file == kept != lost.fit_file


def test_an_upload_asks_its_questions_and_each_home_in_it_is_labelled(visit, owner, fitted):
    client = visit(owner)
    odd = LATER.replace("start,end,sensor", "x,y,z")
    asking = send(client, fitted.pk, {"one/a.csv": odd, "two/a.csv": LATER})
    [question] = asking["questions"]
    assert (asking["status"], asking["waiting"]) == ("queued", "Its upload needs an answer.")
    answers = {question["id"]: {"start": "x", "end": "y", "sensor": "z"}}
    client.post(f"/api/v1/uploads/{asking['upload_id']}/answers", answers, "application/json")
    drain()
    listed = client.get(f"/api/v1/models/{fitted.pk}/labellings").json()["items"]
    assert [each["status"] for each in listed] == ["done", "done"]
    assert client.get(f"/uploads/{asking['upload_id']}/")["Location"] == f"/models/{fitted.pk}/"


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "a.csv"), ("time,sensor,value\n2024-05-01 10:00,Kettle,1\n", "shares no sensor")],
)
def test_a_recording_that_cannot_be_labelled_says_why(visit, owner, fitted, text, cause):
    labelling = send(client := visit(owner), fitted.pk, {"a.csv": text})
    assert labelling["status"] == "failed"
    assert cause in labelling["error"]
    assert b"could not be labelled" in client.get(f"/labellings/{labelling['id']}/").content


def test_a_model_outlives_its_run_and_board_but_not_its_dataset(
    visit, owner, entry, fitted, dataset, stored, monkeypatch, django_capture_on_commit_callbacks
):
    client = visit(owner)
    withdraw(entry)
    dataset.benchmarks.all().delete()
    monkeypatch.setattr(storage, "VERSIONS", "upgraded")
    first, second, _ = (send(client, fitted.pk, {"a.csv": LATER}) for _ in range(3))
    assert b"has been withdrawn" in client.get(f"/models/{fitted.pk}/").content
    assert len(stored("labellings/*/*")) == 3
    for left, delete in [
        (2, lambda: client.delete(f"/api/v1/labellings/{first['id']}")),
        (1, lambda: lifecycle.delete(Dataset.objects.get(pk=second["dataset_id"]), False)),
        (0, lambda: lifecycle.delete(dataset, False)),
    ]:
        with django_capture_on_commit_callbacks(execute=True):
            delete()
        assert len(stored("labellings/*")) == Labelling.objects.count() == left
    assert not stored("fittedmodels/*")


def test_a_model_follows_its_datasets_sharing_and_labels_only_what_its_owner_sees(
    visit, owner, outsider, entry, public, fitted
):
    client, theirs = visit(outsider), services.use(outsider, entry)
    labelling = send(client, theirs.pk, {"a.csv": LATER})
    private = send(visit(owner), fitted.pk, {"a.csv": LATER})["dataset_id"]
    assert client.post(f"/models/{theirs.pk}/label/", {"dataset": private}).status_code == 404
    assert visit(owner).get(f"/labellings/{labelling['id']}/").status_code == 404
    for visibility, status in (("private", 404), ("public", 200)):
        set_visibility(public, visibility)
        assert client.get(f"/models/{theirs.pk}/").status_code == status
        assert client.get(f"/labellings/{labelling['id']}/").status_code == status
        assert (services.loaded(fresh(theirs)) is None) == (status == 404)


def test_hidden_labels_reach_no_fit_until_they_are_revealed(visit, owner, teammate):
    client, seen = visit(teammate), []
    for files in (challenges.files(), challenges.files(challenges.planted)):
        board = host(visit(owner), files)
        [entry] = launch(teammate, board, ["hmm"], []).entries
        drain()
        fitted = services.use(teammate, fresh(entry))
        labelling = labellings.label_dataset(fitted, board.dataset)
        drain()
        routes = (f"/api/v1/labellings/{labelling.pk}/{name}" for name in ("intervals.csv", "timeline"))
        seen.append([fresh(fitted).summary, *(client.get(route).getvalue() for route in routes)])
    assert seen[0] == seen[1]
    assert seen[0][0]["days"] == list(challenges.DAYS[:-3])

    terms.change(board.dataset.challenge, {"closes_at": timezone.now() - timedelta(seconds=1)})
    terms.reveal(board.dataset.challenge)
    services.use(teammate, fresh(entry))
    drain()
    assert fresh(fitted).summary["days"] == list(challenges.DAYS)
    assert challenges.SECRET in fresh(fitted).summary["classes"]
