import json

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

import adlbench
from adlbench.errors import InputError
from benchmark_site.accounts.models import Token, User
from benchmark_site.accounts.tokens import find_or_make_user, make_token, use_token
from benchmark_site.benchmarks.models import Entry
from benchmark_site.benchmarks.results import read_predictions
from benchmark_site.datasets.models import Dataset, Upload
from tests.homes import csv_files
from tests.jobs import drain

API = "/api/v1/"


def post(client, route, body=None):
    return client.post(API + route, json.dumps(body), content_type="application/json")


def send(client, files, **fields):
    files = [SimpleUploadedFile(name, text.encode()) for name, text in files.items()]
    return client.post(API + "uploads", {"files": files, **fields})


def imported(client, files):
    upload = send(client, files, name="My flat").json()
    assert upload["status"] == "importing"
    drain()
    return client.get(f"{API}uploads/{upload['id']}").json()


def test_from_files_to_a_ranked_board(visit, owner, home):
    client = visit(owner)
    upload = imported(client, csv_files(home))
    assert upload["status"] == "ready"
    dataset = client.get(f"{API}datasets/{upload['datasets'][0]['id']}").json()
    assert (dataset["name"], dataset["owner"], dataset["visibility"]) == ("My flat", "owner", "private")
    [benchmark] = dataset["benchmarks"]

    grid = {"models": ["nb", "hmm"], "representations": ["raw", "changepoint"]}
    entries = post(client, f"benchmarks/{benchmark['id']}/runs", grid).json()
    assert [(entry["status"], entry["metrics"]) for entry in entries] == [("queued", None)] * 4
    drain()

    board = client.get(f"{API}benchmarks/{benchmark['id']}/leaderboard").json()["entries"]
    assert [entry["rank"] for entry in board] == [1, 2, 3, 4]
    scores = [entry["metrics"]["macro_f1"] for entry in board]
    assert scores == sorted(scores, reverse=True)
    recording = Dataset.objects.get().recording()
    for entry in board:
        result = adlbench.evaluate(recording, entry["model"], entry["representation"])
        assert client.get(f"{API}entries/{entry['id']}").json()["metrics"] == result.metrics


def test_an_entry_keeps_its_predictions_and_probabilities(entry, home):
    result = adlbench.evaluate(home, "hmm", "changepoint")
    stored = read_predictions(entry)
    assert stored["time"].to_list() == result.task.timeline.starts.tolist()
    assert [result.task.classes[k] for k in stored["predicted"]] == result.predictions["activity"].to_list()
    assert stored["probabilities"].arr.sum().to_numpy() == pytest.approx(1, abs=1e-5)


def test_an_unreadable_file_is_named_and_leaves_nothing(visit, owner, home, settings):
    upload = imported(
        visit(owner), csv_files(home) | {"sensors.csv": "time,sensor,value\n" + "soon,door,on\n" * 9}
    )
    assert (upload["status"], upload["datasets"]) == ("failed", [])
    assert "sensors.csv" in upload["error"]
    assert "line 2" in upload["error"]
    assert not Dataset.objects.exists()


