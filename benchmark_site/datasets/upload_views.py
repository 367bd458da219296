"""Pages for uploads."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from adlbench.errors import InputError
from benchmark_site import access
from benchmark_site.api.errors import error_response
from benchmark_site.datasets import uploads
from benchmark_site.datasets.forms import ColumnsForm, answers_form
from benchmark_site.jobs.status import why_waiting
from benchmark_site.pages import read_or_post, render_live


def upload_limits() -> dict[str, int]:
    return {"most_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES, "most_bytes": settings.MAX_REQUEST_BYTES}


@read_or_post
@login_required
def new_upload(request: HttpRequest) -> HttpResponse:
    assert request.user.is_authenticated
    name, hide, problem = request.POST.get("name", ""), request.POST.get("hide", ""), ""
    if request.method == "POST":
        try:
            started = uploads.start_upload(
                request.user, name, request.FILES.getlist("files"), request.POST.getlist("paths"), hide=hide
            )
            return redirect("upload", started.pk)
        except InputError as error:
            if not request.accepts("text/html"):
                return error_response(422, str(error))
            problem = str(error)
    context = {"name": name, "hide": hide, "problem": problem, **upload_limits()}
    return render(request, "datasets/new_upload.html", context, status=422 if problem else 200)


@read_or_post
@login_required
def upload(request: HttpRequest, pk: int) -> HttpResponse:
    upload = access.get_upload(request.user, pk)
    form = answers_form(upload, request.POST if request.method == "POST" else None)
    action = request.POST.get("action")
    if action or form.is_valid():
        try:
            if action == "discard":
                uploads.discard(upload)
                messages.success(request, "The upload and its files have been deleted.")
                return redirect("new_upload")
            if action == "restart":
                uploads.answer(upload, dict.fromkeys(upload.answers))
            elif action == "skip" and isinstance(form, ColumnsForm):
                uploads.answer(upload, form.skipping())
            elif not action:
                uploads.answer(upload, form.answers())
        except InputError as error:
            messages.error(request, str(error))
        return redirect("upload", pk)
    labellings = list(access.labellings_for(request.user).filter(upload=upload)[:2])
    if labellings and labellings[0].dataset_id:  # it was sent to a model, and has been read
        first = labellings[0]
        return (
            redirect("fitted_model", first.fitted_id) if labellings[1:] else redirect("labelling", first.pk)
        )
    context = {
        "upload": upload,
        "labellings": labellings,
        "form": form,
        "waiting": why_waiting(upload),
        "datasets": upload.datasets.prefetch_related("benchmarks").order_by("pk"),
    }
    status = 422 if form.errors else 200
    return render_live(request, "datasets/upload.html", "datasets/upload_state.html", context, status)
