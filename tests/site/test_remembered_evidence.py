"""A board's intervals and tests are remembered, and must be those that a fresh process would compute."""

from datetime import timedelta

from django.utils import timezone

from benchmark_site.comparisons import evidence
from tests.boards import fill_board
from tests.challenges import HIDDEN, files
from tests.site.challenge_steps import host, set_terms, submit


def checked(client, benchmark, query=""):
    address = f"/api/v1/benchmarks/{benchmark.pk}/leaderboard{query}"
    remembered = client.get(address).json()
    evidence.remembered.clear()
    assert client.get(address).json() == remembered
    return remembered["entries"]


def test_they_follow_the_metric_and_the_leader_and_are_computed_once(visit, owner, benchmark, monkeypatch):
    client = visit(owner)
    fill_board(benchmark, [1, 0.9], 12)
    before = checked(client, benchmark)
    [leader] = fill_board(benchmark, [5], 12)
    assert checked(client, benchmark)[-1]["p_value"] != before[-1]["p_value"]
    leader.delete()
    assert checked(client, benchmark) == before
    other = checked(client, benchmark, "?sort=class_accuracy")
    monkeypatch.delattr(evidence.statistics, "tallies")
    again = client.get(f"/api/v1/benchmarks/{benchmark.pk}/leaderboard?sort=class_accuracy")
    assert again.json()["entries"] == other


def test_they_follow_a_challenges_close(visit, owner, teammate):
    hosts = visit(owner)
    board = host(hosts, files())
    set_terms(hosts, board, private_days=HIDDEN[2])
    submit(visit(teammate), board)
    assert checked(hosts, board)[0]["interval"]
    set_terms(hosts, board, closes_at=(timezone.now() - timedelta(hours=1)).isoformat())
    assert checked(hosts, board)[0]["interval"] is None  # one day gives none
