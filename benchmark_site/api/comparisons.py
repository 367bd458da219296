"""Routes for a leaderboard, and for whether its entries really differ."""

from typing import Any, Literal

from ninja import Field, Query, Router, Schema

from benchmark_site import access
from benchmark_site.api.auth import Open, anyone
from benchmark_site.api.schemas import EntryOut
from benchmark_site.benchmarks import leaderboard
from benchmark_site.comparisons import heat_map, pairs
from benchmark_site.comparisons.evidence import assess

router = Router(tags=["comparisons"])


class RankingQuery(Schema):
    sort: str | None = Field(None, description="The metric to rank by; the benchmark's own by default.")
    mode: Literal["online", "offline"] | None = Field(None, description="Rank these entries alone.")


class StandingsQuery(RankingQuery):
    source: Literal["computed", "self-reported", "all"] = "all"
    limit: int = Field(50, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=10**9)


class IntervalOut(Schema):
    low: float
    high: float


class StandingOut(EntryOut):
    rank: int | None = Field(description="Among the entries with the same `self_reported`.")
    interval: IntervalOut | None = Field(
        None, validation_alias="standing.interval", description="95%, of the ranked score."
    )
    p_value: float | None = Field(
        None, validation_alias="standing.p_value", description="Against its leader."
    )
    corrected_p_value: float | None = Field(None, validation_alias="standing.corrected_p_value")
    tied_with_leader: bool | None = Field(
        None,
        validation_alias="standing.tied_with_leader",
        description="Null for a leader, or without a test.",
    )


class FamilyOut(Schema):
    self_reported: bool
    leader_id: int
    comparisons: int
    days: int
    days_needed: int
    too_few_days: bool


class StandingsOut(Schema):
    metric: str
    count: int
    labels_hidden: bool = Field(description="Then there are no intervals and no tests.")
    tests: list[FamilyOut] = Field(description="One for each kind of scored entry that is listed.")
    entries: list[StandingOut]


class CellOut(Schema):
    model: str
    representation: str | None
    score: float
    entry_id: int
    runs: int


class HeatMapOut(Schema):
    metric: str
    cells: list[CellOut]


class PairOut(Schema):
    a: float
    b: float
    difference: float


class ActivityPairOut(PairOut):
    name: str
    slices: int


class DayPairOut(PairOut):
    day: str


class ConfusionPairOut(Schema):
    classes: list[str]
    a: list[list[int]]
    b: list[list[int]]
    difference: list[list[int]]


class ComparisonOut(Schema):
    metric: str
    a: EntryOut
    b: EntryOut
    scores: PairOut
    interval: IntervalOut | None = Field(description="95%, of the difference.")
    p_value: float = Field(description="For this pair alone, uncorrected.")
    significant: bool
    days_needed: int
    too_few_days: bool
    activities: list[ActivityPairOut] = Field(description="Each one's F1.")
    days: list[DayPairOut] = Field(description="The metric on each day alone.")
    confusion: ConfusionPairOut = Field(description="Slices; rows are true classes.")


@router.get("benchmarks/{int:id}/leaderboard", response=StandingsOut, auth=anyone)
def get_leaderboard(request: Open, id: int, query: Query[StandingsQuery]) -> dict[str, Any]:
    """Computed entries, then self-reported ones, each kind ranked and tested by itself."""
    benchmark = access.get_benchmark(request.auth, id)
    metric = leaderboard.checked_metric(benchmark, query.sort)
    ranked = leaderboard.ranked(benchmark, metric, query.mode, query.source)
    entries = list(ranked[query.offset : query.offset + query.limit])
    evidence = assess(benchmark, entries, metric, visitor=request.auth, mode=query.mode)
    for entry in entries:
        entry.standing = evidence and evidence.standings.get(entry.pk)  # type: ignore[attr-defined]
    return {
        "metric": metric,
        "count": leaderboard.entries_of(benchmark, query.mode, query.source).count(),
        "labels_hidden": evidence is None,
        "tests": list(evidence.families.values()) if evidence else [],
        "entries": entries,
    }


@router.get("benchmarks/{int:id}/heat-map", response=HeatMapOut, auth=anyone)
def get_heat_map(request: Open, id: int, query: Query[RankingQuery]) -> dict[str, Any]:
    """The best run of each model on each representation, best first."""
    benchmark = access.get_benchmark(request.auth, id)
    metric = leaderboard.checked_metric(benchmark, query.sort)
    return {"metric": metric, "cells": heat_map.cells(benchmark, metric, query.mode)}


@router.get("benchmarks/{int:id}/compare", response=ComparisonOut, auth=anyone)
def compare_entries(request: Open, id: int, a: int, b: int, metric: str | None = None) -> dict[str, Any]:
    """Entry `a` minus entry `b`."""
    return pairs.compare(request.auth, access.get_benchmark(request.auth, id), a, b, metric)
