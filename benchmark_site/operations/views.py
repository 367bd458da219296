from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from benchmark_site.operations.status import status_for
from benchmark_site.pages import render_live


@require_safe
def status(request: HttpRequest) -> HttpResponse:
    context = {"status": status_for(request.user)}
    return render_live(request, "operations/status.html", "operations/status_state.html", context)
