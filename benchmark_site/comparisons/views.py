"""The page that compares two entries, and what an open board asks to learn of new ones."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from adlbench.errors import InputError
from adlbench.metrics import METRICS
from benchmark_site import access
from benchmark_site.benchmarks import leaderboard
from benchmark_site.comparisons import charts, pairs
from benchmark_site.mistakes.colours import colours_of


@require_safe
def compare(request: HttpRequest, pk: int) -> HttpResponse:
    benchmark = access.get_benchmark(request.user, pk)
    try:
        a, b = (_entry_id(request.GET.get(side, "")) for side in "ab")
        context = pairs.compare(request.user, benchmark, a, b, request.GET.get("metric"))
    except InputError as error:
        messages.error(request, str(error))
        return redirect("benchmark", pk)
    colours = colours_of(benchmark, context["confusion"]["classes"])
    context |= {
        "benchmark": benchmark,
        "metrics": METRICS,
        "activities": [row | {"colour": colours[row["name"]]} for row in context["activities"]],
        "won": [sum(sign * day["difference"] > 0 for day in context["days"]) for sign in (1, -1)],
        "daily_chart": charts.daily_differences(context["days"]),
        "matrix": charts.confusion_difference(context["confusion"], colours),
    }
    return render(request, "comparisons/compare.html", context)


def _entry_id(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise InputError("Pick two entries with their “vs” buttons.") from None


@require_safe
@never_cache
def stamp(request: HttpRequest, pk: int) -> HttpResponse:
    return JsonResponse({"stamp": leaderboard.census(access.get_benchmark(request.user, pk)).stamp})
