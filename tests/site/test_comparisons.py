import json
import re

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from pytest_django.asserts import assertContains, assertNotContains

from adlbench.metrics import METRICS, metric_value
from benchmark_site.benchmarks import leaderboard
from benchmark_site.benchmarks.models import Entry
from benchmark_site.benchmarks.runs import launch
from benchmark_site.challenges import gate
from tests.boards import fill_board
from tests.jobs import drain

TIED = 'class="tag tied"'
INTERVAL = 'class="interval"'


@pytest.fixture
def client(visit, owner):
    return visit(owner)


@pytest.fixture
def board(benchmark):
    return f"/benchmarks/{benchmark.pk}/"


def listed(page):
    return [(row["entry"].pk, row["entry"].rank) for row in page.context["rows"]]


def test_self_reported_entries_are_ranked_apart_and_never_lead(client, benchmark, board):
    good, poor = (entry.pk for entry in fill_board(benchmark, [1, 0], 12))
    copied, close = (entry.pk for entry in fill_board(benchmark, [9, 3], 12, self_reported=True))
    computed, reported = [(good, 1), (poor, 2)], [(copied, 1), (close, 2)]
    assert listed(client.get(board)) == listed(client.get(f"{board}?source=x")) == computed
    assert listed(client.get(f"{board}?source=self-reported")) == reported
    both = client.get(f"{board}?source=all")
    assert listed(both) == computed + reported
    assertContains(both, ">self-reported</span>", count=2)
    assert leaderboard.leaders([benchmark])[benchmark.pk].pk == good
    for query, expected in (("", computed + reported), ("?source=self-reported", reported)):
        rest = client.get(f"/api/v1{board}leaderboard{query}").json()
        assert [(each["id"], each["rank"]) for each in rest["entries"]] == expected
        assert [each["p_value"] is None for each in rest["entries"]] == [rank == 1 for _, rank in expected]
        assert rest["count"] == len(expected)
    assert client.get(f"/api/v1{board}leaderboard?source=x").status_code == 422


def test_a_board_with_only_submissions_shows_them(client, benchmark, board):
    [entry] = fill_board(benchmark, [1], 3, self_reported=True)
    assert listed(client.get(board)) == [(entry.pk, 1)]
    assert leaderboard.leaders([benchmark]) == {}


@pytest.mark.parametrize("metric", METRICS)
def test_only_entries_close_to_the_leader_are_marked(client, benchmark, board, metric):
    fill_board(benchmark, [2, 2, -1], 20)
    rest = client.get(f"/api/v1{board}leaderboard?sort={metric}").json()
    assert [each["tied_with_leader"] for each in rest["entries"]] == [None, True, False]
    last = rest["entries"][2]
    assert last["corrected_p_value"] == 2 * last["p_value"]
    page = client.get(f"{board}?sort={metric}")
    assertContains(page, TIED, count=1)
    for each in rest["entries"]:
        low, high = each["interval"]["low"], each["interval"]["high"]
        assert low < metric_value(each["metrics"], metric) < high
        assertContains(page, f"{100 * low:.1f}\N{EN DASH}{100 * high:.1f}")
    paged = client.get(f"/api/v1{board}leaderboard?sort={metric}&offset=2").json()
    assert paged["entries"] == [last]


def test_too_few_days_are_said_instead_of_marked(client, benchmark, board):
    fill_board(benchmark, [2, 2, -1], 6)
    page = client.get(board)
    assertContains(page, "fewer than 7 days, and this board has 6")
    assertNotContains(page, TIED)
    rest = client.get(f"/api/v1{board}leaderboard").json()
    assert rest["tests"][0]["too_few_days"]
    assert {each["tied_with_leader"] for each in rest["entries"]} == {None}


def test_the_heat_map_has_the_best_run_of_each_pair(client, benchmark, board):
    entries = fill_board(benchmark, [0] * 16 + [4], 3)
    cells = client.get(f"/api/v1{board}heat-map").json()["cells"]
    best = {"model": "nb", "representation": "raw", "entry_id": entries[16].pk, "runs": 2}
    assert cells[0] == best | {"score": pytest.approx(entries[16].metrics["macro_f1"])}
    assertContains(client.get(board), "--shade:", count=16)


