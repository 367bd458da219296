"""Rank a benchmark's entries."""

from django.db.models import Case, F, FloatField, Max, QuerySet, When, Window
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Rank, Round, RowNumber

from adlbench.errors import InputError
from adlbench.metrics import METRICS
from benchmark_site.benchmarks.models import Benchmark, Entry

# Scores are compared in these units, so that the order in which floats were summed breaks no tie.
RESOLUTION = 1e10
MODES = ("online", "offline")


def _value(metric: str) -> Cast:
    return Cast(KT("metrics__" + metric.replace(".", "__")), FloatField())


def _comparable(metric: str) -> Round:
    return Round(_value(metric) * RESOLUTION)


def entries_of(benchmark: Benchmark, mode: str | None = None) -> QuerySet[Entry]:
    """All of them, or those of one of MODES."""
    return benchmark.entries.filter(online=mode == "online") if mode else benchmark.entries.all()


def ranked(benchmark: Benchmark, metric: str | None = None, mode: str | None = None) -> QuerySet[Entry]:
    """Entries with a `rank` by the metric: ties share one, and unscored entries come last with None."""
    metric = metric or benchmark.ranking_metric
    if metric not in METRICS:
        raise InputError(f"There is no metric {metric!r}; choose from {', '.join(METRICS)}.")
    value = _comparable(metric)
    best_first = F("score").desc(nulls_last=True)
    return (
        entries_of(benchmark, mode)
        .select_related("owner")
        .annotate(
            score=value, rank=Case(When(status=Entry.Status.DONE, then=Window(Rank(), order_by=best_first)))
        )
        .order_by(best_first, "pk")
    )


def best_scores(benchmark: Benchmark, mode: str | None = None) -> dict[str, float | None]:
    """The highest score on the board by each metric."""
    return entries_of(benchmark, mode).aggregate(**{metric: Max(_value(metric)) for metric in METRICS})


def leaders(benchmarks: list[Benchmark]) -> dict[int, Entry]:
    """The first entry of each board that has a scored one, by the benchmark's id."""
    score = Case(*(When(benchmark__ranking_metric=metric, then=_comparable(metric)) for metric in METRICS))
    place = Window(RowNumber(), partition_by="benchmark", order_by=[score.desc(), "pk"])
    scored = Entry.objects.filter(benchmark__in=benchmarks, status=Entry.Status.DONE)
    return {entry.benchmark_id: entry for entry in scored.annotate(place=place).filter(place=1)}
