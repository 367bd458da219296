import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from pytest_django.asserts import assertContains, assertNotContains, assertRedirects

from benchmark_site.benchmarks.runs import launch
from benchmark_site.datasets.colours import PALETTE, activity_colours
from benchmark_site.datasets.models import Dataset, Upload
from benchmark_site.datasets.services import draft_dataset
from tests.homes import csv_files
from tests.jobs import drain

UNCLEAR_DATES = {
    "sensors.csv": "time,sensor,value\n01/02/2024 08:00,door,on\n02/02/2024 08:05,door,off\n",
    "labels.csv": "start,end,activity\n01/02/2024 08:00,01/02/2024 09:00,eat\n"
    "02/02/2024 08:00,02/02/2024 09:00,eat\n",
}


def send(client, files, **fields):
    files = [SimpleUploadedFile(name, text.encode()) for name, text in files.items()]
    return client.post("/uploads/new/", {"files": files, **fields})


def test_signing_up_out_and_in():
    client, password = Client(), "a long password"
    signup = {"username": "ada", "password1": password, "password2": password}
    assertRedirects(client.post("/accounts/signup/?next=/uploads/new/", signup), "/uploads/new/")
    assertContains(client.post("/accounts/logout/", follow=True), "Sign in")
    assertContains(client.post("/accounts/login/", {"login": "ada", "password": "no"}), "not correct")
    response = client.post("/accounts/login/", {"login": "ada", "password": password}, follow=True)
    assertContains(response, "Upload a recording")


def test_no_password_reset_is_offered_without_email():
    assertNotContains(Client().get("/accounts/login/"), "reset")
    assertContains(Client().get("/accounts/password/reset/"), "There is nothing here", status_code=404)


def test_a_crash_and_an_expired_form_get_pages_of_ours(monkeypatch):
    expired = Client(enforce_csrf_checks=True).post("/accounts/login/")
    assertContains(expired, "That form has expired", status_code=403)
    monkeypatch.setattr("benchmark_site.access.datasets_for", lambda *_: 1 / 0)
    assertContains(Client(raise_request_exception=False).get("/"), "went wrong on our side", status_code=500)


def test_an_upload_shows_its_progress_and_then_what_was_read(visit, owner, home):
    client = visit(owner)
    address = send(client, csv_files(home), name="My flat").url
    assertContains(client.get(address), 'id="poll"')
    assertContains(client.get("/"), "is being read")
    drain()
    page = client.get(address)
    assertNotContains(page, 'id="poll"')
    assertContains(page, f"<dt>Sensors</dt><dd>{len(home.sensors)}</dd>")
    assertContains(page, f'href="/benchmarks/{Dataset.objects.get(name="My flat").benchmarks.get().pk}/"')
    assertNotContains(client.get("/"), "is being read")


def test_sending_no_file_says_so_and_keeps_the_name(visit, owner):
    page = send(visit(owner), {}, name="My flat")
    assertContains(page, "Choose at least one file.", status_code=422)
    assertContains(page, 'value="My flat"', status_code=422)
    answer = visit(owner).post("/uploads/new/", headers={"Accept": "application/json"})
    assert answer.json()["error"]["message"] == "Choose at least one file."


def test_an_unreadable_file_is_named_with_its_line_and_a_way_forward(visit, owner):
    client = visit(owner)
    address = send(client, {"flat.csv": "time,sensor,value\nnoon,door,on\nlater,door,off\n"}).url
    drain()
    for text in ("flat.csv", "line 2", "noon", "Upload again"):
        assertContains(client.get(address), text)
    assert not Dataset.objects.exists()


@pytest.mark.parametrize(("order", "start"), [("day-first", "1 Feb 2024"), ("month-first", "2 Jan 2024")])
def test_one_answer_settles_the_date_order_of_all_files(visit, owner, order, start):
    client = visit(owner)
    address = send(client, UNCLEAR_DATES).url
    drain()
    assertContains(client.get(address), "Which part comes first?")
    assertContains(client.post(address, {}), "required", status_code=422)
    client.post(address, {"answer0": order, "everywhere": "on"})
    drain()
    assertContains(client.get(address), f"{start}, 08:00 to")


