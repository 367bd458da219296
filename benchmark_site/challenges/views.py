"""The pages on which an owner runs a challenge, and its labels."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from adlbench.errors import InputError
from benchmark_site.access import Need
from benchmark_site.challenges import fetching, terms
from benchmark_site.challenges.forms import TermsForm
from benchmark_site.pages import read_or_post


@read_or_post
def change(request: HttpRequest, pk: int) -> HttpResponse:
    challenge = fetching.get_challenge(request.user, pk, Need.MANAGE)
    form = TermsForm(challenge, request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            terms.change(challenge, {name: form.cleaned_data[name] for name in form.changed_data})
            messages.success(request, "The challenge’s terms are saved.")
            return redirect("dataset", pk)
        except InputError as error:
            form.add_error(None, str(error))
    context = {"dataset": challenge.dataset, "challenge": challenge, "form": form}
    return render(request, "challenges/terms.html", context, status=422 if form.errors else 200)


@read_or_post
def reveal(request: HttpRequest, pk: int) -> HttpResponse:
    challenge = fetching.get_challenge(request.user, pk, Need.MANAGE)
    if request.method == "POST":
        terms.reveal(challenge)
        messages.success(request, "The labels are revealed to everyone who can see this dataset.")
        return redirect("dataset", pk)
    return render(request, "challenges/reveal.html", {"dataset": challenge.dataset, "challenge": challenge})


@require_safe
def labels(request: HttpRequest, pk: int) -> HttpResponseBase:
    return fetching.labels(fetching.get_open_challenge(request.user, pk))
