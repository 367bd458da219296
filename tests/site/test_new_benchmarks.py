from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import polars as pl
import pytest
from django.core.files.storage import default_storage

import adlbench
from adlbench.protocols import Protocol
from benchmark_site.benchmarks import new_benchmarks
from benchmark_site.benchmarks.models import Benchmark
from benchmark_site.benchmarks.runs import launch
from benchmark_site.datasets.lifecycle import set_archived
from benchmark_site.datasets.services import draft_dataset
from tests.engine.test_ucami_protocol import home as cup_home
from tests.homes import csv_files
from tests.jobs import drain
from tests.live import live_site

FORM = {"rules": "standard", "day_cut_hour": "3", "split": "leave-one-day-out"}


def make(client, dataset, name="", **protocol):
    body = {"name": name, "protocol": protocol}
    return client.post(f"/api/v1/datasets/{dataset.pk}/benchmarks", body, content_type="application/json")


def test_an_equal_choice_gives_the_existing_benchmark(visit, teammate, public, benchmark):
    client = visit(teammate)
    same = make(client, public, folds=3, metric="macro_f1")
    assert (same.status_code, same.json()["id"]) == (200, benchmark.pk)
    new, again = (make(client, public, slice_seconds=300, metric="class_accuracy") for _ in range(2))
    assert (new.status_code, again.status_code, new.json()) == (201, 200, again.json())
    assert new.json()["name"] == "standard, 5 min slices, by Class accuracy"
    assert new.json()["ranking_metric"] == "class_accuracy"


@pytest.mark.parametrize("split", ["blocks", "forward", "holdout"])
def test_runs_score_as_the_library_does_under_each_split(visit, owner, dataset, home, split):
    choices = {"split": split, "folds": 2, "merge": {"<b>both": [each.id for each in home.activities[:2]]}}
    board, _ = new_benchmarks.make(owner, dataset, Protocol(**choices))
    [entry] = launch(owner, board, ["hmm"], []).entries
    drain()
    entry.refresh_from_db()
    expected = adlbench.evaluate(home, "hmm", protocol=choices)
    assert (entry.status, entry.folds_done, entry.metrics) == ("done", board.folds, expected.metrics)
    for url in (f"/entries/{entry.pk}/", f"/benchmarks/{board.pk}/", f"/datasets/{dataset.pk}/"):
        page = visit(owner).get(url)
        assert page.status_code == 200
        assert "<b>both" not in page.text


def test_only_signed_in_readers_make_benchmarks(visit, owner, outsider, dataset):
    assert [make(visit(who), dataset, slice_seconds=90).status_code for who in (None, outsider)] == [401, 404]
    set_archived(dataset, True)
    assert make(visit(owner), dataset, slice_seconds=90).status_code == 409
    assert dataset.benchmarks.count() == 1


def test_each_user_has_a_limit(visit, owner, teammate, public, monkeypatch):
    monkeypatch.setattr(new_benchmarks, "MOST_BENCHMARKS", 1)
    tries = [(teammate, 90), (teammate, 120), (teammate, 90), (owner, 120)]
    assert [make(visit(who), public, slice_seconds=n).status_code for who, n in tries] == [201, 409, 200, 201]


def test_deleting_takes_own_files_and_spares_other_peoples_entries(
    visit, owner, teammate, outsider, public, django_capture_on_commit_callbacks
):
    board, _ = new_benchmarks.make(teammate, public, Protocol(split="holdout"))
    [entry] = launch(teammate, board, ["nb"], []).entries
    drain()
    file, url = entry.fold_results.get().predictions_file, f"/api/v1/benchmarks/{board.pk}"
    assert [visit(who).delete(url).status_code for who in (None, outsider, owner)] == [401, 403, 409]
    assert default_storage.exists(file)
    with django_capture_on_commit_callbacks(execute=True):
        assert visit(teammate).delete(url).status_code == 204
    assert not default_storage.exists(file)
    assert not Benchmark.objects.filter(pk=board.pk).exists()


def test_the_form_keeps_its_input_and_passes_over_hidden_fields(visit, owner, dataset):
    client, url = visit(owner), f"/datasets/{dataset.pk}/benchmarks/new/"
    refused = client.post(url, FORM | {"split": "blocks", "folds": "40", "name": "Mine"})
    assert refused.status_code == 422
    assert "needs at least 40 days" in refused.text
    assert 'value="Mine"' in refused.text
    made = client.post(url, FORM | {"folds": "0", "test_days": "soon", "day_cut_hour": "0", "name": "Mine"})
    board = dataset.benchmarks.get(name="Mine")
    assert (made.url, board.protocol["day_cut_hour"]) == (f"/benchmarks/{board.pk}/", 0)


def test_racing_requests_on_postgresql_make_one_benchmark(tmp_path, home):
    with live_site(tmp_path / "site", production=True, workers=1) as site:
        client = site.client("ada")
        site.upload(client, csv_files(home))
        [(dataset,)] = site.rows("SELECT id FROM datasets_dataset WHERE owner_id IS NOT NULL")

        def ask(_):
            return site.client("ada").post(
                f"datasets/{dataset}/benchmarks", json={"protocol": {"split": "forward"}}
            )

        with ThreadPoolExecutor(8) as pool:
            answers = list(pool.map(ask, range(8)))
        assert sorted(answer.status_code for answer in answers) == [200] * 7 + [201]
        [made] = {answer.json()["id"] for answer in answers}
        client.post(f"benchmarks/{made}/runs", json={"models": ["nb"]}).raise_for_status()
        assert client.delete(f"benchmarks/{made}").status_code == 204


def test_the_form_offers_residents_and_thresholds_where_there_are_any(visit, owner, home):
    labels = pl.concat(home.labels.with_columns(resident=pl.lit(name)) for name in ("R1", "R2"))
    sensors = (replace(home.sensors[0], numeric=True), *home.sensors[1:])
    dataset = draft_dataset(replace(home, labels=labels, sensors=sensors), owner=owner).save()
    client, url = visit(owner), f"/datasets/{dataset.pk}/benchmarks/new/"
    page = client.get(url).text
    assert ['value="R2"' in page, 'name="threshold_1"' in page, 'value="ucami"' in page] == [
        True,
        True,
        False,
    ]
    client.post(url, FORM | {"resident": "R2", "threshold_1": "0.5"})
    assert (
        dataset.benchmarks.get(owner=owner).name == f"standard, resident R2, {sensors[0].name} on above 0.5"
    )


def test_a_home_with_slots_keeps_to_them_by_default(visit, owner):
    dataset = draft_dataset(cup_home(), owner=owner).save()
    client, url = visit(owner), f"/datasets/{dataset.pk}/benchmarks/"
    page = client.get(f"{url}new/").text
    assert ['value="ucami" selected' in page, 'value="kasteren2011"' in page] == [True, False]
    assert (
        "slots last 30 s"
        in client.post(f"{url}preview/", FORM | {"rules": "ucami", "slice_seconds": "10"}).text
    )
    assert make(client, dataset, ignore=["eat"]).json()["name"] == "ucami, without eat"
