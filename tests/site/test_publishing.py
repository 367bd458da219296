import csv
import io
from xml.etree import ElementTree

import pytest

import adlbench
from benchmark_site.benchmarks.models import Entry
from benchmark_site.benchmarks.runs import launch
from benchmark_site.datasets.models import Dataset
from benchmark_site.datasets.services import draft_dataset
from benchmark_site.publishing.sheets import latex
from tests.jobs import drain

AWKWARD = r"=1+1 <script>x</script> $\frac{a$ \input{/etc/passwd} 100%"


def export(client, path, **query):
    response = client.get(f"/api/v1/{path}", query)
    assert response.content == client.get(f"/{path}", query).content
    assert response["Content-Disposition"].startswith("attachment")
    return response


def texts(svg):
    return [node.text for node in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_a_board_exports_its_scores_with_names_as_text(visit, owner, benchmark, entry):
    launch(owner, benchmark, ["nb"], ["last"])
    drain()
    launch(owner, benchmark, ["nb"], ["raw"])  # still queued
    Entry.objects.filter(pk=entry.pk).update(name=AWKWARD)
    Dataset.objects.update(name="$x_$ & co")
    client, path = visit(owner), f"benchmarks/{benchmark.pk}/export"

    first, second = export(client, path, format="json").json()["rows"]
    assert (first["rank"], first["name"], first["macro_f1"]) == (1, AWKWARD, entry.metrics["macro_f1"])
    assert first["interval_low"] < first["macro_f1"] < first["interval_high"]
    rows = list(csv.DictReader(io.StringIO(export(client, path, format="csv").content.decode("utf-8-sig"))))
    assert [row["name"] for row in rows] == ["'" + AWKWARD, "nb on last"]
    assert float(rows[1]["per_day.recall"]) == second["per_day.recall"]
    table = export(client, path, format="tex").content.decode()
    assert rf"1 & {latex(AWKWARD)} & \textbf{{{100 * first['macro_f1']:.1f}}} & " in table
    assert r"\caption{\$x\_\$ \& co (simulated), standard." in table
    assert AWKWARD in texts(export(client, path, format="svg").content)
    assert export(client, path, format="png").content.startswith(b"\x89PNG")
    assert [row["rank"] for row in export(client, path, format="json", mode="online").json()["rows"]] == [1]
    assert "Sleep" in texts(export(client, f"entries/{entry.pk}/matrix-image").content)


def test_latex_has_no_character_left_with_a_meaning():
    assert latex("[a]_b\n\\c{^~#}") == r"{[}a]\_b \textbackslash{}c\{\textasciicircum{}\textasciitilde{}\#\}"


def test_an_export_that_cannot_be_made_says_why(visit, owner, benchmark):
    assert b"no scores" in visit(owner).get(f"/benchmarks/{benchmark.pk}/export").content
    assert visit(owner).get(f"/api/v1/benchmarks/{benchmark.pk}/export", {"format": "doc"}).status_code == 422


def test_only_the_embedded_board_may_be_framed_and_it_shows_computed_scores(visit, owner, public, entry):
    copied = entry.metrics | {"macro_f1": 1.0}
    Entry.objects.create(
        benchmark=entry.benchmark, name="Copy", status="done", metrics=copied, self_reported=True
    )
    client, score = visit(owner), f"{100 * entry.metrics['macro_f1']:.1f}"
    page = client.get(f"/benchmarks/{entry.benchmark_id}/embed/")
    assert "frame-ancestors *" in page["Content-Security-Policy"]
    assert ("X-Frame-Options" in page, bool(page.cookies)) == (False, False)
    assert (score in page.text, "Copy" in page.text) == (True, False)
    assert (
        "frame-ancestors 'none'"
        in client.get(f"/benchmarks/{entry.benchmark_id}/")["Content-Security-Policy"]
    )
    badge = client.get(f"/benchmarks/{entry.benchmark_id}/badge.svg").content
    assert texts(badge) == ["Macro F1, simulated", f"{score}%"]


@pytest.fixture
def boards(owner):
    """Three homes on which hmm and nb have run, the last of them private."""
    found = []
    for seed, visibility in enumerate(["public", "public", "private"]):
        home = adlbench.simulate(days=3, seed=seed)
        dataset = draft_dataset(home, owner=owner, name=f"Home {seed}", visibility=visibility).save()
        found.append(dataset.benchmarks.get())
        launch(owner, found[-1], ["hmm", "nb"], ["raw", "last"])
    launch(owner, found[0], ["hmm"], ["changepoint"])
    drain()
    return found


def make_suite(client, boards, **fields):
    body = {"name": AWKWARD, "benchmarks": [board.pk for board in boards]} | fields
    return client.post("/api/v1/suites", body, "application/json")


def test_a_suite_ranks_the_methods_that_are_scored_everywhere(visit, owner, boards):
    client = visit(owner)
    pk = make_suite(client, boards).json()["id"]
    *ranked, partial = client.get(f"/api/v1/suites/{pk}").json()["methods"]
    assert (partial["name"], partial["rank"], partial["scores"][1:]) == (
        "hmm on changepoint",
        None,
        [None, None],
    )
    for method in ranked:
        scores = [board.entries.get(name=method["name"]).metrics["macro_f1"] for board in boards]
        places = [1 + sum(other["scores"][home] > scores[home] for other in ranked) for home in range(3)]
        assert (method["scores"], method["mean_rank"]) == (scores, pytest.approx(sum(places) / 3))
    assert [method["mean_rank"] for method in ranked] == sorted(method["mean_rank"] for method in ranked)
    assert "Critical difference 2.71" in texts(export(client, f"suites/{pk}/export", format="svg").content)
    assert (
        r"\textbf{" + f"{ranked[0]['mean_rank']:.2f}"
        in export(client, f"suites/{pk}/export", format="tex").text
    )
    assert len(export(client, f"suites/{pk}/export", format="csv").content.splitlines()) == 5
    page = client.get(f"/suites/{pk}/").text
    assert ("not run" in page, "<script>x" in page) == (True, False)


def test_a_suite_opens_no_board_and_is_private_by_default(visit, owner, outsider, boards):
    private, public = (make_suite(visit(owner), boards, public=flag).json()["id"] for flag in (False, True))
    client = visit(outsider)
    assert client.get(f"/suites/{private}/").status_code == 404
    assert [suite["id"] for suite in client.get("/api/v1/suites").json()["items"]] == [public]
    assert client.get(f"/api/v1/suites/{public}").json()["benchmarks"] == [board.pk for board in boards[:2]]
    for path in ("", "export?format=csv"):
        shown = client.get(f"/suites/{public}/{path}").text
        assert ("Home 1" in shown, "Home 2" in shown) == (True, False)
    assert "no benchmark" in make_suite(client, boards).json()["error"]["message"]


def test_the_form_makes_a_suite_and_keeps_its_input_on_an_error(visit, owner, boards):
    client = visit(owner)
    refused = client.post("/suites/new/", {"name": "Mine", "benchmarks": [boards[0].pk]})
    assert (refused.status_code, 'value="Mine"' in refused.text, " checked" in refused.text) == (
        422,
        True,
        True,
    )
    page = client.post("/suites/new/", {"name": "Mine", "benchmarks": [b.pk for b in boards]}, follow=True)
    assert "Critical-difference diagram" in page.text
    assert "none yet" in client.post(page.redirect_chain[0][0] + "delete/", follow=True).text
