import csv
import io
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import polars as pl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from pytest_django.asserts import assertContains, assertNotContains

import adlbench
from adlbench.clock import DAY, iso_times
from adlbench.recording import REPORT, Activity, Origin, Recording, Sensor
from benchmark_site.benchmarks.models import Entry
from benchmark_site.benchmarks.runs import cancel, launch
from benchmark_site.datasets.colours import activity_colours
from benchmark_site.datasets.models import Dataset, Upload
from benchmark_site.datasets.services import draft_dataset, set_visibility
from benchmark_site.datasets.uploads import start_upload
from tests.homes import at, csv_files, make_home
from tests.jobs import drain

JSON = "application/json"


def stored(settings):
    return [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


def imported(owner, files):
    sent = [SimpleUploadedFile("file", text.encode()) for text in files.values()]
    upload = start_upload(owner, "Flat", sent, list(files))
    drain()
    return upload.datasets.get()


def shortened(client, dataset):
    """Its one period, less the last day."""
    [period] = client.get(f"/api/v1/datasets/{dataset.pk}/periods").json()["periods"]
    return period | {"end": str(np.datetime64(period["end"]) - np.timedelta64(1, "D"))}


def test_the_page_and_rest_show_the_same_home_in_few_queries(
    visit, owner, dataset, django_assert_max_num_queries
):
    client, base = visit(owner), f"/datasets/{dataset.pk}/"
    with django_assert_max_num_queries(9):
        page = client.get(base)
    with django_assert_max_num_queries(3):
        timeline = client.get(f"{base}timeline/").json()
    with django_assert_max_num_queries(3):
        profile = client.get(f"/api/v1{base}profile").json()
    assert timeline == client.get(f"/api/v1{base}timeline").json()
    assert sum(each["share"] for each in profile["activities"]) == pytest.approx(1)
    assert sum(each["labels"] for each in profile["activities"]) == dataset.summary["activity_instances"]
    for each in profile["activities"]:
        colour = activity_colours(dataset)[each["name"]]
        assertContains(page, f'--colour: {colour}"><th scope="row"><i class="swatch"></i>{each["name"]}<')
        assertContains(page, f">{100 * each['share']:.1f}</td>")
        assert {"name": each["name"], "colour": colour} in timeline["classes"]


def test_neither_the_page_nor_a_zoom_opens_the_recording(visit, owner, dataset, monkeypatch):
    monkeypatch.delattr(Dataset, "recording")
    for path in ("", "timeline/?start=2024-04-02", "periods/"):
        assert visit(owner).get(f"/datasets/{dataset.pk}/{path}").status_code == 200


@pytest.mark.parametrize("query", ["start=noon", "start=2024-04-03&end=2024-04-02", "end=2024-04-02T00:00Z"])
def test_a_bad_window_is_refused_with_its_cause(visit, owner, dataset, query):
    for address in (f"/datasets/{dataset.pk}/timeline/", f"/api/v1/datasets/{dataset.pk}/timeline"):
        assert visit(owner).get(f"{address}?{query}").json()["error"]["code"] == "invalid"


def test_chart_data_stays_under_a_megabyte_at_every_limit(visit, owner):
    """The first page's sensors have more readings than a lane can list, so more would add nothing."""
    rng, first, span = np.random.default_rng(0), at("1 00:00"), 7300 * DAY
    sensor = np.concatenate([np.arange(5000), rng.integers(0, 30, 200_000)])
    readings = pl.DataFrame(
        {"sensor": sensor.astype(str), "time": first + rng.integers(0, span, len(sensor))}
    )
    starts = first + rng.integers(0, span, 50_000)
    labels = {
        "start": starts,
        "end": starts + DAY // 4,
        "activity": rng.integers(0, 250, len(starts)).astype(str),
    }
    home = Recording.build(
        readings.with_columns(value=rng.normal(size=len(sensor))),
        pl.DataFrame(labels | {"resident": rng.integers(0, 12, len(starts)).astype(str)}),
        Origin("made up"),
        sensors=[Sensor(str(n), f"{n} {'ü' * 190}", numeric=n % 5 > 0) for n in range(5000)],
        activities=[Activity(str(n), f"{n} {'ü' * 190}") for n in range(250)],
    )
    client, base = visit(owner), f"/datasets/{draft_dataset(home, owner=owner, name='Vast').save().pk}/"
    assert len(client.get(base).content) + len(client.get(f"{base}timeline/").content) < 1_000_000
    kinds = set()
    for share in (1, 0.2, 0.1, 0.07, 0.055, 0.01, 1e-9):
        [end] = iso_times(np.array([first + int(span * share)]), None)
        response = client.get(f"/api/v1{base}timeline", {"start": "2024-01-01", "end": end})
        assert len(response.content) < 1_000_000
        kinds |= {lane["kind"] for lane in response.json()["lanes"]}
    assert kinds == {"spans", "on", "on_bins", "values", "value_bins"}
    assertContains(client.get(base, {"find": "4999 Ü"}), "Sensors 1 to 1 of 1")


def test_a_recording_without_labels_shows_its_sensors_and_what_it_lacks(visit, owner):
    home = make_home([], [(at("1 08:00"), at("1 09:00"), "<b>door")])
    page = visit(owner).get(f"/datasets/{draft_dataset(home, owner=owner).save().pk}/")
    assertContains(page, "This recording has no activity labels")
    assertContains(page, "&lt;b&gt;door")
    assertNotContains(page, "<b>door")


def test_the_report_downloads_whole_and_its_text_stays_text(visit, owner, home):
    report = pl.DataFrame([("=cmd()", n, "left out", "why") for n in range(120)], REPORT, orient="row")
    home = replace(home, origin=replace(home.origin, report=report))
    dataset = draft_dataset(home, owner=owner, name='a"; b\\/é').save()
    for prefix in ("", "/api/v1"):
        response = visit(owner).get(f"{prefix}/datasets/{dataset.pk}/report.csv")
        rows = list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))
        assert (len(rows), rows[-1]["file"], rows[-1]["line"]) == (120, "'=cmd()", "119")
        assert response["Content-Disposition"] == 'attachment; filename="a-be-import-report.csv"'


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_download_imports_back_with_the_edited_citation(visit, owner, dataset, home, kind, tmp_path):
    client = visit(owner)
    client.patch(f"/api/v1/datasets/{dataset.pk}", {"citation": "Us, 2024"}, JSON)
    for prefix in ("", "/api/v1"):
        (tmp_path / "home.zip").write_bytes(
            client.get(f"{prefix}/datasets/{dataset.pk}/{kind}.zip").getvalue()
        )
        again = adlbench.read(tmp_path / "home.zip")
        assert (again, again.origin.citation) == (home, "Us, 2024")