def test_an_upload_that_cannot_be_stored_leaves_nothing(visit, owner, home, settings, monkeypatch):
    save = default_storage.save

    def full_after_one(name, file):
        if not name.endswith("/0"):
            raise OSError("No space left on device")
        return save(name, file)

    monkeypatch.setattr(default_storage, "save", full_after_one)
    assert send(visit(owner), csv_files(home)).status_code == 503
    assert not Upload.objects.exists()
    assert not [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


def test_an_oversized_upload_is_refused_unread(visit, owner, home, settings):
    settings.MAX_REQUEST_BYTES = 1000
    response = send(visit(owner), csv_files(home))
    assert (response.status_code, response.json()["error"]["code"]) == (413, "too_large")


def test_an_identical_run_is_reused_and_any_difference_is_not(visit, teammate, public, entry, monkeypatch):
    def launched(**choices):
        grid = {"models": ["hmm"], "representations": ["changepoint"]} | choices
        [row] = post(visit(teammate), f"benchmarks/{entry.benchmark_id}/runs", grid).json()
        return row["id"], row["status"]

    assert launched() == (entry.pk, "done")
    assert launched(representations=None, parameters={"hmm": {"smoothing": "0.010"}}) == (entry.pk, "done")
    others = [launched(seed=1), launched(online=True), launched(parameters={"hmm": {"smoothing": 1}})]
    monkeypatch.setattr("adlbench.models.hmm.HiddenMarkovModel.version", 99)
    others.append(launched())
    assert len(set(others)) == 4
    assert {status for _, status in others} == {"queued"}


def test_a_cancelled_run_does_not_rank_until_it_is_retried(visit, owner, benchmark):
    client = visit(owner)
    [entry] = post(client, f"benchmarks/{benchmark.pk}/runs", {"models": ["nb"]}).json()

    def row():
        drain()
        [row] = client.get(f"{API}benchmarks/{benchmark.pk}/leaderboard").json()["entries"]
        return row["status"], row["rank"]

    assert post(client, f"entries/{entry['id']}/cancel").json()["status"] == "cancelled"
    assert row() == ("cancelled", None)
    assert post(client, f"entries/{entry['id']}/retry").json()["status"] == "queued"
    assert row() == ("done", 1)
    assert post(client, f"entries/{entry['id']}/cancel").json()["status"] == "done"
    assert post(client, f"entries/{entry['id']}/retry").status_code == 422


def add_entry(benchmark, name, macro_f1=None, recall=0.5):
    daily = {"precision": 0.5, "recall": recall, "f_measure": 0.5, "accuracy": 0.5}
    metrics = {"macro_f1": macro_f1, "timeslice_accuracy": 0.5, "class_accuracy": 0.5, "per_day": daily}
    scored = {} if macro_f1 is None else {"metrics": metrics, "status": "done"}
    Entry.objects.create(benchmark=benchmark, name=name, **scored)


def test_ties_share_a_rank_by_any_metric(visit, owner, benchmark, django_assert_max_num_queries):
    add_entry(benchmark, "unscored")
    add_entry(benchmark, "zero", 0.0, recall=1.0)
    add_entry(benchmark, "tied", 0.3, recall=1e-7)
    add_entry(benchmark, "also tied", 0.1 + 0.2)
    add_entry(benchmark, "just ahead", 0.300001)
    client = visit(owner)

    def ranks(**query):
        with django_assert_max_num_queries(7):
            board = client.get(f"{API}benchmarks/{benchmark.pk}/leaderboard", query).json()
        return [(entry["name"], entry["rank"]) for entry in board["entries"]]

    assert ranks() == [("just ahead", 1), ("tied", 2), ("also tied", 2), ("zero", 4), ("unscored", None)]
    assert ranks(offset=2, limit=2) == [("also tied", 2), ("zero", 4)]
    assert ranks(sort="per_day.recall")[:4] == [("zero", 1), ("also tied", 2), ("just ahead", 2), ("tied", 4)]


@pytest.mark.parametrize(
    ("grid", "cause"),
    [
        ({}, "models"),
        ({"models": []}, "at least one model"),
        ({"models": ["nb", "svn"]}, "no model 'svn'"),
        ({"models": ["nb"], "representation": ["raw"]}, "representation"),
        ({"models": ["nb"], "parameters": {"nb": {"smoothing": -1}}}, "nb smoothing"),
        ({"models": ["nb"], "parameters": {"hmm": {}}}, "not among the chosen"),
    ],
)
def test_a_wrong_grid_says_why_and_launches_nothing(visit, owner, benchmark, grid, cause):
    response = post(visit(owner), f"benchmarks/{benchmark.pk}/runs", grid)
    assert response.status_code == 422
    assert cause in response.json()["error"]["message"]
    assert not Entry.objects.exists()


def test_rest_takes_tokens_only_and_refuses_a_wrong_one(owner, public):
    route = f"{API}datasets/{public.pk}"
    assert Client().get(route, headers={"Authorization": "Bearer wrong"}).status_code == 401
    client = Client()
    client.force_login(owner)
    assert client.patch(route, {"visibility": "private"}, "application/json").status_code == 401


def test_tokens_are_stored_hashed_and_end_with_the_account(owner):
    secret = make_token(find_or_make_user("OWNER"), "Tests")
    assert use_token(secret).owner == owner
    assert secret[4:] not in str(Token.objects.values().get())
    User.objects.update(is_active=False)
    assert use_token(secret) is None


def test_an_account_made_for_a_token_has_no_password():
    assert not find_or_make_user("newcomer").has_usable_password()
    with pytest.raises(InputError, match="cannot be a user name"):
        find_or_make_user("two words")


@pytest.mark.parametrize(
    ("method", "route", "body", "status"),
    [
        ("GET", "nowhere", "", 404),
        ("PUT", "datasets", "", 405),
        ("GET", f"entries/{10**30}", "", 404),
        ("GET", "benchmarks?q=%00", "", 200),
        ("POST", "suites", "{", 400),
        ("POST", "suites", "[" * 100_000, 400),
        ("POST", "suites", '{"name": "\\ud800", "benchmarks": [1, 2]}', 400),
        ("POST", "suites", '{"name": "\\u0000", "benchmarks": [1, 2]}', 422),
    ],
    ids=lambda value: str(value)[:20],
)
def test_malformed_requests_get_the_one_shape_of_error(visit, owner, method, route, body, status):
    response = visit(owner).generic(method, API + route, body, "application/json")
    assert response.status_code == status
    assert status == 200 or response.json()["error"].keys() == {"code", "message"}


def test_a_bug_gets_that_shape_too_and_shows_nothing_of_itself(visit, owner, monkeypatch):
    monkeypatch.setattr("benchmark_site.publishing.suites.suites_for", lambda visitor: 1 / 0)
    client = visit(owner)
    client.raise_request_exception = False
    response = client.get(f"{API}suites")
    assert (response.status_code, response.json()["error"].keys()) == (500, {"code", "message"})
    assert "division" not in response.text
