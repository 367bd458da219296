from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from adlbench.catalogue import ELSEWHERE, REPOSITORY
from adlbench.errors import ADLBenchError
from benchmark_site.benchmarks import leaderboard
from benchmark_site.catalogue import services


@require_safe
def catalogue(request: HttpRequest) -> HttpResponse:
    houses = services.kasteren_houses()
    boards = [board for house in houses for board in house.benchmarks.all()]
    leaders = leaderboard.leaders(boards)
    context = {
        "boards": [(board, leaders.get(board.pk)) for board in boards],
        "complete": len(houses) == len(services.KEYS),
        "repository": REPOSITORY,
        "elsewhere": ELSEWHERE,
    }
    return render(request, "catalogue.html", context)


@require_POST
@login_required
def add_kasteren(request: HttpRequest) -> HttpResponse:
    try:
        services.add_kasteren()
        messages.success(request, "Kasteren’s three houses are on this site, for everyone.")
    except ADLBenchError as error:
        messages.error(request, f"{error}.")
    return redirect("catalogue")
