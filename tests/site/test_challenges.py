"""Hiding labels, scoring against them, and a challenge's terms."""

from datetime import timedelta

import polars as pl
import pytest
from django.utils import timezone

from benchmark_site.benchmarks import results
from benchmark_site.benchmarks.models import Entry
from benchmark_site.challenges.terms import close_due
from benchmark_site.datasets.models import Dataset
from tests.challenges import DAYS, FILES, HIDDEN, SECRET, files, planted
from tests.engine.readers.test_ucami import CUP, TEMPLATE, TEST, dated
from tests.jobs import drain
from tests.site.challenge_steps import host, run, send, set_terms, submit


@pytest.fixture
def board(visit, owner):
    return host(visit(owner), files(planted))


def message(response, status):
    assert response.status_code == status, response.content
    return response.json()["error"]["message"]


def in_hours(hours):
    return (timezone.now() + timedelta(hours=hours)).isoformat()


def truth(client, board):
    return pl.read_csv(client.get(f"/api/v1/datasets/{board.dataset_id}/challenge/labels.csv").getvalue())


def answer_with(client, board, labels):
    """A submission of these labels, and of idle wherever they are missing or are not offered."""
    template = pl.read_csv(client.get(f"/api/v1/benchmarks/{board.pk}/template.csv").getvalue())
    rows = template.select("time").join(labels.filter(pl.col("activity") != SECRET), "time", "left")
    return submit(client, board, rows.select("time", pl.col("activity").fill_null("idle")).write_csv()).json()


def test_a_class_that_only_hidden_days_have_is_scored(visit, owner, teammate, board):
    labels = truth(visit(owner), board)
    metrics = answer_with(visit(teammate), board, labels)["metrics"]
    assert 0 < metrics["timeslice_accuracy"] == pytest.approx((labels["activity"] != SECRET).mean())
    classes = labels["activity"].n_unique()
    assert metrics["class_accuracy"] == pytest.approx((classes - 1) / classes)
    assert results.scored_classes(board) == [*board.classes, SECRET]


def test_a_runs_own_predictions_score_the_same_when_submitted(visit, teammate, board):
    client = visit(teammate)
    [entry] = run(client, board, "hmm").json()
    assert entry["metrics"] is None
    drain()
    submitted = submit(
        client, board, client.get(f"/api/v1/entries/{entry['id']}/predictions.csv").getvalue().decode()
    )
    assert submitted.json()["metrics"] == client.get(f"/api/v1/entries/{entry['id']}").json()["metrics"]
    assert not Entry.objects.get(pk=submitted.json()["id"]).self_reported


@pytest.mark.parametrize("wrong", ["soon", "2001-01-01", "last 99 days", "2000-01-01..2099-01-01"])
def test_a_wrong_choice_of_days_is_asked_again_and_shows_nothing(visit, owner, wrong):
    client = visit(owner)
    upload = send(client, FILES, wrong)
    assert [(each["id"], each["guess"]) for each in upload["questions"]] == [("hide", wrong)]
    client.post(f"/uploads/{upload['id']}/", {"action": "restart"})
    drain()
    assert not Dataset.objects.exists()
    client.post(f"/uploads/{upload['id']}/", {"answer0": DAYS[2]})
    drain()
    assert Dataset.objects.get().challenge.days == [DAYS[2]]


def test_the_cup_with_its_ground_truth_is_a_challenge_by_itself(visit, owner):
    marked = dated(TEMPLATE, TEST).replace("ActXX;ActXX", "Act24;Act12").replace("0;;", "0;TRUE;FALSE", 2)
    board = host(visit(owner), CUP | {"ground-truth.csv": marked.replace("0;;", "0;FALSE;TRUE")}, hide="")
    assert board.dataset.challenge.days == [TEST]
    assert (board.protocol["rules"], len(board.classes)) == ("ucami", 3)
    labels = truth(visit(owner), board)
    entry = answer_with(visit(owner), board, labels.with_columns(activity=pl.col("activity").first()))
    assert entry["metrics"]["timeslice_accuracy"] == pytest.approx(2 / 3)


