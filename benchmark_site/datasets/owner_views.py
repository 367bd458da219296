"""Pages on which an owner or an editor changes a dataset."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from adlbench.errors import InputError
from adlbench.periods import RowErrors
from benchmark_site import access
from benchmark_site.benchmarks.models import Entry
from benchmark_site.conflicts import Conflict
from benchmark_site.datasets import lifecycle, overview, period_text
from benchmark_site.pages import read_or_post
from benchmark_site.sharing import services as sharing


@require_POST
def visibility(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = access.get_dataset(request.user, pk, access.Need.MANAGE)
    try:
        sharing.set_visibility(dataset, request.POST.get("visibility", ""), "all_versions" in request.POST)
        messages.success(request, f"This dataset and its leaderboards are now {dataset.visibility}.")
        for other in sharing.versions(dataset).exclude(visibility=dataset.visibility):
            messages.warning(request, f"Version {other.version} is still {other.visibility}.")
    except InputError as error:
        messages.error(request, str(error))
    return redirect("sharing" if dataset.visibility == dataset.Visibility.SHARED else "dataset", pk)


@read_or_post
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = access.get_dataset(request.user, pk, access.Need.EDIT)
    texts, problems = {key: request.POST.get(key, getattr(dataset, key)) for key in lifecycle.TEXTS}, []
    if request.method == "POST":
        try:
            lifecycle.describe(dataset, texts)
            messages.success(request, "Saved.")
            return redirect("dataset", pk)
        except InputError as error:
            problems = [str(error)]
    context = {"dataset": dataset, "texts": texts, "problems": problems}
    return render(request, "datasets/edit.html", context, status=422 if problems else 200)


@read_or_post
def periods(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = access.get_dataset(request.user, pk, access.Need.EDIT)
    current, problems = overview.periods(dataset), []
    text = request.POST.get("periods", period_text.write(current["periods"]))
    if request.method == "POST":
        try:
            new = lifecycle.correct_periods(dataset, period_text.read(text))
            messages.success(
                request, f"This is version {new.version}, with your periods and new leaderboards."
            )
            return redirect("dataset", new.pk)
        except InputError as error:
            problems = error.rows if isinstance(error, RowErrors) else [str(error)]
    lines = [line for line in text.splitlines() if line.strip()]
    context = {"dataset": dataset, "lines": lines, "problems": problems, **current}
    return render(request, "datasets/periods.html", context, status=422 if problems else 200)


@require_POST
def archive(request: HttpRequest, pk: int, archived: bool) -> HttpResponse:
    lifecycle.set_archived(access.get_dataset(request.user, pk, access.Need.MANAGE), archived)
    if not archived:
        messages.success(request, "Restored. Its leaderboards take entries again.")
    return redirect("dataset", pk)


@read_or_post
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = access.get_dataset(request.user, pk, access.Need.MANAGE)
    problems = []
    if request.method == "POST":
        try:
            lifecycle.delete(dataset, with_others_entries="force" in request.POST)
            messages.success(request, f"Deleted {dataset}.")
            return redirect("front")
        except Conflict as error:
            problems = [str(error)]
    context = {
        "dataset": dataset,
        "entries": Entry.objects.filter(benchmark__dataset=dataset).count(),
        "others": lifecycle.others_entries(dataset).count(),
        "problems": problems,
    }
    return render(request, "datasets/delete.html", context, status=409 if problems else 200)
