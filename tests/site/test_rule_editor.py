import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest_django.asserts import assertContains, assertNotContains, assertRedirects

from adlbench.models.rules import shipped
from adlbench.overview.slices import spans_of
from adlbench.protocols import Protocol
from benchmark_site.benchmarks.models import Entry
from benchmark_site.benchmarks.results import day_counts
from benchmark_site.benchmarks.services import draft_benchmark
from tests.jobs import drain

SLEEP = '# <script>alert(1)</script>\nactivity Sleep\n  while "Bed pressure"'
MISTYPED = "\n" + SLEEP.replace("pressure", "presure")


@pytest.fixture
def board(benchmark):
    return f"/benchmarks/{benchmark.pk}/"


def ask(client, benchmark, **body):
    return client.post(f"/api/v1/benchmarks/{benchmark.pk}/rules/preview", body, "application/json")


def test_a_preview_has_the_accuracy_that_the_run_gets_on_that_day(visit, owner, benchmark, board):
    client = visit(owner)
    assertRedirects(client.post(f"{board}rules/", {"rules": SLEEP, "model": "rules"}), board)
    drain()
    for day, counts in zip(*day_counts(Entry.objects.get()), strict=True):
        answer = ask(client, benchmark, rules=SLEEP, day=day).json()
        assert (answer["errors"], answer["slices"]) == ([], counts.sum())
        assert answer["accuracy"] == pytest.approx(counts.trace() / counts.sum())
        truth, rules, wrong = answer["lanes"][:3]
        for lane, slices in ((truth, counts.sum(axis=1)), (rules, counts.sum(axis=0))):
            minutes = np.subtract(lane["end"], lane["start"]) / 60_000
            assert np.bincount(lane["label"], minutes, len(slices)).tolist() == slices.tolist()
        assert (sum(wrong["end"]) - sum(wrong["start"])) / 60_000 == counts.sum() - counts.trace()


def test_only_days_that_some_fold_trains_on_are_shown(visit, owner, dataset, home, benchmark):
    *training, last = benchmark.days
    held_out = draft_benchmark(dataset, home, Protocol(split="holdout", test_days=(last,)))
    held_out.save()
    client = visit(owner)
    assert client.get(f"/benchmarks/{held_out.pk}/rules/").context["days"] == training
    assert ask(client, held_out, rules=SLEEP, day=last).status_code == 422
    answer = ask(client, held_out, rules=SLEEP, day=training[-1], end="2100-01-01 00:00").json()
    assert answer["end"] == answer["extent"][1]


def test_errors_have_their_line_everywhere_and_nothing_is_launched(visit, owner, benchmark, board):
    client = visit(owner)
    answer = ask(client, benchmark, rules=MISTYPED).json()
    assert ([error["line"] for error in answer["errors"]], answer["accuracy"]) == ([4], None)
    editor = client.post(f"{board}rules/", {"rules": MISTYPED, "model": "hybrid"})
    launcher = client.post(board, {"models": ["nb", "rules"], "rules-rules": MISTYPED})
    assertContains(launcher, 'id="id_rules-rules_error"', status_code=422)
    grid = {"models": ["nb", "rules"], "parameters": {"rules": {"rules": MISTYPED}}}
    rest = client.post(f"/api/v1{board}runs", grid, "application/json")
    for response in (editor, launcher, rest):
        assertContains(response, "ine 4: there is no sensor", status_code=422)
        assertNotContains(response, "<script>alert", status_code=422)
    assert not Entry.objects.exists()


@pytest.mark.parametrize("text", ["", "\0", "x" * 60_000, "(" * 5000])
def test_odd_text_is_an_error_of_the_rules(visit, owner, benchmark, text):
    assert ask(visit(owner), benchmark, rules=text).json()["errors"]


def test_a_long_rule_set_comes_back_as_text_and_stays_out_of_the_session(visit, owner, board):
    client, text = visit(owner), SLEEP + "\n# and so on" * 3000
    client.post(board, {"models": ["rules"], "rules-rules": text.replace("\n", "\r\n")})
    entry = Entry.objects.get()
    assert entry.run_method().parameters == {"rules": text}
    assert len(json.dumps(dict(client.session))) < 500
    # The entry's page also has it in the command and in the Python lines that reproduce the run.
    for address, copies in {
        board: 1,
        f"/entries/{entry.pk}/": 3,
        f"{board}rules/?entry={entry.pk}": 1,
    }.items():
        page = client.get(address)
        assertContains(page, "# and so on", count=3000 * copies)
        assertContains(page, "# &lt;script&gt;alert")


def test_a_shipped_set_that_is_left_alone_is_launched_by_its_name(visit, owner, board):
    typed = shipped()["simulated"].replace("\n", "\r\n")
    visit(owner).post(f"{board}rules/", {"rules": typed, "model": "rules"})
    assert Entry.objects.get().name == "rules (rules=simulated)"


def test_the_editor_starts_from_the_home_or_from_rules_that_the_reader_may_see(
    visit, owner, outsider, board, entry
):
    client = visit(owner)
    assert client.get(f"{board}rules/").context["text"] == shipped()["simulated"]
    for wanted in (entry.pk, "x", "9" * 30):
        assert client.get(f"{board}rules/?entry={wanted}").status_code == 404
    assert visit(outsider).get(f"{board}rules/").status_code == 404


@given(st.lists(st.tuples(st.integers(1, 2), st.integers(-1, 2)), min_size=1))
def test_spans_cover_just_the_labelled_slices(slices):
    steps, labels = np.array(slices).T
    starts = np.cumsum(steps) * 10
    spans = zip(*spans_of(starts, 10, labels), strict=True)
    covered = [(time, label) for start, end, label in spans for time in range(start, end, 10)]
    assert covered == [each for each in zip(starts, labels, strict=True) if each[1] >= 0]
