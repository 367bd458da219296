"""Pages for entries."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST, require_safe

from adlbench.errors import InputError
from benchmark_site import access
from benchmark_site.benchmarks import runs
from benchmark_site.benchmarks.report import report
from benchmark_site.pages import render_live


@require_safe
def entry(request: HttpRequest, pk: int) -> HttpResponse:
    context = report(request.user, access.get_entry(request.user, pk), request.GET.get("matrix"))
    return render_live(request, "benchmarks/entry.html", "benchmarks/report.html", context)


@require_POST
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    runs.cancel(access.get_entry_to_control(request.user, pk))
    return _back(request, pk)


@require_POST
def retry(request: HttpRequest, pk: int) -> HttpResponse:
    try:
        runs.retry(access.get_entry_to_control(request.user, pk))
    except InputError as error:
        messages.error(request, str(error))
    return _back(request, pk)


def _back(request: HttpRequest, pk: int) -> HttpResponse:
    page = request.POST.get("next", "")
    ours = url_has_allowed_host_and_scheme(page, allowed_hosts=None)
    return HttpResponseRedirect(page if ours else reverse("entry", args=[pk]))
