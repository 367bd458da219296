"""Pages for submitting, describing and withdrawing entries, and their downloads."""

import hashlib
from itertools import chain
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from adlbench.errors import InputError
from adlbench.registry import REPRESENTATIONS
from adlbench.submission.tables import Kind
from benchmark_site import access
from benchmark_site.benchmarks.models import Benchmark
from benchmark_site.conflicts import Conflict
from benchmark_site.pages import read_or_post
from benchmark_site.submissions import downloads, services
from benchmark_site.submissions.forms import DescribeForm, SubmitForm
from benchmark_site.submissions.snippets import snippets


def panel(request: HttpRequest, benchmark: Benchmark) -> dict[str, Any]:
    """What submissions/panel.html shows."""
    return {
        "submit_form": SubmitForm(auto_id="submit-%s"),
        "snippets": snippets(request.build_absolute_uri("/").removesuffix("/"), benchmark.pk),
        "feature_names": list(REPRESENTATIONS),
    }


@read_or_post
@login_required
def submit(request: HttpRequest, pk: int) -> HttpResponse:
    assert request.user.is_authenticated
    benchmark = access.get_benchmark(request.user, pk)
    if request.method != "POST":
        return redirect(f"{reverse('benchmark', args=[pk])}#submit")
    form, status = SubmitForm(request.POST, request.FILES, auto_id="submit-%s"), 422
    if form.is_valid():
        file, online = form.cleaned_data["file"], form.cleaned_data["online"]
        try:
            entry = services.submit(request.user, benchmark, file, form.texts(), online, _key(form))
        except InputError as error:
            form.add_error(None, str(error))
            status = 409 if isinstance(error, Conflict) else 422
        else:
            messages.success(request, "Your predictions are scored, and on the leaderboard.")
            return redirect("entry", entry.pk)
    context = panel(request, benchmark) | {"benchmark": benchmark, "submit_form": form}
    return render(request, "submissions/submit.html", context, status=status)


def _key(form: SubmitForm) -> str | None:
    """A double click makes one entry, but the same page may go on to send other predictions."""
    fields = dict(form.cleaned_data)
    if fields["key"] is None:
        return None
    digest, file = hashlib.sha256(), fields.pop("file")
    for chunk in chain([repr(fields).encode()], file.chunks()):
        digest.update(chunk)
    file.seek(0)
    return digest.hexdigest()


@read_or_post
@login_required
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    entry = access.get_entry_to_control(request.user, pk)
    initial = {key: getattr(entry, key) for key in services.TEXTS}
    form = DescribeForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        try:
            services.describe(entry, form.texts())
            return redirect("entry", pk)
        except InputError as error:
            form.add_error(None, str(error))
    status = 422 if form.is_bound else 200
    return render(request, "submissions/edit.html", {"entry": entry, "form": form}, status=status)


@require_POST
@login_required
def withdraw(request: HttpRequest, pk: int) -> HttpResponse:
    entry = access.get_entry_to_control(request.user, pk)
    services.withdraw(entry)
    messages.success(request, f"Withdrew “{entry.name}”.")
    return redirect("benchmark", entry.benchmark_id)


@require_safe
def table(request: HttpRequest, pk: int, name: str, kind: Kind) -> FileResponse:
    return downloads.table(access.get_benchmark(request.user, pk), name, kind)


@require_safe
def features(request: HttpRequest, pk: int, kind: Kind) -> FileResponse:
    benchmark = access.get_benchmark(request.user, pk)
    name = request.GET.get("representation", downloads.DEFAULT_REPRESENTATION)
    try:
        return downloads.features(benchmark, name, kind)
    except InputError as error:
        raise Http404 from error


@require_safe
def cup_template(request: HttpRequest, pk: int) -> HttpResponse | FileResponse:
    try:
        return downloads.cup_template(access.get_benchmark(request.user, pk))
    except Conflict as error:
        messages.error(request, str(error))
        return redirect("benchmark", pk)


@require_safe
def predictions(request: HttpRequest, pk: int) -> HttpResponse | FileResponse:
    try:
        return downloads.predictions(request.user, access.get_entry(request.user, pk))
    except Conflict as error:
        messages.error(request, str(error))
        return redirect("entry", pk)
