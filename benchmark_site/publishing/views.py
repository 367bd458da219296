"""Pages for suites, exports, embedded boards and badges."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from csp.decorators import csp_replace
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import AnonymousUser
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.views.decorators.cache import cache_control
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.http import require_POST, require_safe

from adlbench.errors import InputError
from adlbench.metrics import METRICS, metric_value
from benchmark_site import access
from benchmark_site.benchmarks import leaderboard
from benchmark_site.pages import read_or_post
from benchmark_site.publishing import exports, suites

ROWS, EMBEDDED_ROWS, BOARDS_OFFERED = 50, 10, 300


def _view_of(request: HttpRequest) -> tuple[str | None, str | None, str]:
    """The metric, mode and source in the address; one that makes no sense is the default."""
    sort, mode, source = map(request.GET.get, ("sort", "mode", "source"))
    return (
        sort if sort in METRICS else None,
        mode if mode in leaderboard.MODES else None,
        source if source and source in leaderboard.SOURCES else "computed",
    )


def _download(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @require_safe
    @wraps(view)
    def respond(request: HttpRequest, pk: int) -> HttpResponse:
        try:
            return view(request, pk, request.GET.get("format", "svg"))
        except InputError as error:
            return HttpResponse(str(error), "text/plain; charset=utf-8", status=422)

    return respond


@_download
def export_board(request: HttpRequest, pk: int, kind: str) -> HttpResponse:
    return exports.board(request.user, access.get_benchmark(request.user, pk), kind, *_view_of(request))


@_download
def export_matrix(request: HttpRequest, pk: int, kind: str) -> HttpResponse:
    return exports.matrix(request.user, access.get_entry(request.user, pk), kind)


@_download
def export_suite(request: HttpRequest, pk: int, kind: str) -> HttpResponse:
    suite = suites.get_suite(request.user, pk)
    return exports.suite(suite, suites.standings(request.user, suite, *_view_of(request)), kind)


@require_safe
@xframe_options_exempt
@csp_replace({"frame-ancestors": ["*"]})  # type: ignore[arg-type]
def embed(request: HttpRequest, pk: int) -> HttpResponse:
    """Any site may frame this, so it shows only what a stranger sees, whoever is signed in."""
    benchmark = access.get_benchmark(AnonymousUser(), pk)
    metric, mode, source = _view_of(request)
    entries = leaderboard.ranked(benchmark, metric, mode, source)[:EMBEDDED_ROWS]
    context = {"benchmark": benchmark, "metric": metric or benchmark.ranking_metric}
    context["entries"] = [entry for entry in entries if entry.metrics]
    return HttpResponse(render_to_string("publishing/embed.html", context))


@require_safe
@cache_control(max_age=300)
def badge(request: HttpRequest, pk: int) -> HttpResponse:
    benchmark = access.get_benchmark(AnonymousUser(), pk)
    leader, metric = leaderboard.leaders([benchmark]).get(pk), benchmark.ranking_metric
    label = METRICS[metric].title + ", simulated" * benchmark.dataset.summary["simulated"]
    value = f"{metric_value(leader.metrics, metric):.1%}" if leader and leader.metrics else "no score"
    left, right = (14 + 13 * len(text) // 2 for text in (label, value))
    context = {"label": label, "value": value, "left": left, "right": right, "width": left + right}
    context |= {"label_x": left // 2, "value_x": left + right // 2}
    return HttpResponse(render_to_string("publishing/badge.svg", context), "image/svg+xml")


@require_safe
def list_suites(request: HttpRequest) -> HttpResponse:
    found = suites.suites_for(request.user).annotate(boards=Count("benchmarks"))
    return render(
        request, "publishing/suites.html", {"page": Paginator(found, ROWS).get_page(request.GET.get("page"))}
    )


@read_or_post
@login_required
def new_suite(request: HttpRequest) -> HttpResponse:
    assert request.user.is_authenticated
    chosen = [int(pk) for pk in request.POST.getlist("benchmarks") if pk.isdecimal() and len(pk) < 18]
    context: dict[str, Any] = {"name": request.POST.get("name", ""), "public": "public" in request.POST}
    if request.method == "POST":
        try:
            return redirect(
                "suite", suites.make_suite(request.user, context["name"], chosen, context["public"]).pk
            )
        except InputError as error:
            context["problems"] = [str(error)]
    search = request.GET.get("q", "").replace("\0", "")
    boards = suites.boards_for(request.user).filter(dataset__archived=False, dataset__name__icontains=search)
    boards = boards.order_by("dataset__name", "pk")[: BOARDS_OFFERED + 1]
    context |= {
        "boards": boards,
        "chosen": chosen,
        "search": search,
        "many": search or len(boards) > BOARDS_OFFERED,
    }
    return render(request, "publishing/new_suite.html", context, status=422 if "problems" in context else 200)


@require_safe
def suite(request: HttpRequest, pk: int) -> HttpResponse:
    suite = suites.get_suite(request.user, pk)
    metric, mode, source = _view_of(request)
    standings = suites.standings(request.user, suite, metric, mode, source)
    page = Paginator(standings.rows, ROWS).get_page(request.GET.get("page"))
    context = {"suite": suite, "standings": standings, "page": page, "metrics": METRICS}
    context |= {"sort": metric, "mode": mode, "source": source}
    context["rows"] = [
        (row, list(zip(standings.boards, row.entries, row.scores, strict=True))) for row in page
    ]
    return render(request, "publishing/suite.html", context)


@require_POST
@login_required
def delete_suite(request: HttpRequest, pk: int) -> HttpResponse:
    suites.delete_suite(request.user, pk)
    messages.success(request, "The suite is deleted. Its leaderboards are as they were.")
    return redirect("suites")
