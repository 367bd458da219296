"""What the leaderboard's page shows."""

from typing import Any

from django.core.paginator import Paginator
from django.http import QueryDict

from adlbench.metrics import METRICS
from benchmark_site import access
from benchmark_site.benchmarks import leaderboard
from benchmark_site.benchmarks.models import Benchmark
from benchmark_site.benchmarks.rows import entry_rows, entry_scores
from benchmark_site.comparisons.evidence import assess
from benchmark_site.comparisons.heat_map import heat_map

ROWS = 50


def board(visitor: access.Visitor, benchmark: Benchmark, query: QueryDict) -> dict[str, Any]:
    sort, mode, source, page = map(query.get, ("sort", "mode", "source", "page"))
    sort = sort if sort in METRICS else benchmark.ranking_metric
    mode = mode if mode in leaderboard.MODES else None
    census = leaderboard.census(benchmark)
    count = census.count
    if source not in leaderboard.SOURCES:
        only_submissions = count(source="self-reported") and not count("done", source="computed")
        source = "all" if only_submissions else "computed"
    entries = Paginator(leaderboard.ranked(benchmark, sort, mode, source), ROWS)
    entries.count = count(mode=mode, source=source)  # without ranking them all first
    shown = entries.get_page(page)
    best = leaderboard.best_scores(benchmark, mode)
    evidence = assess(benchmark, shown, sort, visitor=visitor, mode=mode)
    picked = query.get("compare", "")
    return {
        "benchmark": benchmark,
        "sort": sort,
        "mode": mode,
        "source": source,
        "counts": {"all": count()},
        "modes": [(each, count(mode=each, source=source)) for each in (None, *leaderboard.MODES)],
        "sources": [(each, count(mode=mode, source=each)) for each in leaderboard.SOURCES],
        "has_self_reported": count(source="self-reported") > 0,
        "stamp": census.stamp,
        "page": shown,
        "metrics": METRICS,
        "active": count("under_way", mode, source),
        "evidence": evidence,
        "comparable": evidence and count("done") > 1,
        "picked": evidence and picked.isdecimal() and benchmark.entries.filter(pk=int(picked[:18])).first(),
        "heat_map": None if source == "self-reported" else heat_map(benchmark, sort, mode),
        "rows": [
            row
            | {"scores": entry_scores(entry, best.get(entry.self_reported, {}))}
            | (evidence.about(entry) if evidence else {})
            for entry, row in zip(shown, entry_rows(visitor, benchmark, list(shown)), strict=True)
        ],
    }