def test_an_answer_can_hold_for_one_file_alone(visit, owner):
    client = visit(owner)
    address = send(client, UNCLEAR_DATES).url
    drain()
    [first] = Upload.objects.get().questions
    client.post(address, {"answer0": "day-first"})
    drain()
    [second] = Upload.objects.get().questions
    assert {first["file"], second["file"]} == set(UNCLEAR_DATES)


def test_a_time_zone_is_picked_from_a_list_so_that_a_slip_cannot_fail_the_upload(visit, owner):
    client = visit(owner)
    files = {
        "sensors.csv": "time,sensor,value\n2024-01-01T08:00:00Z,door,on\n2024-01-01T08:05:00Z,door,off\n",
        "labels.csv": "start,end,activity\n2024-01-01 09:00,2024-01-01 10:00,eat\n",
    }
    address = send(client, files).url
    drain()
    assertContains(client.post(address, {"answer0": "Europe/Amsterdan"}), "valid choice", status_code=422)
    client.post(address, {"answer0": "Europe/Amsterdam"})
    drain()
    assertContains(client.get(address), "1 Jan 2024, 09:00 to 1 Jan 2024, 10:00 (Europe/Amsterdam)")


def test_a_recording_without_labels_says_what_it_lacks(visit, owner, home):
    client = visit(owner)
    address = send(client, {"sensors.csv": csv_files(home)["sensors.csv"]}).url
    drain()
    assertContains(client.get(address), "This dataset has no leaderboard")
    assertNotContains(client.get(address), "Choose models")


def test_only_the_owner_gets_the_visibility_switch(visit, owner, outsider, dataset):
    address = f"/datasets/{dataset.pk}/"
    assertContains(visit(owner).get(address), "Make public")
    assertNotContains(visit(outsider).get("/"), address)
    page = visit(owner).post(f"{address}visibility/", {"visibility": "public"}, follow=True)
    assertContains(page, "Make private")
    assertNotContains(visit(outsider).get(address), "Make private")
    refused = visit(outsider).post(f"{address}visibility/", {"visibility": "private"})
    assertContains(refused, "owner may do this", status_code=403)


def test_the_front_page_shows_a_public_boards_leader_by_its_own_metric(visit, owner, public, benchmark):
    launch(owner, benchmark, ["nb", "hmm"], ["raw", "changepoint", "last"])
    drain()
    for metric in ("macro_f1", "timeslice_accuracy"):
        benchmark.ranking_metric = metric
        benchmark.save()
        best = max(benchmark.entries.all(), key=lambda entry: entry.metrics[metric])
        page = visit(None).get("/")
        assertContains(page, f'href="/entries/{best.pk}/"')
        assertContains(page, f"<b>{100 * best.metrics[metric]:.1f}</b>")


def test_a_simulated_home_is_marked_wherever_it_is_named(visit, public, benchmark, entry):
    for address in ("/", f"/datasets/{public.pk}/", f"/benchmarks/{benchmark.pk}/", f"/entries/{entry.pk}/"):
        assertContains(visit(None).get(address), ">simulated</span>")


def test_the_front_page_takes_few_queries_however_many_datasets(
    visit, owner, home, django_assert_max_num_queries
):
    for _ in range(8):
        dataset = draft_dataset(home, owner=owner, visibility="public").save()
        launch(owner, dataset.benchmarks.get(), ["nb"], [])
    drain()
    client = visit(owner)
    with django_assert_max_num_queries(11):
        assertContains(client.get("/"), 'class="entry"', count=8)


def test_activities_have_distinct_colours_and_idle_has_none_of_them(dataset):
    colours = activity_colours(dataset)
    assert len(set(colours.values())) == dataset.summary["activities"]
    assert len(set(PALETTE)) >= 26
    assert colours["idle"] not in PALETTE
