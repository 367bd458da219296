"""The rule editor."""

import re
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from adlbench.errors import InputError
from adlbench.models.rules import shipped, starter
from adlbench.models.rules.binding import AUTO, sensor_places
from adlbench.models.rules.words import fold, quote
from adlbench.recording import Sensor, display_names
from benchmark_site import access
from benchmark_site.api.errors import error_response
from benchmark_site.benchmarks import rule_sets, views
from benchmark_site.benchmarks.colours import class_colours
from benchmark_site.benchmarks.models import Benchmark
from benchmark_site.benchmarks.parameter_forms import RulesField, listed
from benchmark_site.benchmarks.services import task_of
from benchmark_site.datasets.overview import sensor_page
from benchmark_site.pages import read_or_post

LAUNCHED_AS = ("rules", "hybrid")


@read_or_post
@login_required
def editor(request: HttpRequest, pk: int) -> HttpResponse:
    benchmark = access.get_benchmark(request.user, pk)
    errors: list[InputError] = []
    if request.method == "POST":
        text = _typed(request)
        try:
            if not (errors := rule_sets.problems(benchmark, text)):
                views.launch(request, benchmark, _grid(request, text))
                return redirect("benchmark", pk)
        except InputError as error:
            errors = [error]
    else:
        text = _first_text(request, benchmark)
    task = task_of(benchmark)
    colours, sensors = class_colours(benchmark), task.timeline.sensors
    days = rule_sets.training_days(task)
    context = {
        "benchmark": benchmark,
        "text": shipped().get(text, text),
        "errors": errors,
        "days": days,
        "scored_too": any(task.days[day] in days for day in task.scored_days),
        "activities": [(name, quote(name), colours[name]) for name in task.classes],
        "sensors": list(zip(display_names(sensors), _in_rules(sensors), sensors, strict=True)),
        "sensor_pages": sensor_page(benchmark.dataset.overview(), "", 1).paginator,
    }
    return render(request, "benchmarks/rules.html", context, status=422 if errors else 200)


def _in_rules(sensors: tuple[Sensor, ...]) -> list[str]:
    """Each one's name, or its id where the name could mean another."""
    places = sensor_places(sensors)
    return [
        quote(each.name if places[fold(each.name)] == [at] else each.id) for at, each in enumerate(sensors)
    ]


def _typed(request: HttpRequest) -> str:
    """A shipped set that was left as it is goes by its name, which is the same run however it is launched."""
    text = RulesField().to_python(request.POST.get("rules"))
    return next((name for name, each in shipped().items() if each.rstrip() == text), text)


def _grid(request: HttpRequest, text: str) -> dict[str, Any]:
    if (model := request.POST.get("model", "")) not in LAUNCHED_AS:
        raise InputError(f"A rule set is launched as {' or '.join(LAUNCHED_AS)}.")
    parameters = {model: {"rules": text}}
    return {"models": [model], "representations": [], "parameters": parameters, "online": False, "seed": 0}


def _first_text(request: HttpRequest, benchmark: Benchmark) -> str:
    """The rules of the entry in the address, or else a start for this home."""
    text = AUTO
    if wanted := request.GET.get("entry"):
        entry = access.get_entry(request.user, int(wanted)) if re.fullmatch("[0-9]{1,18}", wanted) else None
        if not (
            entry
            and entry.method
            and isinstance(text := listed(entry.method["parameters"].get("rules"))[0], str)
        ):
            raise Http404
    task = task_of(benchmark)
    return starter(task.timeline.sensors, task.classes) if text == AUTO else text


@require_POST
@login_required
def preview(request: HttpRequest, pk: int) -> HttpResponse:
    """The timeline's window is in the address, and all else in the editor's form."""
    benchmark = access.get_benchmark(request.user, pk)
    day, find, page = (request.POST.get(key, "") for key in ("day", "find", "page"))
    start, end = (request.GET.get(key, "") for key in ("start", "end"))
    try:
        return JsonResponse(rule_sets.preview(benchmark, _typed(request), day, start, end, find, page))
    except InputError as error:
        return error_response(422, str(error))