def test_the_original_is_the_owners_alone_and_unpacks_safely(visit, owner, outsider, home):
    sensors, labels = csv_files(home).values()
    dataset = imported(owner, {"flat/sensors.csv": sensors, "flat/activities.csv": labels})
    Upload.objects.update(file_names=["../../a.csv", "\\A.csv"])
    set_visibility(dataset, "public")
    for address in (f"/datasets/{dataset.pk}/original", f"/api/v1/datasets/{dataset.pk}/original"):
        assert visit(outsider).get(address).status_code == 403
        archive = ZipFile(io.BytesIO(visit(owner).get(address).getvalue()))
        assert {name: archive.read(name).decode() for name in archive.namelist()} == {
            "a.csv": sensors,
            "2/A.csv": labels,
        }
    single = visit(owner).get(f"/datasets/{imported(owner, {'x/door.csv': sensors}).pk}/original")
    assert (single.getvalue().decode(), single["Content-Disposition"]) == (
        sensors,
        'attachment; filename="door.csv"',
    )


def test_an_edit_changes_all_that_it_names_or_nothing(visit, owner, dataset):
    client, address = visit(owner), f"/datasets/{dataset.pk}/edit/"
    assertContains(client.post(address, {"name": " ", "terms": "Kept"}), "Kept", status_code=422)
    assert (
        client.patch(f"/api/v1/datasets/{dataset.pk}", {"name": "", "archived": True}, JSON).status_code
        == 422
    )
    assert Dataset.objects.values_list("name", "terms", "archived").get() == (
        dataset.name,
        dataset.terms,
        False,
    )
    page = client.post(address, {"name": "New", "description": "<i>x", "terms": "CC0"}, follow=True)
    for text in ("<h1>New", "&lt;i&gt;x", "CC0"):
        assertContains(page, text)


