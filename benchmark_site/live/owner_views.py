"""Pages that make, set up, share and delete a live home."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from adlbench.errors import InputError
from benchmark_site.access import Need, get_entry
from benchmark_site.accounts.models import User
from benchmark_site.benchmarks.models import Entry
from benchmark_site.live import homes
from benchmark_site.live.access import get_home, homes_for
from benchmark_site.live.forms import KEEP, HomeForm
from benchmark_site.live.models import LiveHome
from benchmark_site.pages import read_or_post
from benchmark_site.sharing.models import Member


def _form(request: HttpRequest, home: LiveHome | None = None) -> HomeForm:
    assert isinstance(request.user, User)
    return HomeForm(request.user, request.POST if request.method == "POST" else None, _wanted(request), home)


def _wanted(request: HttpRequest) -> Entry | None:
    asked = request.GET.get("entry", "")
    return get_entry(request.user, int(asked)) if asked.isdecimal() and len(asked) < 19 else None


def _connection(request: HttpRequest, home: LiveHome) -> dict[str, Any]:
    return {"home": home, "site": request.build_absolute_uri("/").rstrip("/")}


@read_or_post
@never_cache
@login_required
def new_home(request: HttpRequest) -> HttpResponse:
    """The reply to the form is the only place where the token stands: a redirect would have to store it."""
    assert isinstance(request.user, User)
    form = _form(request)
    if form.is_valid():
        try:
            home, secret = homes.create(request.user, entry=form.run, **form.settings)
            return render(request, "live/token.html", _connection(request, home) | {"secret": secret})
        except InputError as error:
            form.add_error(None, str(error))
    context = {"form": form, "wanted": _wanted(request), "homes": homes_for(request.user, Need.MANAGE)}
    return render(request, "live/new.html", context, status=422 if form.errors else 200)


@read_or_post
@login_required
def settings(request: HttpRequest, pk: int) -> HttpResponse:
    home = get_home(request.user, pk, Need.MANAGE)
    form = _form(request, home)
    if form.is_valid():
        try:
            with transaction.atomic():
                if form.cleaned_data["entry"] != KEEP:
                    homes.choose_model(home, form.run)
                homes.change(home, **form.settings)
            return redirect("live_home", pk)
        except InputError as error:
            form.add_error(None, str(error))
    context = {"form": form, "guests": homes.guests_of(home), "roles": Member.Role.choices}
    status = 422 if form.errors else 200
    return render(request, "live/settings.html", _connection(request, home) | context, status=status)


@require_POST
@never_cache
@login_required
def replace_token(request: HttpRequest, pk: int) -> HttpResponse:
    home = get_home(request.user, pk, Need.MANAGE)
    secret = homes.replace_token(home)
    return render(request, "live/token.html", _connection(request, home) | {"secret": secret})


@require_POST
@login_required
def share(request: HttpRequest, pk: int) -> HttpResponse:
    home = get_home(request.user, pk, Need.MANAGE)
    try:
        guest = homes.share(home, request.POST.get("username", ""), request.POST.get("role", ""))
    except InputError as error:
        messages.error(request, str(error))
        return redirect("live_settings", pk)
    messages.success(request, f"The home is shared with {guest.user}, as {guest.role}.")
    return redirect("live_settings", pk)


@require_POST
@login_required
def unshare(request: HttpRequest, pk: int, guest: int) -> HttpResponse:
    user = homes.unshare(get_home(request.user, pk, Need.MANAGE), guest)
    messages.success(request, f"{user} no longer sees this home.")
    return redirect("live_settings", pk)


@read_or_post
@login_required
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    home = get_home(request.user, pk, Need.MANAGE)
    if request.method != "POST":
        return render(request, "live/delete.html", {"home": home})
    homes.delete(home)
    messages.success(request, f"“{home}” is deleted.")
    return redirect("live_homes")
