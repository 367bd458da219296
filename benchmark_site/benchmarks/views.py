"""Pages for benchmarks."""

from functools import partial
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.utils.text import capfirst
from django.views.decorators.http import require_POST

from adlbench.errors import InputError
from adlbench.method import plan_grid
from benchmark_site import access
from benchmark_site.benchmarks import runs, tables
from benchmark_site.benchmarks.forms import LaunchForm, recall, remember
from benchmark_site.benchmarks.models import Benchmark
from benchmark_site.pages import read_or_post, render_live
from benchmark_site.submissions.views import panel


@read_or_post
def benchmark(request: HttpRequest, pk: int) -> HttpResponse:
    benchmark = access.get_benchmark(request.user, pk)
    form = None
    if request.method == "POST":
        if not request.user.is_authenticated:
            return redirect_to_login(request.path)
        form = LaunchForm(benchmark, request.POST)
        if form.is_valid():
            try:
                launch(request, benchmark, form.cleaned_data)
                # The form posts to its own anchor, which a redirect without one would keep.
                return redirect(f"{request.get_full_path()}#top")
            except InputError as error:
                form.add_error(None, str(error))
    context = tables.board(request.user, benchmark, request.GET)
    # Made only if it is shown, since it imports every model.
    context["form"] = form or partial(recall, request.session, benchmark)
    context |= panel(request, benchmark)
    status = 422 if form else 200
    return render_live(request, "benchmarks/benchmark.html", "benchmarks/board.html", context, status)


@require_POST
@login_required
def plan(request: HttpRequest, pk: int) -> HttpResponse:
    """How many runs the launcher would start as it stands; None while it has errors."""
    form = LaunchForm(access.get_benchmark(request.user, pk), request.POST)
    if not form.is_valid():
        return JsonResponse({"runs": None, "note": ""})
    try:
        methods, left_out = plan_grid(**form.cleaned_data)
    except InputError as error:
        return JsonResponse({"runs": None, "note": f"{capfirst(str(error))}."})
    return JsonResponse({"runs": len(methods), "note": _left_out(left_out)})


def _left_out(reasons: list[str]) -> str:
    return f"Left out: {'; '.join(reasons)}." if reasons else ""


def launch(request: HttpRequest, benchmark: Benchmark, grid: dict[str, Any]) -> None:
    """Start a grid's runs, and say so on the next page."""
    assert request.user.is_authenticated
    launch = runs.launch(request.user, benchmark, **grid)
    remember(request.session, grid, launch.entries)
    started, reused = len(launch.entries) - launch.reused, launch.reused
    news = [f"Launched {started} run{pluralize(started)}."] if started else []
    if reused:
        news.append(f"Reused {reused} identical run{pluralize(reused)} already on the board.")
    messages.success(request, " ".join(news))
    if launch.left_out:
        messages.warning(request, _left_out(launch.left_out))
