"""An upload whose columns or states are unknown, through its page and through REST."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from pytest_django.asserts import assertContains, assertNotContains

from benchmark_site.datasets.models import Upload
from tests.jobs import drain

LOG = "Moment;Gizmo;Doing\n2024-03-12 07:00;<b>tap</b>;gush\n2024-03-12 07:05;<b>tap</b>;still\0\n"
CHOICES = {"header": 1, "column0": "time", "column1": "sensor", "column2": "value"}
ANSWERS = {"columns": {"time": "Moment", "sensor": 2, "value": 3}, "states": {"gush": "on", "still": "off"}}


@pytest.fixture
def client(visit, owner):
    return visit(owner)


@pytest.fixture
def send(client):
    def send(files=None, **fields):
        text = LOG + "2024-03-12 07:00;door;on\n" * 3
        parts = [
            SimpleUploadedFile(name, text.encode()) for name, text in (files or {"log.csv": text}).items()
        ]
        response = client.post("/api/v1/uploads", {"files": parts, **fields})
        return response if response.status_code != 201 else settled()

    return send


def settled():
    drain()
    return Upload.objects.get()


def post(client, upload, **data):
    response = client.post(f"/uploads/{upload.pk}/", data)
    drain()
    return client.get(response.url) if response.status_code == 302 else response


def test_the_page_previews_rows_as_text_and_goes_on_to_a_dataset(client, send):
    upload = send()
    page = client.get(f"/uploads/{upload.pk}/")
    assertContains(page, "<td>&lt;b&gt;tap&lt;/b&gt;</td>")
    assertContains(page, '<option value="time" selected>')
    assertContains(post(client, upload, **CHOICES, zone="Europe/Paris"), "Meaning of gush")
    assertContains(post(client, upload, word0="on", word1="off"), "Read and stored")
    recording = upload.datasets.get().recording()
    assert (recording.zone, recording.readings.filter(sensor=0)["value"].to_list()) == (
        "Europe/Paris",
        [1, 0],
    )


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"column2": "sensor"}, "Only one column can be the sensor"),
        ({"column0": "start"}, "one for the end"),
        ({"column0": "sensor", "column1": "time", "column2": ""}, "is not a valid date"),
        ({"column1": "activity", "column2": ""}, "no sensor readings"),
    ],
)
def test_a_wrong_choice_comes_back_with_its_reason_and_the_input(client, send, changes, reason):
    upload = send()
    page = post(client, upload, **CHOICES | changes, everywhere="on")
    assert reason in page.text
    assert {name: page.context["form"][name].value() or "" for name in changes} == changes
    assertContains(post(client, upload, **CHOICES), "Meaning of gush")


def test_one_answer_serves_files_with_the_same_columns_and_another_can_be_skipped(client, send):
    log = "Moment;Gizmo;Doing\n2024-03-12 07:00;tap;on\n"
    upload = send({"a.csv": log, "b.csv": log.replace("tap", "door"), "c.csv": "room,floor\nhall,1\n"})
    assertContains(post(client, upload, **CHOICES, everywhere="on"), "<td>hall</td>")
    assertContains(post(client, upload, action="skip"), "Read and stored")
    assert upload.datasets.get().summary["sensors"] == 2


def test_answers_can_be_taken_back(client, send):
    upload = send(answers=json.dumps({"columns": ANSWERS["columns"]}))
    page = post(client, upload, action="restart")
    assertContains(page, "Which column holds what?")
    assertNotContains(page, "Take back")


def test_rest_takes_answers_up_front(send):
    assert send(answers=json.dumps(ANSWERS)).status == "ready"


def test_rest_asks_again_after_a_wrong_answer(client, send):
    address = f"/api/v1/uploads/{send().pk}"
    client.post(f"{address}/answers", ANSWERS | {"zone": "Mars"}, "application/json")
    drain()
    assert "no time zone 'Mars'" in client.get(address).json()["questions"][0]["problem"]
    client.post(f"{address}/answers", {"zone": None}, "application/json")
    assert settled().status == "ready"


def test_malformed_answers_are_refused_and_change_nothing(client, send):
    upload = send()
    for text in (
        *("[1]", "7", "{", "[" * 100_000, '{"zone": NaN}', '{"zone": "\\u0000"}', '{"\\ud800": "a"}'),
        *(
            '{"columns": [[]]}',
            '{"columns": {"time": true}}',
            '{"columns": {"hour": 1}}',
            '{"states": ["a"]}',
        ),
        *('{"states": {"a": {}}}', '{"columns": {"sensors": 1}}', '{"date_order": {"a": 1}}'),
    ):
        later = client.post(f"/api/v1/uploads/{upload.pk}/answers", text, "application/json")
        for response in (later, send(answers=text)):
            assert response.status_code in (400, 422), text
            assert response.json()["error"]["message"]
    assert (settled().status, settled().answers) == ("needs_input", {})


@pytest.mark.parametrize("way", ["page", "rest"])
def test_a_waiting_upload_is_discarded_with_its_files_by_its_owner_alone(
    client, send, visit, outsider, settings, django_capture_on_commit_callbacks, way
):
    pk = send().pk

    def discard(client):
        with django_capture_on_commit_callbacks(execute=True):
            if way == "page":
                return client.post(f"/uploads/{pk}/", {"action": "discard"})
            return client.delete(f"/api/v1/uploads/{pk}")

    assert discard(visit(outsider)).status_code == 404
    assert list(settings.MEDIA_ROOT.glob("uploads/*/*"))
    assert discard(client).status_code in (204, 302)
    assert not Upload.objects.exists()
    assert not list(settings.MEDIA_ROOT.glob("uploads/*"))


def test_an_upload_that_became_a_dataset_is_kept(client, send):
    upload = send(answers=json.dumps(ANSWERS))
    assert client.delete(f"/api/v1/uploads/{upload.pk}").status_code == 422
    assert Upload.objects.exists()
