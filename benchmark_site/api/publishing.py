"""Routes for suites and exports."""

from datetime import datetime
from typing import Annotated, Any, Literal

from django.db.models import QuerySet
from django.http import HttpResponse
from ninja import Field, Query, Router, Schema, Status
from ninja.pagination import paginate
from pydantic import BeforeValidator

from benchmark_site import access
from benchmark_site.api.auth import Open, SignedIn, anyone
from benchmark_site.publishing import exports, suites
from benchmark_site.publishing.models import Suite

router = Router(tags=["publishing"])


class View(Schema):
    sort: str | None = Field(None, description="The metric to rank by; each board's own by default.")
    mode: Literal["online", "offline"] | None = None
    source: Literal["computed", "self-reported", "all"] = "computed"


class Export(View):
    format: exports.Format = "csv"


class Page(View):
    limit: int = Field(100, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=10**9)


class SuiteIn(Schema):
    name: str
    benchmarks: list[Annotated[int, Field(ge=1, lt=2**63)]]
    public: bool = False


class SuiteOut(Schema):
    id: int
    name: str
    owner: Annotated[str, BeforeValidator(str)]
    public: bool
    created_at: datetime


class MethodOut(Schema):
    rank: int | None = Field(description="None unless the method is scored on every board.")
    mean_rank: float | None
    name: str
    online: bool
    self_reported: bool
    entries: list[int | None]
    scores: list[float | None]


class StandingsOut(SuiteOut):
    benchmarks: list[int] = Field(description="Those that you may see, in the order of each method's scores.")
    critical_difference: float | None
    p_value: float | None
    count: int
    methods: list[MethodOut]


@router.get("benchmarks/{int:id}/export", auth=anyone)
def export_board(request: Open, id: int, query: Query[Export]) -> HttpResponse:
    """The leaderboard as CSV, JSON, a LaTeX booktabs table, or a chart."""
    benchmark = access.get_benchmark(request.auth, id)
    return exports.board(request.auth, benchmark, query.format, query.sort, query.mode, query.source)


@router.get("entries/{int:id}/matrix-image", auth=anyone)
def export_matrix(request: Open, id: int, format: exports.Picture = "svg") -> HttpResponse:
    return exports.matrix(request.auth, access.get_entry(request.auth, id), format)


@router.get("suites", response=list[SuiteOut], auth=anyone)
@paginate
def list_suites(request: Open) -> QuerySet[Suite]:
    return suites.suites_for(request.auth)


@router.post("suites", response={201: SuiteOut})
def make_suite(request: SignedIn, suite: SuiteIn) -> Status[Suite]:
    return Status(201, suites.make_suite(request.auth, suite.name, suite.benchmarks, suite.public))


@router.get("suites/{int:id}", response=StandingsOut, auth=anyone)
def get_suite(request: Open, id: int, query: Query[Page]) -> dict[str, Any]:
    """Methods by their mean rank over the suite's boards."""
    suite = suites.get_suite(request.auth, id)
    found = suites.standings(request.auth, suite, query.sort, query.mode, query.source)
    return {name: getattr(suite, name) for name in SuiteOut.model_fields} | {
        "benchmarks": [board.pk for board in found.boards],
        "critical_difference": found.test and found.test.critical_difference,
        "p_value": found.test and found.test.p_value,
        "count": len(found.rows),
        "methods": found.rows[query.offset : query.offset + query.limit],
    }


@router.delete("suites/{int:id}", response={204: None})
def delete_suite(request: SignedIn, id: int) -> Status[None]:
    suites.delete_suite(request.auth, id)
    return Status(204, None)


@router.get("suites/{int:id}/export", auth=anyone)
def export_suite(request: Open, id: int, query: Query[Export]) -> HttpResponse:
    """The suite's table, or as a chart its critical-difference diagram."""
    suite = suites.get_suite(request.auth, id)
    return exports.suite(
        suite, suites.standings(request.auth, suite, query.sort, query.mode, query.source), query.format
    )
