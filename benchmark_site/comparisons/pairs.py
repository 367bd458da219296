"""Two entries of one board, side by side. Every difference is `a` minus `b`."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.shortcuts import get_object_or_404

from adlbench import statistics
from adlbench.metrics import class_scores, metric_value
from benchmark_site.access import Visitor
from benchmark_site.benchmarks import leaderboard, results
from benchmark_site.benchmarks.models import Benchmark, Entry
from benchmark_site.challenges import gate
from benchmark_site.conflicts import Conflict


def compare(visitor: Visitor, benchmark: Benchmark, a: int, b: int, metric: str | None) -> dict[str, Any]:
    if not gate.sees_truth(visitor, benchmark):
        raise PermissionDenied("This challenge's labels are hidden, and a comparison would give them away.")
    metric = leaderboard.checked_metric(benchmark, metric)
    entries = [get_object_or_404(benchmark.entries.select_related("owner"), pk=pk) for pk in (a, b)]
    scores = [_score(entry, metric) for entry in entries]
    (days, first), (_, second) = results.day_counts_of(entries)
    ahead, behind = (statistics.tallies(counts, metric) for counts in (first, second))
    daily = [statistics.value(tallies.T, metric).tolist() for tallies in (ahead, behind)]
    pooled = [counts.sum(axis=0) for counts in (first, second)]
    of_a, of_b = map(class_scores, pooled)
    classes = results.scored_classes(benchmark)
    p = statistics.p_value(ahead, behind, metric)
    return {
        "metric": metric,
        "a": entries[0],
        "b": entries[1],
        "scores": _pair(*scores),
        "interval": statistics.interval(ahead, metric, minus=behind),
        "p_value": p,
        "significant": p <= statistics.ALPHA,
        "days_needed": statistics.days_needed(1),
        "too_few_days": len(days) < statistics.days_needed(1),
        "activities": [
            {"name": name, "slices": int(of_a.true[index])} | _pair(of_a.f1[index], of_b.f1[index])
            for index, name in enumerate(classes)
            if of_a.true[index] or of_b.true[index]
        ],
        "days": [{"day": day} | _pair(*both) for day, *both in zip(days, *daily, strict=True)],
        "confusion": {
            "classes": classes,
            "a": pooled[0].tolist(),
            "b": pooled[1].tolist(),
            "difference": (pooled[0] - pooled[1]).tolist(),
        },
    }


def _score(entry: Entry, metric: str) -> float:
    if entry.metrics is None:
        raise Conflict(f"“{entry}” is {entry.status}, so it has no scores to compare.")
    return metric_value(entry.metrics, metric)


def _pair(a: float, b: float) -> dict[str, float]:
    return {"a": float(a), "b": float(b), "difference": float(a - b)}
