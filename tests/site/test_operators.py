"""The status page and the admin."""

from datetime import timedelta
from uuid import uuid4

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse
from django.utils import timezone
from pytest_django.asserts import assertContains, assertNotContains

from adlbench.errors import InputError
from benchmark_site.accounts.models import User
from benchmark_site.accounts.operators import make_operator, reset_password
from benchmark_site.benchmarks.models import Entry
from benchmark_site.benchmarks.runs import launch, retry
from benchmark_site.datasets.uploads import start_upload
from benchmark_site.jobs.attempts import claim
from benchmark_site.jobs.models import Job, Worker
from benchmark_site.live import homes
from benchmark_site.operations.admin import site
from benchmark_site.recognisers import labellings
from benchmark_site.recognisers import services as recognisers
from tests.homes import csv_files
from tests.jobs import drain
from workers.training import work

PASSWORD = "a long enough password"


@pytest.fixture
def operator():
    return make_operator("operator", PASSWORD)


@pytest.fixture
def desk(visit, operator):
    return visit(operator)


def hire(seconds_ago=0, **fields):
    seen = timezone.now() - timedelta(seconds=seconds_ago)
    fields = {"queue": "training", "host": "here", "pid": 1, "ready": True} | fields
    return Worker.objects.create(supervisor=uuid4(), seen_at=seen, **fields)


def send(user, home=None, name="Files"):
    files = csv_files(home) if home else {"broken.zip": "PK\x03\x04"}
    return start_upload(
        user, name, [SimpleUploadedFile(key, text.encode()) for key, text in files.items()], []
    )


def address(thing, page):
    args = [] if page in ("changelist", "add") else [thing.pk]
    return reverse(f"admin:{thing._meta.app_label}_{thing._meta.model_name}_{page}", args=args)


def act(desk, action, *things):
    form = {"action": action, "_selected_action": [thing.pk for thing in things], "post": "yes"}
    return desk.post(address(things[0], "changelist"), form, follow=True)


def files(settings):
    return {path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()}


@pytest.fixture
def one_of_each(owner, entry, visit):
    visit(owner)
    upload = send(owner)
    return [owner, owner.tokens.get(), entry.benchmark.dataset, upload, entry, upload.jobs.get(), hire()]


