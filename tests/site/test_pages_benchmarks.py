import re
from enum import Enum
from typing import Literal

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from pydantic import Field
from pytest_django.asserts import assertContains, assertNotContains, assertRedirects

from adlbench.metrics import score
from adlbench.models.tuning import candidates, describe
from adlbench.parameters import Parameters
from adlbench.registry import MODELS
from benchmark_site.benchmarks.charts import confusion_matrix
from benchmark_site.benchmarks.models import Entry
from benchmark_site.benchmarks.parameter_forms import ParametersForm
from benchmark_site.benchmarks.runs import launch
from tests.jobs import drain

POLL = 'id="poll"'
HTMX = {"HX-Request": "true"}


@pytest.fixture
def board(benchmark):
    return f"/benchmarks/{benchmark.pk}/"


def add_scored(benchmark, name, **metrics):
    metrics = score(np.array([[[3, 1], [1, 3]]])) | metrics
    return benchmark.entries.create(name=name, status="done", metrics=metrics)


def standings(page):
    return re.findall(r'rank">(\d*)</td>.*?class="entry"[^>]*>(.*?)</a>', page.text, re.DOTALL)


def test_one_click_launches_the_grid_and_the_board_polls_until_it_is_done(visit, owner, board):
    client = visit(owner)
    assertNotContains(client.get(board), POLL)
    page = client.post(board, {"models": ["nb", "hmm"], "representations": ["raw", "last"]}, follow=True)
    for text in ("Launched 4 runs.", "4 runs under way", "0 of ", POLL):
        assertContains(page, text)
    drain()
    part = client.get(board, headers=HTMX)
    assertContains(part, 'data-status="done"', count=4)
    assertNotContains(part, POLL)
    assertNotContains(part, "<html")


def test_a_launch_says_what_it_reused_and_left_out(visit, owner, board, monkeypatch):
    monkeypatch.setattr(MODELS["hmm"], "modes", frozenset({"offline"}))
    client = visit(owner)
    client.post(board, {"models": ["nb"]}, follow=True)
    page = client.post(board, {"models": ["nb", "hmm"], "online": "on"}, follow=True)
    assertContains(page, "Reused 1 identical run")
    assertContains(page, "Left out: hmm has no online mode")


def test_parameters_reach_the_run_and_stay_in_the_form(visit, owner, board):
    page = visit(owner).post(board, {"models": ["hmm"], "hmm-smoothing": "0.5", "seed": "7"}, follow=True)
    method = Entry.objects.get().run_method()
    assert (method.parameters, method.seed) == ({"smoothing": 0.5}, 7)
    assertContains(page, 'name="hmm-smoothing" value="0.5"')


@pytest.mark.parametrize("value", ["-1", "1e9", "much", "nan"])
def test_a_bad_parameter_launches_nothing_and_is_kept_beside_its_error(visit, owner, board, value):
    page = visit(owner).post(board, {"models": ["nb", "hmm"], "hmm-smoothing": value})
    for text in (f'name="hmm-smoothing" value="{value}"', 'id="id_hmm-smoothing_error"', "<details open>"):
        assertContains(page, text, status_code=422)
    assert not Entry.objects.exists()


def test_an_unticked_models_parameters_do_not_matter(visit, owner, board):
    visit(owner).post(board, {"models": ["nb"], "hmm-smoothing": "much"})
    assert Entry.objects.count() == 1


def test_launching_no_model_says_so(visit, owner, board):
    assertContains(visit(owner).post(board, {}), "Tick at least one model.", status_code=422)


def test_the_launcher_describes_each_model_and_parameter(visit, owner, board):
    page = visit(owner).get(board)
    assertContains(page, "Hidden Markov model")
    assertContains(page, "At least 1e-09, at most 1000. Default 0.01.")


class Shape(Enum):
    GAMMA = "gamma"
    POISSON = "poisson"


class EveryKind(Parameters):
    rate: float = Field(0.5, gt=0, le=1, title="Rate")
    balanced: bool = Field(True, title="Balanced")
    order: Literal[1, 2] = Field(1, title="Order")
    shape: Shape = Field(Shape.GAMMA, title="Shape")
    depth: int | None = Field(5, ge=1, le=9, title="Depth")
    kernel: Literal["linear", "rbf"] | None = Field(None, title="Kernel")
    note: str = Field("plain", title="Note")


class Everything(MODELS["nb"]):
    parameter_class = EveryKind


