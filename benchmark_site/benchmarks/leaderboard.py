"""Rank a benchmark's entries."""

from django.db.models import Case, F, FloatField, QuerySet, When, Window
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Rank, Round

from adlbench.errors import InputError
from adlbench.metrics import METRICS
from benchmark_site.benchmarks.models import Benchmark, Entry

# Scores are compared in these units, so that the order in which floats were summed breaks no tie.
RESOLUTION = 1e10


def ranked(benchmark: Benchmark, metric: str | None = None) -> QuerySet[Entry]:
    """Entries with a `rank` by the metric: ties share one, and unscored entries come last with None."""
    metric = metric or benchmark.ranking_metric
    if metric not in METRICS:
        raise InputError(f"There is no metric {metric!r}; choose from {', '.join(METRICS)}.")
    value = Round(Cast(KT("metrics__" + metric.replace(".", "__")), FloatField()) * RESOLUTION)
    best_first = F("score").desc(nulls_last=True)
    return (
        benchmark.entries.select_related("owner")
        .annotate(
            score=value, rank=Case(When(status=Entry.Status.DONE, then=Window(Rank(), order_by=best_first)))
        )
        .order_by(best_first, "pk")
    )