def test_failed_and_cancelled_entries_are_free_and_withdrawn_ones_are_not(visit, owner, teammate, board):
    client = visit(teammate)
    set_terms(visit(owner), board, daily_quota=2)
    assert "3 runs, and you have 2 left" in message(run(client, board, "nb", "hmm", "crf"), 409)
    assert not Entry.objects.exists()
    cancelled, failed = (entry["id"] for entry in run(client, board, "nb", "hmm").json())
    assert "used today's quota" in message(submit(client, board), 409)
    client.post(f"/api/v1/entries/{cancelled}/cancel")
    Entry.objects.get(pk=failed).fail("It broke.")
    client.delete(f"/api/v1/entries/{failed}")
    assert submit(client, board, "time,activity\n").status_code == 422
    assert b"2 of 2 left today" in client.get(f"/benchmarks/{board.pk}/").content
    for _ in range(2):
        assert client.delete(f"/api/v1/entries/{submit(client, board).json()['id']}").status_code == 204
    assert "quota" in message(client.post(f"/api/v1/entries/{cancelled}/retry"), 409)
    assert Entry.objects.get().status == "cancelled"
    assert submit(visit(owner), board).status_code == 201
    board.admissions.update(at=timezone.now() - timedelta(days=1))
    assert client.post(f"/api/v1/entries/{cancelled}/retry").json()["status"] == "queued"
    terms = client.get(f"/api/v1/datasets/{board.dataset_id}/challenge").json()
    assert terms["benchmarks"] == [{"id": board.pk, "quota_left": 1}]


def test_entries_are_taken_only_between_opening_and_closing(visit, owner, teammate, board):
    hosts, client = visit(owner), visit(teammate)
    assert "close after" in message(set_terms(hosts, board, opens_at=in_hours(2), closes_at=in_hours(1)), 422)
    assert "years" in message(set_terms(hosts, board, opens_at="0001-01-01T00:00:00+05:00"), 422)
    assert set_terms(hosts, board, opens_at=in_hours(1)).json()["state"] == "upcoming"
    assert "opens on" in message(submit(client, board), 409)
    set_terms(hosts, board, opens_at=None, closes_at=in_hours(-1))
    assert "closed on" in message(run(client, board, "nb"), 409)
    set_terms(hosts, board, closes_at=None)
    assert submit(client, board).status_code == 201


def test_private_days_count_only_after_the_close_which_is_final(visit, owner, teammate, board, monkeypatch):
    hosts, client = visit(owner), visit(teammate)
    assert "each include" in message(set_terms(hosts, board, private_days=list(HIDDEN)), 422)
    set_terms(hosts, board, private_days=f"{HIDDEN[1]}..2099-01-01", closes_at=in_hours(1))
    labels, private = truth(hosts, board), pl.col("time") >= f"{HIDDEN[1]}T03"
    overfit, sound = (answer_with(client, board, labels.filter(part))["id"] for part in (~private, private))
    assert "cannot change" in message(set_terms(hosts, board, private_days=None), 409)

    def ranking():
        close_due()
        entries = client.get(f"/api/v1/benchmarks/{board.pk}/leaderboard").json()["entries"]
        return [entry["id"] for entry in entries], entries[0]["metrics"]["timeslice_accuracy"]

    def best(part):
        return pytest.approx((labels.filter(part)["activity"] != SECRET).mean())

    assert ranking() == ([overfit, sound], best(~private))
    later = timezone.now() + timedelta(hours=2)
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert "reopened" in message(set_terms(hosts, board, closes_at=None), 409)
    assert ranking() == ([sound, overfit], best(private))


def test_submissions_are_self_reported_once_the_labels_are_revealed(visit, owner, teammate, board):
    set_terms(visit(owner), board, daily_quota=1)
    before = submit(visit(teammate), board).json()
    visit(owner).post(f"/datasets/{board.dataset_id}/challenge/reveal/")
    assert submit(visit(teammate), board).json()["metrics"] == before["metrics"]
    assert [entry.self_reported for entry in board.entries.order_by("pk")] == [False, True]


def test_no_other_board_version_or_preview_reaches_the_hidden_days(visit, owner, board):
    client, dataset = visit(owner), f"/api/v1/datasets/{board.dataset_id}"

    def post(path, **body):
        return client.post(path, body, "application/json")

    assert "no labelled day" in message(post(f"{dataset}/benchmarks", protocol=board.protocol), 422)
    assert board.dataset.benchmarks.last().days == list(DAYS[:-3])
    preview = f"/api/v1/benchmarks/{board.pk}/rules/preview"
    assert "No fold trains" in message(post(preview, rules="auto", day=HIDDEN[0]), 422)
    periods = client.get(f"{dataset}/periods").json()["periods"]
    assert "cannot be corrected" in message(post(f"{dataset}/versions", periods=periods[:1]), 409)
    assert "only with its dataset" in message(client.delete(f"/api/v1/benchmarks/{board.pk}"), 409)


def test_archiving_stops_entries_and_deleting_takes_the_labels_too(
    visit, owner, teammate, board, settings, django_capture_on_commit_callbacks
):
    dataset = f"/api/v1/datasets/{board.dataset_id}"
    run(visit(teammate), board, "nb")
    visit(owner).patch(dataset, {"archived": True}, "application/json")
    assert "archived" in message(submit(visit(teammate), board), 409)
    with django_capture_on_commit_callbacks(execute=True):
        assert visit(owner).delete(f"{dataset}?force=true").status_code == 204
    assert not [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]
