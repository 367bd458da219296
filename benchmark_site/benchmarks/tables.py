"""What the leaderboard's page shows."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import QueryDict

from adlbench.metrics import METRICS
from benchmark_site import access
from benchmark_site.benchmarks import leaderboard
from benchmark_site.benchmarks.models import Benchmark, Entry
from benchmark_site.benchmarks.rows import entry_rows, entry_scores

ROWS = 50


def board(visitor: access.Visitor, benchmark: Benchmark, query: QueryDict) -> dict[str, Any]:
    sort, mode, page = map(query.get, ("sort", "mode", "page"))
    sort = sort if sort in METRICS else benchmark.ranking_metric
    mode = mode if mode in leaderboard.MODES else None
    counts = benchmark.entries.aggregate(
        all=Count("pk"),
        **{f"{each}_entries": Count("pk", filter=Q(online=each == "online")) for each in leaderboard.MODES},
    )
    entries = Paginator(leaderboard.ranked(benchmark, sort, mode), ROWS)
    entries.count = counts[f"{mode}_entries" if mode else "all"]  # without ranking them all first
    shown = entries.get_page(page)
    best = leaderboard.best_scores(benchmark, mode)
    return {
        "benchmark": benchmark,
        "sort": sort,
        "mode": mode,
        "counts": counts,
        "page": shown,
        "metrics": METRICS,
        "active": leaderboard.entries_of(benchmark, mode).filter(status__in=Entry.ACTIVE).count(),
        "rows": [
            row | {"scores": entry_scores(row["entry"], best[row["entry"].self_reported])}
            for row in entry_rows(visitor, benchmark, list(shown))
        ],
    }