def test_a_comparison_of_real_runs_adds_up(client, owner, benchmark, board):
    a, b = launch(owner, benchmark, ["hmm", "nb"], ["changepoint"]).entries
    drain()
    picking = client.get(f"{board}?compare={a.pk}")
    assertContains(picking, f"compare/?a={a.pk}&amp;b={b.pk}&amp;metric=macro_f1")
    found = client.get(f"/api/v1{board}compare", {"a": a.pk, "b": b.pk}).json()
    difference = found["a"]["metrics"]["macro_f1"] - found["b"]["metrics"]["macro_f1"]
    assert found["scores"]["difference"] == pytest.approx(difference)
    assert np.mean([row["difference"] for row in found["activities"]]) == pytest.approx(difference)
    assert found["interval"]["low"] < difference < found["interval"]["high"]
    matrix = np.array(found["confusion"]["difference"])
    assert matrix.any()
    assert not matrix.sum(axis=1).any()
    daily = client.get(f"/api/v1{board}compare", {"a": a.pk, "b": b.pk, "metric": "per_day.recall"}).json()
    assert np.mean([day["difference"] for day in daily["days"]]) == pytest.approx(
        daily["scores"]["difference"]
    )
    assertContains(client.get(f"{board}compare/", {"a": a.pk, "b": b.pk}), "Too few days to tell")


def test_a_comparison_refuses_what_it_cannot_compare(client, benchmark, board):
    [done] = fill_board(benchmark, [1], 3)
    waiting = benchmark.entries.create(name="Late")
    for query, status in (({"b": waiting.pk}, 409), ({"b": 10**30}, 404), ({"b": "x"}, 422)):
        assert client.get(f"/api/v1{board}compare", {"a": done.pk} | query).status_code == status
    assertContains(client.get(f"{board}compare/?a={done.pk}&b={waiting.pk}", follow=True), "is queued")
    assertContains(client.get(f"{board}compare/?a=x", follow=True), "Pick two entries")
    assertContains(client.get(f"{board}compare/?a=1&b=1&metric=x", follow=True), "There is no metric")
    assertNotContains(client.get(f"{board}?compare={'9' * 5000}"), 'id="picked"')


def test_hidden_labels_leave_only_the_metrics(client, benchmark, board, monkeypatch):
    a, b = fill_board(benchmark, [2, 2], 12)
    monkeypatch.setattr(gate, "sees_truth", lambda visitor, benchmark: False)
    page = client.get(board)
    assertContains(page, "The labels are hidden")
    for text in (TIED, INTERVAL, 'class="pick'):
        assertNotContains(page, text)
    rest = client.get(f"/api/v1{board}leaderboard").json()
    assert (rest["labels_hidden"], rest["tests"]) == (True, [])
    assert {each[key] for each in rest["entries"] for key in ("interval", "p_value")} == {None}
    for address in (f"{board}compare/", f"/api/v1{board}compare"):
        assert client.get(address, {"a": a.pk, "b": b.pk}).status_code == 403


@pytest.mark.parametrize("name", ['"><img src=x>', "=SUM(A1)", r"$\alpha$ %{x} <i>"])
def test_names_stay_text_in_pages_and_charts(client, benchmark, board, name):
    a, b = fill_board(benchmark, [2, 2], 12, name=name)
    benchmark.classes[1] = name
    benchmark.save()
    comparison = client.get(f"{board}compare/", {"a": a.pk, "b": b.pk})
    escaped = name.replace("<", "&lt;").replace(">", "&gt;")
    for page in (client.get(f"{board}?compare={a.pk}"), comparison):
        assertContains(page, escaped.replace('"', "&quot;"))
        assert not re.search("<img src=x|<i>", page.text)
    [trace] = comparison.context["matrix"]["data"]
    assert f"<b>{escaped}</b>" in trace["hovertext"][1][1]
    assert not re.search("<img|<i>|template", json.dumps(comparison.context["matrix"]))


def test_the_stamp_changes_when_entries_come_end_and_go(client, benchmark, board):
    def stamp():
        found = client.get(f"{board}stamp/").json()["stamp"]
        assertContains(client.get(board), f'data-stamp="{found}"')
        return found

    stamps = [stamp()]
    entry = benchmark.entries.create(name="One")
    stamps.append(stamp())
    Entry.objects.update(status="failed")
    stamps.append(stamp())
    entry.delete()
    benchmark.entries.create(name="Two", status="failed")
    assert len({*stamps, stamp()}) == 4


def test_5000_entries_take_as_many_queries_as_50(client, benchmark, board):
    def queries():
        for address in (board, f"/api/v1{board}leaderboard"):
            with CaptureQueriesContext(connection) as captured:
                assert client.get(address).status_code == 200
            yield sum("benchmarks_" in query["sql"] for query in captured)

    fill_board(benchmark, np.linspace(0, 2, 50), 2)
    few = list(queries())
    fill_board(benchmark, np.linspace(0, 2, 4950), 2)
    assert list(queries()) == few