def test_corrected_periods_make_a_version_and_leave_the_old_one(visit, owner, outsider, public, entry):
    client = visit(owner)
    period = shortened(client, public) | {"tag": "spring"}
    new = client.post(f"/api/v1/datasets/{public.pk}/versions", {"periods": [period]}, JSON).json()
    assert (new["version"], new["benchmarks"][0]["slices"]) == (2, public.benchmarks.get().slices - 1440)
    assert client.get(f"/api/v1/datasets/{new['id']}/periods").json() == {
        "derived": False,
        "periods": [period],
    }
    assert Entry.objects.get().benchmark.dataset == public
    assertContains(visit(outsider).get(f"/datasets/{public.pk}/"), f'href="/datasets/{new["id"]}/"')
    assertContains(visit(outsider).get(f"/datasets/{new['id']}/"), f'href="/datasets/{public.pk}/"')
    set_visibility(public, "private")
    assertNotContains(visit(outsider).get(f"/datasets/{new['id']}/"), f'href="/datasets/{public.pk}/"')
    assert visit(outsider).get(f"/api/v1/datasets/{new['id']}/versions").json() == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2024-04-02, 2024-04-03\n\n2024-04-02 12:00\t2024-04-04", "Row 2: it overlaps row 1."),
        ("2024-04-02, 2024-04-03, , perhaps", "Row 1: whether it is annotated"),
        ("2024-04-02 08:00, 2024-04-02 09:00", "leave nothing to benchmark"),
        (None, "has already"),
    ],
)
def test_refused_periods_say_why_and_store_nothing(visit, owner, dataset, settings, text, cause):
    files = stored(settings)
    page = visit(owner).post(f"/datasets/{dataset.pk}/periods/", {"periods": text} if text else {})
    assertContains(page, cause, status_code=422)
    assert (Dataset.objects.count(), stored(settings)) == (1, files)


def test_the_upload_goes_with_the_last_dataset_that_uses_it(
    visit, owner, home, settings, django_capture_on_commit_callbacks
):
    client, old = visit(owner), imported(owner, csv_files(home))
    new = client.post(
        f"/api/v1/datasets/{old.pk}/versions", {"periods": [shortened(client, old)]}, JSON
    ).json()
    launch(owner, old.benchmarks.get(), ["nb"], [])
    drain()
    with django_capture_on_commit_callbacks(execute=True):
        client.post(f"/datasets/{old.pk}/delete/")
    assert client.get(f"/datasets/{new['id']}/original").getvalue().startswith(b"PK")
    with django_capture_on_commit_callbacks(execute=True):
        assert client.delete(f"/api/v1/datasets/{new['id']}").status_code == 204
    assert (Upload.objects.count(), stored(settings)) == (0, [])


def test_a_run_under_way_leaves_nothing_of_a_deleted_dataset(
    visit, owner, dataset, settings, monkeypatch, django_capture_on_commit_callbacks
):
    from workers import training

    def delete_and_write(*arguments, write=training.write_predictions):
        with django_capture_on_commit_callbacks(execute=True):
            visit(owner).delete(f"/api/v1/datasets/{dataset.pk}")
        return write(*arguments)

    monkeypatch.setattr(training, "write_predictions", delete_and_write)
    launch(owner, dataset.benchmarks.get(), ["nb", "hmm"], [])
    assert (drain(), Entry.objects.count(), stored(settings)) == (1, 0, [])


def test_other_peoples_entries_are_deleted_only_on_purpose(visit, owner, teammate, public, benchmark):
    client, address = visit(owner), f"/datasets/{public.pk}/delete/"
    launch(owner, benchmark, ["hmm"], [])
    assertNotContains(client.get(address), "Archive instead")
    launch(teammate, benchmark, ["nb"], [])
    assertContains(client.get(address), "Archive instead")
    assertContains(client.post(address), "1 entry of other people", status_code=409)
    refused = client.delete(f"/api/v1/datasets/{public.pk}")
    assert (refused.status_code, refused.json()["error"]["code"], Entry.objects.count()) == (
        409,
        "conflict",
        2,
    )
    assert client.delete(f"/api/v1/datasets/{public.pk}?force=true").status_code == 204
    assert not Dataset.objects.exists()


def test_an_archived_dataset_is_readable_closed_and_unlisted_until_restored(visit, owner, public, benchmark):
    client, board, link = visit(owner), f"/benchmarks/{benchmark.pk}/", f'href="/datasets/{public.pk}/"'
    [entry] = launch(owner, benchmark, ["hmm"], []).entries
    cancel(entry)
    client.post(f"/datasets/{public.pk}/archive/")
    assertContains(visit(None).get(board), "take no new entries")
    assert client.post(f"/api/v1{board}runs", {"models": ["nb"]}, JSON).status_code == 409
    assert client.post(f"/api/v1/entries/{entry.pk}/retry").status_code == 409
    assertNotContains(client.get("/"), board)
    assertContains(client.get("/datasets/archived/"), link)
    assert [client.get(f"/api/v1/datasets?archived={flag}").json()["count"] for flag in (0, 1)] == [0, 1]
    client.post(f"/datasets/{public.pk}/restore/")
    assertContains(client.get("/"), link)
    assert client.post(f"/api/v1{board}runs", {"models": ["nb"]}, JSON).status_code == 201
