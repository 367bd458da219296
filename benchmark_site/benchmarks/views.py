"""Pages for benchmarks and their entries."""

from functools import partial

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST, require_safe

from adlbench.errors import InputError
from benchmark_site import access
from benchmark_site.benchmarks import runs, tables
from benchmark_site.benchmarks.forms import LaunchForm
from benchmark_site.pages import read_or_post, render_live


@read_or_post
def benchmark(request: HttpRequest, pk: int) -> HttpResponse:
    benchmark = access.get_benchmark(request.user, pk)
    form = None
    if request.method == "POST":
        if not request.user.is_authenticated:
            return redirect_to_login(request.path)
        form = LaunchForm(request.POST)
        if form.is_valid():
            try:
                _announce(request, runs.launch(request.user, benchmark, **form.cleaned_data))
                request.session["launch"] = {str(pk): request.POST.urlencode()}
                # The form posts to its own anchor, which a redirect without one would keep.
                return redirect(f"{request.get_full_path()}#top")
            except InputError as error:
                form.add_error(None, str(error))
    context = tables.board(request.user, benchmark, request.GET.get("sort"), request.GET.get("page"))
    context["form"] = form or partial(_launcher, request, pk)  # made only if shown: it imports every model
    status = 422 if form else 200
    return render_live(request, "benchmarks/benchmark.html", "benchmarks/board.html", context, status)


def _launcher(request: HttpRequest, pk: int) -> LaunchForm:
    """It keeps the choices of the last launch, so that the next can differ in one parameter."""
    last = request.session.get("launch", {}).get(str(pk))
    return LaunchForm(QueryDict(last) if last else None)


def _announce(request: HttpRequest, launch: runs.Launch) -> None:
    started, reused = len(launch.entries) - launch.reused, launch.reused
    news = [f"Launched {started} run{pluralize(started)}."] if started else []
    if reused:
        news.append(f"Reused {reused} identical run{pluralize(reused)} already on the board.")
    messages.success(request, " ".join(news))
    if launch.left_out:
        messages.warning(request, f"Left out: {'; '.join(launch.left_out)}.")


@require_safe
def entry(request: HttpRequest, pk: int) -> HttpResponse:
    context = tables.report(request.user, access.get_entry(request.user, pk), request.GET.get("matrix"))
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
