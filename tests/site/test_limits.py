"""What a user is charged for, and what is refused beyond their limits."""

import zipfile
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from pytest_django.asserts import assertContains

import adlbench
from benchmark_site.accounts.models import User
from benchmark_site.benchmarks import runs
from benchmark_site.benchmarks.models import Entry
from benchmark_site.datasets import lifecycle
from benchmark_site.datasets.models import Upload
from benchmark_site.datasets.uploads import start_upload
from benchmark_site.jobs.models import Job
from benchmark_site.live import annotations, homes
from benchmark_site.live.models import Event
from benchmark_site.operations import limits
from benchmark_site.operations.models import Charge
from benchmark_site.recognisers import labellings
from benchmark_site.recognisers import services as recognisers
from benchmark_site.submissions.services import submit, withdraw
from tests.homes import csv_files
from tests.jobs import drain
from tests.site import live_steps

pytestmark = pytest.mark.usefixtures("_commits_at_once")
clock, gateway = live_steps.clock, live_steps.gateway
JSON = {"content_type": "application/json"}


@pytest.fixture
def _commits_at_once(monkeypatch):
    monkeypatch.setattr("django.db.transaction.on_commit", lambda action, **_: action())


def files_of(home):
    return [SimpleUploadedFile(name, text.encode()) for name, text in csv_files(home).items()]


def predictions(client, benchmark):
    header, *rows = client.get(f"/api/v1/benchmarks/{benchmark.pk}/template.csv").getvalue().split()
    return SimpleUploadedFile("mine.csv", b"\n".join([header, *(row + b"idle" for row in rows)]))


def on_disk(settings):
    return sum(path.stat().st_size for path in settings.MEDIA_ROOT.rglob("*") if path.is_file())


def stored(user):
    return limits.usage_of(user.pk).stored_bytes


def leave_room(user, room):
    """Set the limit to 100 MB, and use all but `room` bytes of it."""
    User.objects.filter(pk=user.pk).update(storage_limit_mb=100)
    return Charge.objects.create(owner=user, size=100 * limits.MB - stored(user) - room)


def test_usage_is_the_size_of_the_files_through_every_change(owner, home, visit, settings):
    sizes = []

    def agrees():
        drain()
        sizes.append(on_disk(settings))
        assert stored(owner) == sum(limits.stored_by_kind(owner.pk).values()) == sizes[-1]

    upload = start_upload(owner, "Flat", files_of(home), [])
    challenge = start_upload(owner, "Hidden", files_of(home), [], hide="last 1 days")
    start_upload(owner, "Empty", [SimpleUploadedFile("broken.zip", b"PK\x03\x04")], [])
    agrees()
    assert sorted(owner.uploads.values_list("status", flat=True)) == ["failed", "ready", "ready"]
    dataset = upload.datasets.get()
    benchmark = dataset.benchmarks.get()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("benchmark_site.jobs.rules.CHUNK", 1e-9)  # so that each fold has a file
        [run] = runs.launch(owner, benchmark, ["nb"], ["changepoint"]).entries
        agrees()
    run.refresh_from_db()
    sent = submit(owner, benchmark, predictions(visit(owner), benchmark), {"name": "Mine"})
    fitted = recognisers.use(owner, run)
    labellings.label_dataset(fitted, challenge.datasets.get())
    agrees()
    assert [kind for kind, size in limits.stored_by_kind(owner.pk).items() if not size] == ["Live homes"]
    fitted.update(status="failed")
    recognisers.retry(recognisers.lock(fitted.pk))
    agrees()
    withdraw(sent)
    agrees()
    for each in (challenge.datasets.get(), dataset):
        lifecycle.delete(each, with_others_entries=False)
        agrees()
    assert sizes[-1] == 0


def test_a_run_is_charged_to_whoever_has_it_now(owner, teammate, entry, public):
    size = limits.stored_by_kind(owner.pk)["Predictions"]
    Entry.objects.update(status="cancelled")
    runs.launch(teammate, entry.benchmark, ["hmm"], ["changepoint"])
    assert (limits.stored_by_kind(owner.pk)["Predictions"], stored(teammate)) == (0, size)


@pytest.mark.parametrize("lacking", ["storage", "jobs"])
def test_every_way_to_add_work_is_refused_in_pages_and_rest(owner, entry, home, visit, settings, lacking):
    benchmark, client = entry.benchmark, visit(owner)
    fitted = recognisers.use(owner, entry)
    stopped, other = runs.launch(owner, benchmark, ["nb"], ["raw", "last"]).entries
    runs.cancel(stopped)
    drain()
    if lacking == "storage":
        leave_room(owner, 0)
    else:
        settings.USER_JOBS = 0
    words = {"storage": "the storage limit of owner is 100.0", "jobs": "your limit is 0"}[lacking]
    before, grid = on_disk(settings), {"models": ["hmm"], "representations": ["raw"]}
    pages = [
        client.post("/uploads/new/", {"files": files_of(home)}),
        client.post(f"/benchmarks/{benchmark.pk}/", grid),
        client.post(f"/entries/{stopped.pk}/retry/", follow=True),
        client.post(f"/entries/{other.pk}/use/", follow=True),
        client.post(f"/models/{fitted.pk}/", {"files": files_of(home)}),
        client.post(f"/models/{fitted.pk}/label/", {"dataset": benchmark.dataset_id}, follow=True),
    ]
    rest = [
        client.post("/api/v1/uploads", {"files": files_of(home)}),
        client.post(f"/api/v1/benchmarks/{benchmark.pk}/runs", grid, **JSON),
        client.post(f"/api/v1/entries/{stopped.pk}/retry"),
    ]
    if lacking == "storage":
        for prefix, end, answers in (("", "submit/", pages), ("/api/v1", "submissions", rest)):
            form = {"name": "Mine", "file": predictions(client, benchmark)}
            answers.append(client.post(f"{prefix}/benchmarks/{benchmark.pk}/{end}", form))
    assert [each.request["PATH_INFO"] for each in pages + rest if words not in each.text] == []
    assert {each.status_code for each in rest} == {409}
    assert (Job.objects.count(), Upload.objects.count(), on_disk(settings)) == (0, 0, before)
    assert runs.launch(owner, benchmark, ["hmm"], ["changepoint"]).reused == 1


