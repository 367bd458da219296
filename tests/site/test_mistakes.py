import json
import os
import subprocess
import sys
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from pytest_django.asserts import assertContains, assertNotContains, assertRedirects

import adlbench
from adlbench.events import event_scores
from adlbench.periods import parse_time
from adlbench.protocols import Protocol
from benchmark_site.benchmarks import new_benchmarks
from benchmark_site.benchmarks.charts import confusion_matrix
from benchmark_site.benchmarks.models import Entry
from benchmark_site.benchmarks.runs import launch
from benchmark_site.datasets.services import draft_dataset
from tests.engine.test_ucami_protocol import home as two_label_home
from tests.jobs import drain

RULES = '# it\'s $(touch made) `touch made` "!" \\\nactivity Sleep\n  while "Bed pressure"'


def finished(owner, benchmark, model, parameters=None, **options):
    [entry] = launch(owner, benchmark, [model], [], {model: parameters or {}}, **options).entries
    drain()
    entry.refresh_from_db()
    assert entry.status == "done", entry.error
    return entry


def get(client, entry, route, **query):
    return client.get(f"/api/v1/entries/{entry.pk}/{route}", query).json()


@pytest.mark.parametrize("kind", ["one label", "two labels"])
def test_a_cells_episodes_add_up_to_its_count(visit, owner, kind):
    recording = adlbench.simulate(days=2) if kind == "one label" else two_label_home()
    benchmark = draft_dataset(recording, owner=owner, name="Home").save().benchmarks.first()
    entry, client = finished(owner, benchmark, "nb"), visit(owner)
    classes, counts = get(client, entry, "confusion").values()
    for (row, true), (column, predicted) in product(list(enumerate(classes))[:5], repeat=2):
        cell = get(client, entry, "episodes", true=true, predicted=predicted, limit=1000)
        lengths = [episode["slices"] for episode in cell["episodes"]]
        assert sum(lengths) == cell["slices"] == counts[row][column]
        assert lengths == sorted(lengths, reverse=True)


def test_an_episodes_timeline_shows_its_truth_and_prediction(visit, owner, entry):
    client = visit(owner)
    mistake = client.get(f"/entries/{entry.pk}/").context["commonest"][0]
    cell = {key: mistake[key] for key in ("true", "predicted")}
    episodes = get(client, entry, "episodes", **cell)["episodes"]
    assert get(client, entry, "episodes", **cell, offset=1, limit=1)["episodes"] == episodes[1:2]
    for episode in episodes[:3]:
        data = get(client, entry, "timeline", **{key: episode[key] for key in ("day", "start", "end")})
        assert data["start"] == parse_time(episode["start"], data["zone"])
        shown = [[data["classes"][at]["name"] for at in lane["label"]] for lane in data["lanes"][:3]]
        assert shown == [[cell["true"]], [cell["predicted"]], ["predicted wrongly"]]
        assert "Bed pressure" in [lane["name"] for lane in data["lanes"]]


def test_rest_gives_the_librarys_scores(visit, owner, home, entry):
    client, result = visit(owner), adlbench.evaluate(home, "hmm", "changepoint")
    events = get(client, entry, "events")
    assert events["activities"] == event_scores(result).to_dicts()
    assert events["total"]["deleted"] == event_scores(result)["deleted"].sum()
    activities = get(client, entry, "activities")["activities"]
    assert [row["f1"] for row in activities if row["true"]] == result.per_activity["f1"].to_list()
    recalls = [day["recall"] for day in get(client, entry, "days")["days"]]
    assert np.mean(recalls) == pytest.approx(result.metrics["per_day"]["recall"])


def test_what_an_entry_lacks_is_refused(visit, owner, benchmark, entry):
    client = visit(owner)
    assert "no class 'x'" in get(client, entry, "episodes", true="x", predicted="idle")["error"]["message"]
    assert "not a scored day" in get(client, entry, "timeline", day="1999-01-01")["error"]["message"]
    assert client.get(f"/entries/{entry.pk}/episodes/?day=x").status_code == 404
    [queued] = launch(owner, benchmark, ["nb"], []).entries
    assert get(client, queued, "events")["error"]["code"] == "conflict"
    assertRedirects(client.get(f"/entries/{queued.pk}/episodes/"), f"/entries/{queued.pk}/")


