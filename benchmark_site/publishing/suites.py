"""Make suites, and rank methods across their boards."""

from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from django.db import transaction
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from adlbench.errors import InputError
from adlbench.metrics import metric_value
from benchmark_site import access
from benchmark_site.accounts.models import User
from benchmark_site.benchmarks import leaderboard
from benchmark_site.benchmarks.models import Benchmark, Entry
from benchmark_site.conflicts import Conflict
from benchmark_site.publishing.models import Suite
from benchmark_site.text import clean_line

if TYPE_CHECKING:
    from adlbench.mean_ranks import MeanRanks

MOST_BOARDS, MOST_SUITES = 50, 200


def suites_for(visitor: access.Visitor) -> QuerySet[Suite]:
    return (
        Suite.objects.filter(Q(public=True) | Q(owner__in=[visitor.pk]))
        .select_related("owner")
        .order_by("-pk")
    )


def get_suite(visitor: access.Visitor, pk: int) -> Suite:
    return get_object_or_404(suites_for(visitor), pk=pk)


def boards_for(visitor: access.Visitor) -> QuerySet[Benchmark]:
    return Benchmark.objects.filter(dataset__in=access.datasets_for(visitor)).select_related("dataset")


@transaction.atomic
def make_suite(owner: User, name: str, benchmarks: list[int], public: bool) -> Suite:
    if not (name := clean_line(name, "The name", 200)):
        raise InputError("Give the suite a name.")
    if not 2 <= len(set(benchmarks)) <= MOST_BOARDS:
        raise InputError(f"Choose from 2 to {MOST_BOARDS} leaderboards.")
    boards = list(boards_for(owner).filter(pk__in=benchmarks))
    if unknown := set(benchmarks) - {board.pk for board in boards}:
        raise InputError(f"There is no benchmark {min(unknown)}, or you may not see it.")
    if owner.suites.count() >= MOST_SUITES:
        raise Conflict(f"You have {MOST_SUITES} suites, which is the limit. Delete one first.")
    suite = Suite.objects.create(owner=owner, name=name, public=public)
    suite.benchmarks.set(boards)
    return suite


def delete_suite(visitor: access.Visitor, pk: int) -> None:
    get_object_or_404(Suite, pk=pk, owner__in=[visitor.pk]).delete()


@dataclass
class Row:
    """One method, with its entry's id and score on each board, or None where it has none."""

    name: str
    online: bool
    self_reported: bool
    entries: list[int | None]
    scores: list[float | None]
    mean_rank: float | None = None  # only if it is scored on every board
    rank: int | None = None

    @property
    def label(self) -> str:
        return full_name(self)


def full_name(method: Entry | Row) -> str:
    return method.name + ", online" * method.online + ", self-reported" * method.self_reported


@dataclass
class Standings:
    boards: list[Benchmark]
    unseen: int  # boards that the visitor may not see, which do not count
    rows: list[Row]
    test: "MeanRanks | None"

    @property
    def ranked(self) -> list[Row]:
        return [row for row in self.rows if row.rank]


def standings(
    visitor: access.Visitor, suite: Suite, metric: str | None, mode: str | None, source: str
) -> Standings:
    """By one metric, or by each board's own. Runs match by method, and submissions by owner and name."""
    boards = list(boards_for(visitor).filter(suites=suite))
    found: dict[Any, dict[int, dict[str, Any]]] = defaultdict(dict)
    for position, board in enumerate(boards):
        ranking = leaderboard.checked_metric(board, metric)
        scored = leaderboard.entries_of(board, mode, source).exclude(metrics=None).order_by("pk")
        entries: Any = scored.values(
            "pk", "name", "owner", "online", "self_reported", "fingerprint", "metrics"
        )
        for entry in entries:
            entry["score"] = metric_value(entry["metrics"], ranking)
            # Of submissions that share a name, the latest counts: taking the best would reward many tries.
            found[entry["fingerprint"] or (entry["owner"], entry["name"], entry["online"])][position] = entry
    rows = [_row(entries, len(boards)) for entries in found.values()]
    complete, test = [row for row in rows if None not in row.scores], None
    if len(complete) > 1 and len(boards) > 1:
        from adlbench.mean_ranks import mean_ranks  # SciPy's statistics take half a second to import

        test = mean_ranks(np.array([row.scores for row in complete]).T)
        places = np.searchsorted(np.sort(test.mean), test.mean) + 1
        for row, mean, place in zip(complete, test.mean.tolist(), places.tolist(), strict=True):
            row.mean_rank, row.rank = mean, place
    rows.sort(key=lambda row: (row.rank is None, row.rank, row.scores.count(None), row.name))
    return Standings(boards, suite.benchmarks.count() - len(boards), rows, test)


def _row(entries: dict[int, dict[str, Any]], boards: int) -> Row:
    first = next(iter(entries.values()))
    ids, scores = (
        [entries.get(position, {}).get(key) for position in range(boards)] for key in ("pk", "score")
    )
    return Row(
        first["name"], first["online"], any(each["self_reported"] for each in entries.values()), ids, scores
    )
