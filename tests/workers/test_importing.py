import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from benchmark_site.datasets import importing
from benchmark_site.datasets.models import Dataset
from benchmark_site.datasets.services import Draft
from benchmark_site.datasets.uploads import answer, start_upload
from benchmark_site.jobs.attempts import release
from benchmark_site.jobs.models import Job
from benchmark_site.jobs.status import why_waiting
from tests.homes import csv_files
from tests.jobs import drain
from workers.jobs import run_next


@pytest.fixture
def send(owner):
    def upload(files, name=""):
        parts = [SimpleUploadedFile("file", text.encode()) for text in files.values()]
        return start_upload(owner, name, parts, list(files))

    return upload


@pytest.fixture
def two_homes(home):
    return {f"{folder}/{name}": text for folder in ("east", "west") for name, text in csv_files(home).items()}


def imported(upload):
    drain()
    upload.refresh_from_db()
    return upload


def test_one_home_takes_the_uploads_name_and_several_add_their_own(send, home, two_homes, hire):
    hire("imports")
    one, two = send(csv_files(home), "Flat"), send(two_homes, "Street")
    assert why_waiting(two) == "2nd in the queue."
    assert (imported(one).status, one.progress, one.datasets.get().name) == ("ready", 1, "Flat")
    assert sorted(dataset.name for dataset in two.datasets.all()) == ["Street: east", "Street: west"]


def test_files_come_from_storage_that_has_no_paths(send, home, settings):
    settings.STORAGES = settings.STORAGES | {
        "default": {"BACKEND": "django.core.files.storage.InMemoryStorage"}
    }
    assert imported(send(csv_files(home))).datasets.get().recording().labels.height == home.labels.height


def test_a_question_waits_for_its_answer(send):
    rows = "".join(f"0{day}/0{day + 1}/2024 10:00:00,door,{day % 2}\n" for day in (1, 1, 1))
    upload = imported(send({"sensors.csv": "time,sensor,value\n" + rows}))
    [question] = upload.questions
    assert (upload.status, question["file"]) == ("needs_input", "sensors.csv")
    answer(upload, {question["id"]: question["choices"][0]})
    assert imported(upload).status == "ready"


def test_a_bad_file_is_named_and_nothing_is_kept(send, stored, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        upload = imported(send({"sensors.csv": "time,sensor,value\nsoon,door,1\n"}))
    assert upload.status == "failed"
    assert "sensors.csv" in upload.error
    assert stored("*/*") == []


def test_homes_are_saved_together_or_not_at_all(send, two_homes, stored, monkeypatch):
    save = Draft.save
    monkeypatch.setattr(Draft, "save", lambda draft: save(draft) if draft.dataset.name == "east" else 1 / 0)
    assert imported(send(two_homes)).status == "failed"
    assert not Dataset.objects.exists()
    assert stored("datasets/*") == []


def test_a_stale_import_stores_nothing(send, two_homes, stored, hire, monkeypatch):
    upload, read = send(two_homes), importing.read_homes

    def lose_the_job(*arguments, **options):
        release(Job.objects.get(), "Lost.")
        return read(*arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(importing, "read_homes", lose_the_job)
        run_next("imports", hire("imports"))
    assert stored("datasets/*") == []
    assert imported(upload).datasets.count() == len(stored("datasets/*")) == 2
