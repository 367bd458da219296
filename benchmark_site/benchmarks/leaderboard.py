"""Rank a benchmark's entries. Self-reported ones are ranked apart from the rest, and after them."""

from hashlib import sha256
from typing import Any, NamedTuple

from django.db.models import Case, Count, F, FloatField, Max, Q, QuerySet, When, Window
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Rank, Round, RowNumber

from adlbench.errors import InputError
from adlbench.metrics import METRICS
from benchmark_site.benchmarks.models import Benchmark, Entry

# Scores are compared in these units, so that the order in which floats were summed breaks no tie.
RESOLUTION = 1e10
MODES = ("online", "offline")
SOURCES = ("computed", "self-reported", "all")


def _value(metric: str) -> Cast:
    return Cast(KT("metrics__" + metric.replace(".", "__")), FloatField())


def _comparable(metric: str) -> Round:
    return Round(_value(metric) * RESOLUTION)


def checked_metric(benchmark: Benchmark, metric: str | None) -> str:
    """The metric, or else the benchmark's own."""
    if metric and metric not in METRICS:
        raise InputError(f"There is no metric {metric!r}; choose from {', '.join(METRICS)}.")
    return metric or benchmark.ranking_metric


def entries_of(benchmark: Benchmark, mode: str | None = None, source: str = "all") -> QuerySet[Entry]:
    """Those of one of SOURCES and, if it is given, one of MODES."""
    if source not in SOURCES:
        raise InputError(f"There is no source {source!r}; choose from {', '.join(SOURCES)}.")
    entries = benchmark.entries.filter(online=mode == "online") if mode else benchmark.entries.all()
    return entries if source == "all" else entries.filter(self_reported=source == "self-reported")


def ranked(
    benchmark: Benchmark, metric: str | None = None, mode: str | None = None, source: str = "all"
) -> QuerySet[Entry]:
    """Entries with a `rank` within their kind: ties share one, and unscored entries come last with None."""
    best_first = F("score").desc(nulls_last=True)
    rank = Window(Rank(), partition_by="self_reported", order_by=best_first)
    return (
        entries_of(benchmark, mode, source)
        .select_related("owner")
        .annotate(
            score=_comparable(checked_metric(benchmark, metric)),
            rank=Case(When(status=Entry.Status.DONE, then=rank)),
        )
        .order_by("self_reported", best_first, "pk")
    )


def best_scores(benchmark: Benchmark, mode: str | None = None) -> dict[bool, dict[str, float | None]]:
    """The highest score by each metric, for each value of `self_reported`."""
    kinds = entries_of(benchmark, mode).values("self_reported")
    highest = kinds.annotate(**{metric: Max(_value(metric)) for metric in METRICS})
    return {row.pop("self_reported"): row for row in highest}


def _firsts(entries: QuerySet[Entry], metric: str, groups: list[Any], *fields: str) -> list[Any]:
    """Each group's best scored entry as its `pk`, `name`, `value`, the fields and the group's `size`."""
    places = entries.filter(status=Entry.Status.DONE).annotate(
        value=_value(metric),
        place=Window(RowNumber(), partition_by=groups, order_by=[_comparable(metric).desc(), "pk"]),
        size=Window(Count("pk"), partition_by=groups),
    )
    return list(places.filter(place=1).values_list("pk", "name", "value", "size", *fields, named=True))


def leader_of_each_kind(benchmark: Benchmark, metric: str, mode: str | None = None) -> list[Any]:
    return _firsts(entries_of(benchmark, mode), metric, ["self_reported"], "self_reported", "created_at")


def best_of_each_pair(benchmark: Benchmark, metric: str, mode: str | None = None) -> list[Any]:
    """The best run of each `model` on each `representation`."""
    runs = entries_of(benchmark, mode).filter(method__isnull=False)
    pair = {part: KT(f"method__{part}") for part in ("model", "representation")}
    return _firsts(runs.annotate(**pair), metric, list(pair), *pair)


class Census(NamedTuple):
    """How many entries a board has, for each `self_reported` and `online`."""

    groups: list[Any]

    def count(self, what: str = "entries", mode: str | None = None, source: str = "all") -> int:
        """`what` is `entries`, `under_way` or `done`."""
        return sum(
            group[what]
            for group in self.groups
            if (not mode or group["online"] == (mode == "online"))
            and (source == "all" or group["self_reported"] == (source == "self-reported"))
        )

    @property
    def stamp(self) -> str:
        """Changes when an entry comes, goes, ends or starts again."""
        return sha256(repr(self.groups).encode()).hexdigest()[:16]


def census(benchmark: Benchmark) -> Census:
    kinds = benchmark.entries.values("self_reported", "online").order_by("self_reported", "online")
    counted = kinds.annotate(
        entries=Count("pk"),
        under_way=Count("pk", filter=Q(status__in=Entry.ACTIVE)),
        done=Count("pk", filter=Q(status=Entry.Status.DONE)),
        newest=Max("pk"),
    )
    return Census(list(counted))


def leaders(benchmarks: list[Benchmark]) -> dict[int, Entry]:
    """The first entry of each board, by the benchmark's id. Self-reported entries do not lead."""
    score = Case(*(When(benchmark__ranking_metric=metric, then=_comparable(metric)) for metric in METRICS))
    place = Window(RowNumber(), partition_by="benchmark", order_by=[score.desc(), "pk"])
    scored = Entry.objects.filter(benchmark__in=benchmarks, status=Entry.Status.DONE, self_reported=False)
    return {entry.benchmark_id: entry for entry in scored.annotate(place=place).filter(place=1)}