def test_a_grid_is_taken_whole_or_not_at_all_and_a_users_own_limit_counts(owner, teammate, public, settings):
    settings.USER_JOBS, benchmark = 2, public.benchmarks.get()
    with pytest.raises(limits.OverLimit, match="would make 3 jobs"):
        runs.launch(owner, benchmark, ["nb"], ["raw", "last", "changepoint"])
    first, _ = runs.launch(owner, benchmark, ["nb"], ["raw", "last"]).entries
    runs.cancel(first)
    runs.launch(owner, benchmark, ["nb"], ["changepoint"])
    User.objects.filter(pk=teammate.pk).update(job_limit=3)
    runs.launch(teammate, benchmark, ["hmm"], ["raw", "last", "changepoint"])
    assert [limits.usage_of(user.pk).jobs for user in (owner, teammate)] == [2, 3]


def test_what_turns_out_too_large_leaves_nothing_behind(owner, dataset, benchmark, visit, settings):
    with zipfile.ZipFile(buffer := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in csv_files(adlbench.simulate(days=2)).items():
            archive.writestr(name, text)
    before, filler = on_disk(settings), leave_room(owner, buffer.tell() + 100)
    upload = start_upload(owner, "", [SimpleUploadedFile("home.zip", buffer.getvalue())], [])
    drain()
    upload.refresh_from_db()
    assert (upload.status, "storage limit" in upload.error) == ("failed", True)
    filler.delete()
    leave_room(owner, 100)
    with pytest.raises(limits.OverLimit):
        submit(owner, benchmark, predictions(visit(owner), benchmark), {"name": "Mine"})
    [period] = visit(owner).get(f"/api/v1/datasets/{dataset.pk}/periods").json()["periods"]
    periods = {"periods": [period | {"tag": "spring"}]}
    version = visit(owner).post(f"/api/v1/datasets/{dataset.pk}/versions", periods, **JSON)
    assertContains(version, "storage limit", status_code=409)
    assert (on_disk(settings), owner.datasets.count(), owner.entries.count()) == (before, 1, 0)


def test_a_full_live_home_keeps_all_that_it_acknowledged_and_vouches_for_no_more(
    owner, gateway, clock, visit
):
    filler = leave_room(owner, 1)
    assert gateway.post(("door", 1), ("tap", 1)).json()["stored"] == 2
    heard = list(gateway.home.stretches.values_list("start", "end"))
    clock.wait(minutes=1)
    for refused in (gateway.post(("door", 0)), gateway.post()):
        assertContains(refused, "Nothing of this batch was stored", status_code=409)
    assert Event.objects.count() == 2
    assert list(gateway.home.stretches.values_list("start", "end")) == heard
    assertContains(visit(owner).get(f"/live/{gateway.home.pk}/"), "has used their")
    assertContains(
        visit(owner).post(f"/api/v1/homes/{gateway.home.pk}/snapshots", {}, **JSON),
        "storage limit",
        status_code=409,
    )
    filler.delete()
    for _ in range(2):
        assert gateway.post(("door", 0)).status_code == 200
    assert stored(owner) == 3 * limits.ROW_BYTES
    homes.delete(gateway.home)
    assert stored(owner) == 0


def test_annotations_are_charged_once_each(owner, gateway):
    home, nap = gateway.home, {"activity": "Nap", "start": "2024-06-09T13:00", "end": "2024-06-09T14:00"}
    for _ in range(2):
        annotations.add(home, [nap, nap | {"activity": "Read"}])
        running = annotations.start(home, "Cook")
    assert stored(owner) == 3 * limits.ROW_BYTES
    leave_room(owner, 0)
    with pytest.raises(limits.OverLimit):
        annotations.start(home, "Eat")
    annotations.delete(home, running.pk)
    assert annotations.start(home, "Eat").activity == "Eat"


def test_a_user_sees_their_own_usage(owner, outsider, dataset, visit, settings):
    runs.launch(owner, dataset.benchmarks.get(), ["nb"], ["raw"])
    assert visit(owner).get("/api/v1/usage").json() == {
        "user": "owner",
        "stored_bytes": on_disk(settings),
        "storage_limit_bytes": 20 * 1024**3,
        "jobs": 1,
        "job_limit": 2000,
    }
    assertContains(visit(owner).get("/accounts/"), "<b>1</b> of 2,000 jobs")
    assertContains(visit(outsider).get("/accounts/"), "<b>0\N{NO-BREAK SPACE}bytes</b> of 20.0")
