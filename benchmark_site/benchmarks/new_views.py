"""Pages on which a reader of a dataset makes a benchmark, or deletes one."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from adlbench.errors import InputError
from adlbench.recording import Recording
from benchmark_site import access
from benchmark_site.accounts.models import User
from benchmark_site.benchmarks import new_benchmarks
from benchmark_site.benchmarks.new_form import BenchmarkForm
from benchmark_site.benchmarks.services import draft_benchmark
from benchmark_site.conflicts import Conflict
from benchmark_site.datasets.models import Dataset
from benchmark_site.pages import read_or_post


@read_or_post
@login_required
def new(request: HttpRequest, pk: int) -> HttpResponse:
    assert isinstance(request.user, User)
    dataset = access.get_dataset(request.user, pk)
    recording = dataset.recording()
    form = BenchmarkForm(recording, request.POST if request.method == "POST" else None)
    status, problems = 422 if form.is_bound else 200, []
    if form.is_valid():
        try:
            benchmark, made = new_benchmarks.make(
                request.user, dataset, form.protocol(), form.cleaned_data["name"]
            )
            if not made:
                messages.info(
                    request, "A benchmark with these choices was there already. This is its leaderboard."
                )
            return redirect("benchmark", benchmark.pk)
        except InputError as error:
            status, problems = 409 if isinstance(error, Conflict) else 422, [str(error)]
    context = {"dataset": dataset, "form": form, "limit": new_benchmarks.MOST_BENCHMARKS}
    context |= {"faults": problems} if problems else _preview(dataset, recording, form)
    return render(request, "benchmarks/new.html", context, status=status)


@require_POST
@login_required
def preview(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = access.get_dataset(request.user, pk)
    recording = dataset.recording()
    context = _preview(dataset, recording, BenchmarkForm(recording, request.POST))
    return render(request, "benchmarks/new_preview.html", context)


def _preview(dataset: Dataset, recording: Recording, form: BenchmarkForm) -> dict[str, Any]:
    if form.errors:
        return {"faults": [f"{field.label}: {error}" for field in form for error in field.errors]}
    try:
        draft = draft_benchmark(dataset, recording, form.protocol() if form.is_bound else form.usual)
    except InputError as error:
        return {"faults": [str(error)]}
    return {"draft": draft, "twin": new_benchmarks.twin_of(draft)}


@read_or_post
@login_required
def delete(request: HttpRequest, pk: int, benchmark_pk: int) -> HttpResponse:
    assert isinstance(request.user, User)
    benchmark = access.get_benchmark_to_delete(request.user, benchmark_pk)
    if benchmark.dataset_id != pk:
        raise Http404
    problems = []
    if request.method == "POST":
        try:
            new_benchmarks.delete(request.user, benchmark)
            messages.success(request, f"Deleted the benchmark “{benchmark}”.")
            return redirect("dataset", pk)
        except Conflict as error:
            problems = [str(error)]
    context = {
        "dataset": benchmark.dataset,
        "benchmark": benchmark,
        "entries": benchmark.entries.count(),
        "others": benchmark.entries.exclude(owner=request.user).count(),
        "problems": problems,
    }
    return render(request, "benchmarks/new_delete.html", context, status=409 if problems else 200)