def test_hidden_labels_leave_only_the_metrics(visit, owner, entry, monkeypatch):
    monkeypatch.setattr("benchmark_site.challenges.gate.sees_truth", lambda visitor, benchmark: False)
    client = visit(owner)
    page = client.get(f"/entries/{entry.pk}/")
    assertContains(page, "labels of this challenge are hidden")
    assertNotContains(page, "Sleep")
    for route in ("confusion", "activities", "days", "events", "episodes", "timeline"):
        assert get(client, entry, route, true="x", predicted="x")["error"]["code"] == "forbidden"
    for route in ("episodes", "timeline"):
        assert client.get(f"/entries/{entry.pk}/{route}/").status_code == 403


def test_a_submission_is_ranked_among_its_kind(visit, owner, benchmark, entry):
    finished(owner, benchmark, "nb")
    about = {"description": "<b>Ours</b>", "paper_url": "https://example.org/paper"}
    Entry.objects.filter(pk=entry.pk).update(method=None, self_reported=True, **about)
    page = visit(owner).get(f"/entries/{entry.pk}/")
    assertContains(page, "Rank 1 of 1 self-reported entry")
    assertContains(page, "&lt;b&gt;Ours")
    assertContains(page, 'href="https://example.org/paper" rel="nofollow noopener"')
    assertContains(page, f'action="/entries/{entry.pk}/withdraw/"')
    assertNotContains(page, "Reproduce it")


def download(client, entry, folder):
    """The entry's configuration, once its dataset's zip is in the folder under the name that it came with."""
    response = client.get(f"/datasets/{entry.benchmark.dataset_id}/parquet.zip")
    (folder / response.filename).write_bytes(response.getvalue())
    return get(client, entry, "configuration")


def board_merging(owner, dataset, home, name):
    others = [each.id for each in home.activities if each.name != "Sleep"]
    choices = {"slice_seconds": 300, "day_cut_hour": 0, "split": "holdout", "ignore": others[:1]}
    return new_benchmarks.make(owner, dataset, Protocol(**choices, merge={name: others[1:3]}))[0]


def test_the_command_gives_the_same_scores_from_the_download(visit, owner, dataset, home, tmp_path):
    benchmark = board_merging(owner, dataset, home, "--it's, $HOME; <b>")
    entry = finished(
        owner, benchmark, "hybrid", {"rules": RULES, "base": "hmm", "join": ["equal", "learned"]}, seed=7
    )
    command = download(visit(owner), entry, tmp_path)["command"]
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}"}
    again = json.loads(subprocess.check_output(["sh", "-c", f"{command} --json"], cwd=tmp_path, env=env))
    assert again["metrics"] == entry.metrics
    assert again["protocol"] == benchmark.protocol
    assert {key: again[key] for key in entry.method} == entry.method
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("name", "rules"), [("a=b", RULES), ("ab", [RULES, "auto"]), ("ab", f"#\ta tab\n{RULES}")]
)
def test_python_says_what_the_command_line_cannot(
    visit, owner, dataset, home, tmp_path, monkeypatch, name, rules
):
    entry = finished(owner, board_merging(owner, dataset, home, name), "rules", {"rules": rules})
    configuration = download(visit(owner), entry, tmp_path)
    assert configuration["command"] is None
    monkeypatch.chdir(tmp_path)
    exec(configuration["python"], names := {})
    assert names["result"].metrics == entry.metrics
    assert names["result"].method == entry.run_method()


def test_a_run_of_an_older_model_says_so(visit, owner, entry):
    older = replace(entry.run_method(), model_version=0)
    Entry.objects.update(method=vars(older))
    assertContains(visit(owner).get(f"/entries/{entry.pk}/"), "has changed since this run")
    Entry.objects.update(method=vars(replace(older, model="gone")))
    assertContains(visit(owner).get(f"/entries/{entry.pk}/"), "cannot compute it again")


def test_the_matrix_of_250_classes_is_small():
    colours = {f"activity {number}": "#000000" for number in range(250)}
    counts = 1000 * np.eye(250, dtype=int) + (np.random.default_rng(0).random((250, 250)) < 0.05)
    assert len(json.dumps(confusion_matrix(counts, list(colours), colours, "recall"))) < 100_000
