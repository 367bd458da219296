"""The front page."""

from datetime import timedelta

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from benchmark_site import access
from benchmark_site.benchmarks import leaderboard
from benchmark_site.datasets.models import Dataset, Upload
from benchmark_site.sharing import search

ROWS = 25
FAILURES_SHOWN_FOR = timedelta(days=1)


@require_safe
def front(request: HttpRequest) -> HttpResponse:
    public = access.datasets_for(request.user).filter(visibility=Dataset.Visibility.PUBLIC)
    query = request.GET.get("q", "").strip()[: search.LONGEST_QUERY]
    board_page = Paginator(search.boards(public, query), ROWS).get_page(request.GET.get("page"))
    leaders = leaderboard.leaders(list(board_page))
    own = access.datasets_for(request.user, access.Need.MANAGE).prefetch_related("benchmarks").order_by("-pk")
    shared = access.shared_with(request.user).filter(archived=False).order_by("-pk")
    shared = shared.select_related("owner").prefetch_related("benchmarks")
    uploads = (
        access.uploads_for(request.user)
        .exclude(status=Upload.Status.READY)
        .exclude(status=Upload.Status.FAILED, created_at__lt=timezone.now() - FAILURES_SHOWN_FOR)
    )
    context = {
        "query": query,
        "shared": Paginator(shared, ROWS).get_page(request.GET.get("shared")),
        "page": board_page,
        "boards": [(board, leaders.get(board.pk)) for board in board_page],
        "datasets": Paginator(own.filter(archived=False), ROWS).get_page(request.GET.get("own")),
        "archived": own.filter(archived=True),
        "uploads": uploads.order_by("-pk")[:ROWS],
    }
    return render(request, "front.html", context)
