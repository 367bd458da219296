"""A live home's page, and its buttons."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from adlbench.clock import MINUTE, SECOND
from adlbench.errors import InputError
from benchmark_site.access import Need
from benchmark_site.accounts.models import User
from benchmark_site.api.errors import error_response
from benchmark_site.datasets.overview import SENSORS_PER_PAGE
from benchmark_site.live import annotations, drawing, snapshots, times
from benchmark_site.live.access import get_home, homes_for, may
from benchmark_site.live.models import UNKNOWN, LiveHome
from benchmark_site.live.monitor import Monitor
from benchmark_site.pages import render_live

ANNOTATIONS_SHOWN = 200


@require_safe
def home_list(request: HttpRequest) -> HttpResponse:
    homes, now = homes_for(request.user).select_related("owner", "model").order_by("name", "pk"), times.now()
    rows = [(home, None if home.heard_at is None else (now - home.heard_at) // SECOND) for home in homes]
    return render(request, "live/list.html", {"rows": rows})


@require_safe
@login_required
def home_page(request: HttpRequest, pk: int) -> HttpResponse:
    monitor = Monitor(get_home(request.user, pk), times.now())
    home, colours = monitor.home, drawing.colours(monitor.home)
    try:
        day = monitor.chosen_day(request.GET.get("day", ""))
    except InputError as error:
        messages.error(request, str(error))
        return redirect("live_home", pk)
    state, noted = monitor.present(), annotations.between(home, *times.bounds(day, home.zone))
    context = _buttons(request, home) | {
        "state": state,
        "colour": colours[state["activity"]],
        "quiet": None if home.heard_at is None else (monitor.now - home.heard_at) // SECOND,
        "owns": home.owner_id == request.user.pk,
        "day": day,
        "today": monitor.today,
        "earlier": day - timedelta(1) if day > times.FIRST_DAY else None,
        "later": day + timedelta(1) if day < monitor.today else None,
        "totals": _totals(monitor, day, colours) if monitor.labeller else None,
        "noted": [(each, colours[each.activity]) for each in noted[:ANNOTATIONS_SHOWN]],
        "more_noted": len(noted[ANNOTATIONS_SHOWN:]),
        "sensors": Paginator(home.sensors.order_by("name"), SENSORS_PER_PAGE).get_page(
            request.GET.get("page")
        ),
        # The timeline is fetched again when this changes.
        "stamp": hash(
            (
                home.revision,
                monitor.so_far(day)[1] // MINUTE,
                len(monitor.classes),
                *((each.pk, each.end or 0) for each in noted),
            )
        ),
    }
    return render_live(request, "live/home.html", "live/changing.html", context)


def _totals(monitor: Monitor, day: date, colours: dict[str, str]) -> dict[str, Any]:
    totals = monitor.totals(day)
    rows = [row for row in totals["activities"] if row["activity"] != UNKNOWN or row["seconds"]]
    longest = max(max(row["seconds"], row["usual_seconds"] or 0, 1) for row in rows)
    for row in rows:
        row["colour"], row["share"] = colours[row["activity"]], row["seconds"] / longest
        if row["usual_seconds"] is not None and row["activity"] != UNKNOWN:
            row["usual_share"] = row["usual_seconds"] / longest
    return totals | {"activities": rows}


def _buttons(request: HttpRequest, home: LiveHome) -> dict[str, Any]:
    running, colours = {each.activity: each for each in annotations.running(home)}, drawing.colours(home)
    buttons = [(name, colours[name], running.get(name)) for name in annotations.activities_of(home)]
    return {"home": home, "edits": may(request.user, home, Need.EDIT), "buttons": buttons}


@contextmanager
def _reporting(request: HttpRequest) -> Iterator[None]:
    """What cannot be done is said on the next page."""
    try:
        yield
    except InputError as error:
        messages.error(request, str(error)[:1].upper() + str(error)[1:])


def _back(request: HttpRequest, pk: int) -> HttpResponse:
    day = request.POST.get("day", "")
    return redirect(reverse("live_home", args=[pk], query={"day": day} if day else None))


@require_safe
@never_cache
@login_required
def timeline(request: HttpRequest, pk: int) -> HttpResponse:
    monitor, asked = Monitor(get_home(request.user, pk), times.now()), request.GET
    try:
        day = monitor.chosen_day(asked.get("day", ""))
        return JsonResponse(
            drawing.timeline(monitor, day, asked.get("start", ""), asked.get("end", ""), asked.get("page"))
        )
    except InputError as error:
        return error_response(422, str(error))


@require_POST
@login_required
def switch(request: HttpRequest, pk: int, on: bool) -> HttpResponse:
    """For htmx only the buttons come back, so that a tap never waits for the model."""
    home, from_htmx = get_home(request.user, pk, Need.EDIT), request.htmx  # type: ignore[attr-defined]
    with _reporting(request):
        (annotations.start if on else annotations.stop)(home, request.POST.get("activity", ""))
        if from_htmx:
            return render(request, "live/buttons.html", _buttons(request, home))
    return HttpResponseClientRefresh() if from_htmx else _back(request, pk)


@require_POST
@login_required
def change_activities(request: HttpRequest, pk: int) -> HttpResponse:
    home = get_home(request.user, pk, Need.EDIT)
    change = annotations.remove_activity if "remove" in request.POST else annotations.add_activity
    with _reporting(request):
        change(home, request.POST.get("activity", ""))
    return _back(request, pk)


@require_POST
@login_required
def delete_annotation(request: HttpRequest, pk: int, annotation: int) -> HttpResponse:
    home = get_home(request.user, pk, Need.EDIT)
    gone = annotations.delete(home, annotation)
    messages.success(request, f"“{gone}” from {times.local(gone.start, home.zone):%H:%M} is deleted.")
    return _back(request, pk)


@require_POST
@login_required
def snapshot(request: HttpRequest, pk: int) -> HttpResponse:
    assert isinstance(request.user, User)
    home = get_home(request.user, pk, Need.EDIT)
    with _reporting(request):
        upload = snapshots.take(home, request.user, start=request.POST.get("start") or None)
        return redirect("upload", upload.pk)
    return _back(request, pk)