def test_status_tells_of_queues_workers_failures_and_storage(desk, owner, benchmark, visit, monkeypatch):
    monkeypatch.setattr("benchmark_site.jobs.rules.LOST_AFTER", 3000)
    send(owner, name="<b>Notes</b>")
    drain()
    running, oldest, _ = launch(owner, benchmark, ["nb"], ["raw", "last", "changepoint"]).entries
    oldest.jobs.update(created_at=timezone.now() - timedelta(hours=3, minutes=10))
    claim("training", hire(host="busy").pk)
    hire(3600, host="gone")
    hire(host="new", queue="imports", ready=False)

    status = desk.get("/api/v1/status").json()
    imports, training = status["queues"]
    assert imports == {"name": "imports", "ready_workers": 0, "running": 0, "waiting": 0, "oldest": None}
    assert (training["ready_workers"], training["running"], training["waiting"]) == (1, 1, 2)
    assert (training["oldest"]["name"], training["oldest"]["seconds"] // 3600) == (oldest.name, 3)
    assert [
        (each["host"], each["state"], each["job"] and each["job"]["name"]) for each in status["workers"]
    ] == [
        ("new", "starting", None),
        ("busy", "ready", running.name),
        ("gone", "lost", None),
    ]
    [failure] = status["failures"]
    assert (failure["kind"], failure["user"], failure["reason"]) == (
        "import",
        "owner",
        owner.uploads.get().error,
    )
    assert status["users"] == [visit(owner).get("/api/v1/usage").json()]
    assert status["stored_bytes"] == status["users"][0]["stored_bytes"] > 0
    page = desk.get("/status/")
    for words in ("No imports worker is ready", "for 3\N{NO-BREAK SPACE}h", "&lt;b&gt;Notes", "every 3s"):
        assertContains(page, words)


def test_status_and_the_admins_lists_take_a_fixed_number_of_queries(
    desk, entry, public, django_assert_max_num_queries
):
    for number in range(6):
        user = User.objects.create_user(f"user{number}")
        fitted = recognisers.use(user, entry)
        fitted.update(status="done")
        labellings.label_dataset(fitted, public)
        fitted.labellings.create(upload=send(user), status="failed")
        launch(user, entry.benchmark, ["nb"], ["raw"], seed=number)
    while claim("training", hire().pk):
        pass
    with django_assert_max_num_queries(11):
        assertContains(desk.get("/status/"), "user5")
    for model in site._registry:
        with django_assert_max_num_queries(5):
            assert desk.get(address(model, "changelist")).status_code == 200


def test_only_an_operator_gets_in(one_of_each, desk, owner, visit):
    reads = ["/admin/", *(address(thing, page) for thing in one_of_each for page in ("changelist", "change"))]
    reads += [reverse("admin:auth_user_password_change", args=[owner.pk]), address(owner, "add")]
    assert {type(thing) for thing in one_of_each} == set(site._registry)
    for page in reads:
        assertNotContains(desk.get(page), owner.tokens.earliest("pk").digest[:12])
    signed_in = visit(owner)
    for page in [*reads, *(address(thing, "delete") for thing in one_of_each)]:
        assert signed_in.post(page, {"post": "yes"}, follow=True).status_code == 404
        assert Client().get(page, follow=True).request["PATH_INFO"] == "/accounts/login/"
    for client in (signed_in, Client()):
        assert {client.get(page).status_code for page in ("/status/", "/api/v1/status")} == {404}


def test_the_admin_takes_no_password_of_its_own(operator, desk):
    client = Client()
    refused = client.post("/admin/login/", {"username": "operator", "password": PASSWORD}, follow=True)
    assert (refused.request["PATH_INFO"], list(client.session.keys())) == ("/accounts/login/", [])
    assert desk.get("/admin/password_change/")["Location"] == "/accounts/password/"


def test_content_can_be_neither_added_nor_changed(one_of_each, desk):
    for thing in one_of_each[1:]:
        for page in ("add", "change", *(["delete"] if isinstance(thing, Job | Worker) else [])):
            assert desk.post(address(thing, page), {"name": "Changed", "post": "yes"}).status_code == 403


def test_an_operator_makes_limits_and_switches_off_accounts(desk, operator, visit, settings):
    settings.SIGNUP_OPEN = False
    form = {"username": "ada", "password1": PASSWORD, "password2": PASSWORD, "usable_password": "true"}
    desk.post(address(User, "add"), form)
    assertContains(desk.post(address(User, "add"), form | {"username": "ADA"}), "already exists")
    ada = User.objects.get(username="ada")
    assert ada.check_password(PASSWORD)
    desk.post(address(ada, "change"), {"is_active": "on", "job_limit": 7, "email": "Ada@Example.org"})
    ada.refresh_from_db()
    client = visit(ada)
    assert (client.get("/api/v1/usage").json()["job_limit"], ada.email) == (7, "ada@example.org")
    act(desk, "switch_off", ada, operator)
    desk.post(address(operator, "change"), {})
    assert (client.get("/api/v1/usage").status_code, client.get("/accounts/").status_code) == (401, 302)
    assert desk.get("/status/").status_code == 200
    act(desk, "switch_on", ada)
    assert client.get("/api/v1/usage").status_code == 200
    act(desk, "delete_selected", ada.tokens.get())
    assert client.get("/api/v1/usage").status_code == 401


def test_cancelling_a_job_ends_its_subject_and_its_worker_stores_nothing(desk, owner, entry, home):
    [run] = launch(owner, entry.benchmark, ["nb"], ["raw"]).entries
    taken = claim("training", uuid4())
    fitted, upload = recognisers.use(owner, entry), send(owner, home)
    labelling = labellings.label_dataset(fitted, entry.benchmark.dataset)
    assertContains(act(desk, "cancel", *Job.objects.all()), "Cancelled: 3.")
    work(taken)
    for thing in (run, fitted, upload, labelling):
        thing.refresh_from_db()
        assert (thing.status, "operator" in thing.error) == ("cancelled" if thing is run else "failed", True)
    assert (Job.objects.count(), run.folds_done) == (0, 0)
    retry(run)
    drain()
    assertContains(act(desk, "cancel", run, entry), "None of them was under way")
    assert Entry.objects.filter(status="done").count() == 2


def test_deleting_takes_the_files_too(desk, owner, home, settings, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        upload = send(owner, home)
        assertContains(act(desk, "delete_selected", upload), "cancel its import first")
        drain()
    assertContains(
        desk.post(address(upload, "delete"), {"post": "yes"}), "goes with the last of its datasets"
    )
    dataset, before = upload.datasets.get(), files(settings)
    [entry] = launch(owner, dataset.benchmarks.get(), ["nb"], ["raw"]).entries
    drain()
    assert files(settings) > before
    with django_capture_on_commit_callbacks(execute=True):
        desk.post(address(entry, "delete"), {"post": "yes"})
    assert files(settings) == before
    with django_capture_on_commit_callbacks(execute=True):
        act(desk, "delete_selected", dataset)
    assert (files(settings), owner.uploads.count()) == (set(), 0)


def test_deleting_a_user_takes_all_that_is_theirs_and_nothing_else(
    desk, teammate, entry, public, home, visit, settings, django_capture_on_commit_callbacks
):
    def rows():
        models = [model for model in apps.get_models() if model.__module__.startswith("benchmark_site")]
        return {model.__name__: model.objects.count() for model in models if model.__name__ != "Turn"}

    before = rows() | {"User": User.objects.count() - 1}, files(settings)
    visit(teammate)
    upload = send(teammate, home)
    launch(teammate, entry.benchmark, ["nb"], ["raw"])
    drain()
    launch(entry.owner, upload.datasets.get().benchmarks.get(), ["nb"], ["raw"])
    homes.create(teammate, "Flat", "UTC", entry=entry)
    labellings.label_dataset(recognisers.use(teammate, entry), public)
    drain()
    send(teammate, home)
    launch(teammate, entry.benchmark, ["nb"], ["last"])
    assertContains(desk.post(address(teammate, "delete"), {"post": "yes"}), "switch the account off first")
    act(desk, "switch_off", teammate)
    assertContains(desk.get(address(teammate, "delete")), "entries on them: 1")
    with django_capture_on_commit_callbacks(execute=True):
        desk.post(address(teammate, "delete"), {"post": "yes"})
    assert (rows(), files(settings)) == before


def test_the_command_promotes_and_resets_and_refuses_a_weak_password(owner):
    for attempt in (lambda: make_operator("new", "short"), lambda: make_operator("owner", "")):
        with pytest.raises(InputError, match="too short"):
            attempt()
    with pytest.raises(InputError, match="nobody here"):
        reset_password("new", PASSWORD)
    assert not reset_password("OWNER", PASSWORD).is_staff
    assert make_operator("owner", "").check_password(PASSWORD)
    assert list(User.objects.values_list("username", "is_staff")) == [("owner", True)]
