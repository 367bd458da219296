"""Pages for datasets."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from adlbench.errors import InputError
from benchmark_site import access
from benchmark_site.benchmarks import leaderboard
from benchmark_site.datasets import services


@require_safe
def dataset(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = access.get_dataset(request.user, pk)
    benchmarks = list(dataset.benchmarks.all())
    leaders = leaderboard.leaders(benchmarks)
    context = {
        "dataset": dataset,
        "boards": [(board, leaders.get(board.pk)) for board in benchmarks],
        "manages": access.may(request.user, dataset, access.Need.MANAGE),
    }
    return render(request, "datasets/dataset.html", context)


@require_POST
def visibility(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = access.get_dataset(request.user, pk, access.Need.MANAGE)
    try:
        services.set_visibility(dataset, request.POST.get("visibility", ""))
        messages.success(request, f"This dataset and its leaderboards are now {dataset.visibility}.")
    except InputError as error:
        messages.error(request, str(error))
    return redirect("dataset", pk)