def test_every_kind_of_parameter_makes_a_field_that_gives_its_value_back():
    def parsed(data):
        form = ParametersForm(Everything, data)
        assert form.is_valid(), form.errors
        [choice] = candidates(Everything, form.cleaned_data, "test")
        return choice

    untouched = {field.name: field.value() for field in ParametersForm(Everything)}
    assert parsed(untouched) == parsed({}) == EveryKind()
    changed = dict(zip(untouched, ["1e-3", ["no"], ["2"], ["poisson"], "", ["rbf"], "other"], strict=True))
    assert parsed(changed) == EveryKind(
        rate=0.001, balanced=False, order=2, shape=Shape.POISSON, depth=None, kernel="rbf", note="other"
    )


def test_every_kind_of_parameter_takes_a_list_and_shows_it_again():
    typed = {"rate": "0.1, 1", "balanced": ["yes", "no"], "depth": "none, 3", "kernel": ["none", "rbf"]}
    form = ParametersForm(Everything, typed | {"note": "one, two"})
    assert form.is_valid(), form.errors
    values = describe(candidates(Everything, form.cleaned_data, "test"))
    lists = {"rate": [0.1, 1], "balanced": [True, False], "depth": [None, 3], "kernel": [None, "rbf"]}
    assert values == lists | {"order": 1, "shape": "gamma", "note": "one, two"}
    again = ParametersForm(Everything, values=values)
    assert {name: again[name].value() for name in typed} == typed


@pytest.mark.parametrize(
    ("typed", "error"),
    [
        ("0.1, much", "“much” should be a valid number"),
        ("0.1, 7", "“7” should be less than or equal to 1"),
        (", ".join(["0.5"] * 65), "65 combinations; the limit is 64"),
    ],
)
def test_a_fault_in_a_list_stands_beside_its_field(typed, error):
    errors = ParametersForm(Everything, {"rate": typed, "depth": "2"}).errors
    assert list(errors) == ["rate"]
    assert error in errors["rate"][0]


def test_a_tuned_entry_shows_its_list_and_what_each_fold_chose(visit, owner, benchmark, board):
    client = visit(owner)
    page = client.post(board, {"models": ["hmm"], "hmm-smoothing": "1000,0.01"}, follow=True)
    assertContains(page, 'name="hmm-smoothing" value="1000, 0.01"')
    entry, folds = Entry.objects.get(), benchmark.folds
    assert client.get(f"/api/v1/entries/{entry.pk}").json()["chosen"] == [None] * folds
    drain()
    assert client.get(f"/api/v1/entries/{entry.pk}").json()["chosen"] == [{"smoothing": 0.01}] * folds
    page = client.get(f"/entries/{entry.pk}/")
    for text in ("1000, 0.01", ">tuned<", f"in {folds} folds"):
        assertContains(page, text)
    assert [row["days"] for row in page.context["chosen"]["rows"]] == benchmark.days


@pytest.mark.parametrize(
    ("models", "representations", "runs"),
    [(["rules", "hmm"], ["raw", "last"], 3), (["rules"], ["raw", "last"], 1), (["nb", "hmm"], [], 2)],
)
def test_the_buttons_count_is_what_a_launch_starts(visit, owner, board, models, representations, runs):
    client, grid = visit(owner), {"models": models, "representations": representations}
    assert client.post(f"{board}plan/", grid).json()["runs"] == runs
    assert not Entry.objects.exists()
    client.post(board, grid)
    assert Entry.objects.count() == runs


def test_ranks_and_bests_are_within_the_chosen_mode(visit, owner, benchmark, board):
    client = visit(owner)
    add_scored(benchmark, "hindsight", macro_f1=0.9)
    assertContains(client.get(f"{board}?mode=online"), "No online entries yet.")
    for name, value in (("live", 0.6), ("slow", 0.4)):
        add_scored(benchmark, name, macro_f1=value)
    benchmark.entries.exclude(name="hindsight").update(online=True)
    page = client.get(f"{board}?mode=online")
    assert standings(page) == [("1", "live"), ("2", "slow")]
    assertContains(page, 'best">60.0<')
    assertContains(page, 'href="?mode=online&amp;sort=class_accuracy"')
    assert standings(client.get(f"{board}?mode=offline")) == [("1", "hindsight")]
    assert len(standings(client.get(f"{board}?mode=other"))) == 3
    rest = client.get(f"/api/v1{board}leaderboard?mode=online").json()
    assert (rest["count"], [each["rank"] for each in rest["entries"]]) == (2, [1, 2])
    assert client.get(f"/api/v1{board}leaderboard?mode=other").status_code == 422


