"""Pages and downloads for whoever may see a dataset."""

from typing import Literal

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from adlbench.errors import InputError
from benchmark_site import access
from benchmark_site.api.errors import error_response
from benchmark_site.benchmarks import leaderboard
from benchmark_site.datasets import downloads, drawing, overview
from benchmark_site.views import ROWS


@require_safe
def dataset(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = access.get_dataset(request.user, pk)
    benchmarks = list(dataset.benchmarks.all())
    leaders = leaderboard.leaders(benchmarks)
    home = dataset.overview()
    sensors = overview.sensor_page(home, request.GET.get("find", ""), request.GET.get("page"))
    try:
        profile = overview.profile(dataset, home, request.GET.get("resident", ""), sensors)
    except InputError as error:
        raise Http404 from error
    context = {
        "dataset": dataset,
        "boards": [(board, leaders.get(board.pk)) for board in benchmarks],
        "deletable": access.controllable(request.user, dataset, benchmarks),
        "manages": access.may(request.user, dataset, access.Need.MANAGE),
        "versions": access.versions_of(request.user, dataset),
        "profile": drawing.draw(profile, home),
        "sensors": sensors,
    }
    return render(request, "datasets/dataset.html", context)


@require_safe
def timeline(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = access.get_dataset(request.user, pk)
    try:
        data = overview.timeline(
            dataset, *(request.GET.get(key, "") for key in ("start", "end", "find", "page"))
        )
    except InputError as error:
        return error_response(422, str(error))
    return JsonResponse(data, json_dumps_params={"separators": (",", ":")})


@require_safe
def report(request: HttpRequest, pk: int) -> HttpResponseBase:
    return downloads.report(access.get_dataset(request.user, pk), request.user)


@require_safe
def recording(request: HttpRequest, pk: int, kind: Literal["csv", "parquet"]) -> HttpResponseBase:
    return downloads.recording(access.get_dataset(request.user, pk), kind)


@require_safe
def original(request: HttpRequest, pk: int) -> HttpResponseBase:
    return downloads.original(access.get_dataset(request.user, pk, access.Need.MANAGE))


@require_safe
@login_required
def archived(request: HttpRequest) -> HttpResponse:
    own = access.datasets_for(request.user, access.Need.MANAGE).filter(archived=True).order_by("-pk")
    page = Paginator(own, ROWS).get_page(request.GET.get("page"))
    return render(request, "datasets/archived.html", {"page": page})
