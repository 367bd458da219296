"""Pages for what a fitted model has labelled."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from adlbench.errors import InputError
from benchmark_site import access
from benchmark_site.api.errors import error_response
from benchmark_site.datasets.overview import sensor_page
from benchmark_site.pages import render_live
from benchmark_site.recognisers import labellings, results
from benchmark_site.recognisers.models import Labelling


@require_safe
@login_required
def labelling(request: HttpRequest, pk: int) -> HttpResponse:
    labelling = access.get_labelling(request.user, pk)
    context = {"labelling": labelling, "fitted": labelling.fitted}
    if labelling.dataset is None or labelling.status != Labelling.Status.DONE:
        waiting = context | {"waiting": labellings.waiting_for(labelling)}
        return render_live(request, "recognisers/waiting.html", "recognisers/waiting_state.html", waiting)
    # Also in answer to a poll, which then finds its part gone and loads this page with its scripts.
    sensors = sensor_page(labelling.dataset.overview(), request.GET.get("find", ""), request.GET.get("page"))
    shown = {"summary": labelling.summary, "activities": results.activities(labelling), "sensors": sensors}
    return render(request, "recognisers/labelling.html", context | shown)


@require_safe
@login_required
def timeline(request: HttpRequest, pk: int) -> HttpResponse:
    labelling = access.get_labelling(request.user, pk)
    try:
        query = (request.GET.get(key, "") for key in ("start", "end", "find", "page"))
        return JsonResponse(results.timeline(labelling, *query))
    except InputError as error:
        return error_response(422, str(error))


@require_safe
@login_required
def intervals(request: HttpRequest, pk: int) -> HttpResponseBase:
    labelling = access.get_labelling(request.user, pk)
    done = labelling.status == Labelling.Status.DONE
    return results.download(labelling) if done else redirect("labelling", pk)


@require_POST
@login_required
def retry(request: HttpRequest, pk: int) -> HttpResponse:
    try:
        pk = labellings.retry(access.get_labelling(request.user, pk)).pk
    except InputError as error:
        messages.error(request, str(error))
    return redirect("labelling", pk)


@require_POST
@login_required
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    labelling = access.get_labelling(request.user, pk)
    labellings.delete(labelling)
    messages.success(request, "The labelling has been deleted.")
    return redirect("fitted_model", labelling.fitted_id)