def test_the_board_sorts_by_any_metric_with_shared_ranks_and_the_unscored_last(
    visit, owner, benchmark, board
):
    benchmark.entries.create(name="broken", status="failed", error="It ran out of memory.")
    add_scored(benchmark, "low", macro_f1=0.2, class_accuracy=0.9)
    add_scored(benchmark, "one", macro_f1=0.8, class_accuracy=0.1)
    add_scored(benchmark, "two", macro_f1=0.8, class_accuracy=0.2)
    client = visit(owner)
    by_default = [("1", "one"), ("1", "two"), ("3", "low"), ("", "broken")]
    assert standings(client.get(board)) == standings(client.get(f"{board}?sort=x&page=x")) == by_default
    page = client.get(f"{board}?sort=class_accuracy")
    assert standings(page) == [("1", "low"), ("2", "two"), ("3", "one"), ("", "broken")]
    assertContains(page, 'best">90.0<', count=1)
    assertContains(page, "It ran out of memory.")


def test_a_long_board_is_paged_and_takes_as_many_queries_as_a_short_one(visit, owner, benchmark, board):
    client = visit(owner)

    def queries(address):
        with CaptureQueriesContext(connection) as captured:
            client.get(address)
        return len(captured)

    launch(owner, benchmark, ["nb"], ["raw"])
    add_scored(benchmark, "first", macro_f1=0)
    short = queries(board)
    launch(owner, benchmark, ["nb", "hmm"], ["raw", "last", "changepoint"])
    for number in range(60):
        add_scored(benchmark, f"entry {number}", macro_f1=1 - number / 100)
    assert queries(f"{board}?page=2") == short <= 12
    assert standings(client.get(f"{board}?page=2"))[0] == ("51", "entry 50")
    assertContains(client.get(f"{board}?sort=class_accuracy"), 'href="?sort=class_accuracy&amp;page=2"')


def test_cancel_and_retry_lead_back_to_the_same_view(visit, owner, benchmark, board):
    [entry] = launch(owner, benchmark, ["nb"], []).entries
    client, view = visit(owner), f"{board}?sort=class_accuracy"
    assertRedirects(client.post(f"/entries/{entry.pk}/cancel/", {"next": view}), view)
    assertContains(client.get(view), f'action="/entries/{entry.pk}/retry/"')
    retried = client.post(f"/entries/{entry.pk}/retry/", {"next": "//elsewhere.invalid/"})
    assertRedirects(retried, f"/entries/{entry.pk}/")
    assertContains(client.get(retried.url), POLL)


def test_readers_of_a_public_board_control_only_their_own_runs(
    visit, owner, teammate, public, benchmark, board
):
    launch(owner, benchmark, ["nb"], [])
    launch(teammate, benchmark, ["hmm"], [])
    for person, count in ((owner, 2), (teammate, 1), (None, 0)):
        assertContains(visit(person).get(board), ">Cancel</button>", count=count)
    assertRedirects(visit(None).post(board, {"models": ["crf"]}), f"/accounts/login/?next={board}")
    assert Entry.objects.count() == 2


def test_an_entrys_tables_add_up_to_its_scores(visit, owner, entry, django_assert_max_num_queries):
    client = visit(owner)
    with django_assert_max_num_queries(8):
        page = client.get(f"/entries/{entry.pk}/?matrix=precision")
    activities, days = page.context["activities"], page.context["days"]
    assert np.mean([row["f1"] for row in activities if row["true"]]) == pytest.approx(
        entry.metrics["macro_f1"]
    )
    assert np.mean([row["recall"] for row in days]) == pytest.approx(entry.metrics["per_day"]["recall"])
    rows = page.context["matrix"]["confusion"]["rows"]
    assert [sum(row.values()) for row in rows] == [row["true"] for row in activities]
    assertContains(page, "smoothing")
    assertNotContains(page, POLL)


def test_the_matrix_has_true_activities_in_rows():
    colours = {"sleep": "#000000", "eat": "#ffffff"}
    figure = confusion_matrix(np.array([[12_000, 10], [0, 30]]), list(colours), colours, "recall")
    assert figure["confusion"]["rows"] == [{0: 12_000, 1: 10}, {1: 30}]
