"""A confusion cell's episodes, and a day's timeline."""

from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from adlbench.errors import InputError
from benchmark_site.api.errors import respond_to
from benchmark_site.conflicts import Conflict
from benchmark_site.datasets.overview import sensor_page
from benchmark_site.mistakes.analysis import get_analysis
from benchmark_site.mistakes.timeline import scored_day, timeline

EPISODES_PER_PAGE = 15


@require_safe
def episodes(request: HttpRequest, pk: int) -> HttpResponse:
    try:
        analysis = get_analysis(request.user, pk)
    except Conflict:
        return redirect("entry", pk)
    query, benchmark = request.GET, analysis.entry.benchmark
    context: dict[str, Any] = {
        "entry": analysis.entry,
        "benchmark": benchmark,
        "classes": analysis.classes,
        "days": analysis.days,
    }
    try:
        if "true" in query or "predicted" in query:
            cell = analysis.cell(query.get("true", ""), query.get("predicted", ""))
            pages = Paginator(cell, EPISODES_PER_PAGE)  # type: ignore[arg-type, var-annotated]
            context |= {"slices": cell.slices, "episodes": pages.get_page(query.get("episodes"))}
        if "day" in query or "episodes" not in context:
            sensors = sensor_page(benchmark.dataset.overview(), query.get("find", ""), query.get("page"))
            context |= {"day": scored_day(analysis, query.get("day", "")), "sensors": sensors}
    except InputError as error:
        raise Http404 from error
    return render(request, "mistakes/episodes.html", context)


@require_safe
def day_timeline(request: HttpRequest, pk: int) -> HttpResponse:
    asked = (request.GET.get(key, "") for key in ("day", "start", "end", "find", "page"))
    try:
        return JsonResponse(timeline(get_analysis(request.user, pk), *asked))
    except InputError as error:
        return respond_to(request, error)
