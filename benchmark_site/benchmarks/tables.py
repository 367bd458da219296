"""What the leaderboard's page and an entry's page show."""

from math import isclose
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, Q

from adlbench.metrics import METRICS, class_scores, day_scores, metric_value
from benchmark_site import access
from benchmark_site.benchmarks import charts, configuration, leaderboard, results
from benchmark_site.benchmarks.colours import class_colours
from benchmark_site.benchmarks.models import Benchmark, Entry
from benchmark_site.jobs.status import waiting_reasons

ROWS = 50


def board(
    visitor: access.Visitor, benchmark: Benchmark, sort: str | None, mode: str | None, page: str | None
) -> dict[str, Any]:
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
            row | {"scores": _scores(row["entry"], best)} for row in _rows(visitor, benchmark, list(shown))
        ],
    }


def _rows(visitor: access.Visitor, benchmark: Benchmark, entries: list[Entry]) -> list[dict[str, Any]]:
    controllable = access.controllable(visitor, benchmark.dataset, entries)
    waiting = waiting_reasons(entries)
    return [
        {"entry": entry, "controllable": entry.pk in controllable, "waiting": waiting.get(entry.pk)}
        for entry in entries
    ]


def _scores(entry: Entry, best: dict[str, float | None]) -> list[tuple[str, float, bool]]:
    """Each metric's name and value, and whether no entry beats it."""
    if entry.metrics is None:
        return []
    values = {name: metric_value(entry.metrics, name) for name in METRICS}
    return [(name, value, isclose(value, best.get(name) or 0)) for name, value in values.items()]


def report(visitor: access.Visitor, entry: Entry, view: str | None) -> dict[str, Any]:
    benchmark = entry.benchmark
    [context] = _rows(visitor, benchmark, [entry])
    context |= {"benchmark": benchmark, "parameters": configuration.parameters(entry)}
    context["chosen"] = configuration.chosen(entry)
    if entry.status != Entry.Status.DONE:
        return context
    view = view if view in charts.MATRIX_VIEWS else "recall"
    days, counts = results.day_counts(entry)
    pooled, colours = counts.sum(axis=0), class_colours(benchmark)
    ranks = dict(leaderboard.ranked(benchmark).values_list("pk", "rank"))  # type: ignore[misc]
    activities, daily = class_scores(pooled)._asdict(), day_scores(counts)
    return context | {
        "rank": ranks[entry.pk],
        "ranked": sum(rank is not None for rank in ranks.values()),
        "scores": _scores(entry, {}),
        "view": view,
        "views": charts.MATRIX_VIEWS,
        "matrix": charts.confusion_matrix(pooled, benchmark.classes, colours, view),
        "daily_chart": charts.daily_scores(days, counts),
        "activities": [
            {"name": name, "colour": colours[name]} | _at(index, activities)
            for index, name in enumerate(benchmark.classes)
        ],
        "days": [
            {"day": day, "slices": int(counts[index].sum())} | _at(index, daily)
            for index, day in enumerate(days)
        ],
    }


def _at(index: int, columns: dict[str, Any]) -> dict[str, Any]:
    return {name: values[index].item() for name, values in columns.items()}
