"""Pages for fitted models."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from adlbench.errors import InputError
from benchmark_site import access
from benchmark_site.api.errors import error_response
from benchmark_site.datasets.upload_views import upload_limits
from benchmark_site.jobs.status import why_waiting
from benchmark_site.pages import read_or_post, render_live
from benchmark_site.recognisers import labellings, services
from benchmark_site.views import ROWS

MOST_OFFERED = 200  # datasets to choose from


@require_POST
@login_required
def use(request: HttpRequest, pk: int) -> HttpResponse:
    assert request.user.is_authenticated
    try:
        return redirect("fitted_model", services.use(request.user, access.get_entry(request.user, pk)).pk)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("entry", pk)


@require_safe
@login_required
def fitted_models(request: HttpRequest) -> HttpResponse:
    own = access.fitted_models_for(request.user).select_related("dataset").order_by("-pk")
    page = Paginator(own, ROWS).get_page(request.GET.get("page"))
    return render(request, "recognisers/models.html", {"page": page})


@read_or_post
@login_required
def fitted_model(request: HttpRequest, pk: int) -> HttpResponse:
    fitted, problem = access.get_fitted_model(request.user, pk), ""
    if request.method == "POST":
        try:
            files, paths = request.FILES.getlist("files"), request.POST.getlist("paths")
            labelling = labellings.label_files(fitted, request.POST.get("name", ""), files, paths, {})
            return redirect("upload", labelling.upload_id)
        except InputError as error:
            if not request.accepts("text/html"):
                return error_response(422, str(error))
            problem = str(error)
    made = access.labellings_for(request.user).filter(fitted=fitted).order_by("-pk")
    page = Paginator(made, ROWS).get_page(request.GET.get("page"))
    offered = access.datasets_for(request.user).filter(archived=False).only("name", "version").order_by("-pk")
    context = {
        "fitted": fitted,
        "waiting": why_waiting(fitted),
        "page": page,
        "polling": fitted.active or any(each.active and each.dataset_id for each in page),
        "datasets": offered[:MOST_OFFERED],
        "problem": problem,
        **upload_limits(),
    }
    status = 422 if problem else 200
    return render_live(request, "recognisers/model.html", "recognisers/model_state.html", context, status)


@require_POST
@login_required
def label_dataset(request: HttpRequest, pk: int) -> HttpResponse:
    fitted, chosen = access.get_fitted_model(request.user, pk), request.POST.get("dataset", "")
    if not (chosen.isdecimal() and len(chosen) < 19):
        raise Http404
    dataset = access.get_dataset(request.user, int(chosen))
    try:
        return redirect("labelling", labellings.label_dataset(fitted, dataset).pk)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("fitted_model", pk)


@require_POST
@login_required
def retry(request: HttpRequest, pk: int) -> HttpResponse:
    try:
        services.retry(access.get_fitted_model(request.user, pk))
    except InputError as error:
        messages.error(request, str(error))
    return redirect("fitted_model", pk)


@require_POST
@login_required
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    services.delete(access.get_fitted_model(request.user, pk))
    messages.success(request, "The model and its labellings have been deleted.")
    return redirect("fitted_models")
