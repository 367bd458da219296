"""What people say was done in a live home. Sending any request twice changes nothing more."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from adlbench.errors import InputError
from adlbench.readers.limits import ACTIVITIES, Limit
from adlbench.recording import IDLE
from benchmark_site.conflicts import Conflict
from benchmark_site.live import times
from benchmark_site.live.batches import read_name
from benchmark_site.live.models import UNKNOWN, Annotation, LiveHome
from benchmark_site.operations import limits

ANNOTATIONS = Limit(1_000, "annotations in a request")


def _spellings(home: LiveHome) -> dict[str, str]:
    """By their names in small letters. The home's spelling wins, since its annotations have it."""
    classes = home.model.summary.get("classes", []) if home.model else []
    return {name.casefold(): name for name in [*(each for each in classes if each != IDLE), *home.activities]}


def activities_of(home: LiveHome) -> list[str]:
    """Those that have buttons: the model's, and then the home's own."""
    return list(_spellings(home).values())


def _activities(home: LiveHome, given: Iterable[Any]) -> list[str]:
    """As the home or its model spells them. Each gets a button, and keeps it if the model goes."""
    spellings = _spellings(home)
    names = [
        spellings.setdefault(name.casefold(), name) for name in (read_name(g, "activity") for g in given)
    ]
    if any(name.casefold() == UNKNOWN for name in names):
        raise InputError(f"“{UNKNOWN}” stands for time in which the gateway was silent; choose another name.")
    if (activities := list(dict.fromkeys(home.activities + names))) != home.activities:
        ACTIVITIES.check(len(activities))
        home.activities = activities
        home.save()
    return names


@transaction.atomic
def add_activity(home: LiveHome, name: str) -> None:
    home.lock()
    _activities(home, [name])


@transaction.atomic
def remove_activity(home: LiveHome, name: str) -> None:
    home.lock()
    name = read_name(name, "activity")
    name = _spellings(home).get(name.casefold(), name)
    if name not in home.activities:
        raise InputError(f"“{name}” is not among the activities that were added to this home.")
    if home.annotations.filter(activity=name).exists():
        raise Conflict(f"“{name}” has annotations. Delete them first.")
    home.activities = [each for each in home.activities if each != name]
    home.save()


def _when(home: LiveHome, given: Any) -> int:
    now = times.now()
    return now if given is None else times.read_time(given, home.zone, now)


@transaction.atomic
def start(home: LiveHome, activity: str, time: Any = None) -> Annotation:
    """Others go on running, as sleep does during a visit to the toilet."""
    home.lock()
    [activity] = _activities(home, [activity])
    if running := home.annotations.filter(activity=activity, end=None).first():
        return running
    annotation, new = home.annotations.get_or_create(activity=activity, start=_when(home, time))
    limits.charge_annotations(home, int(new))
    return annotation


@transaction.atomic
def stop(home: LiveHome, activity: str | None = None, time: Any = None) -> list[Annotation]:
    """Those that it ended: the activity's, or without one all that were running."""
    home.lock()
    end, running = _when(home, time), list(home.annotations.filter(end=None).order_by("start"))
    if activity is not None:
        name = read_name(activity, "activity")
        if name.casefold() not in _spellings(home):
            raise InputError(f"The home has no activity “{name}”.")
        running = [each for each in running if each.activity.casefold() == name.casefold()]
    for each in running:
        if time is not None and end < each.start:
            raise InputError(
                f"“{each}” cannot stop before it started, at {times.iso(each.start, home.zone)}."
            )
        each.end = max(end, each.start)
        each.save()
    return running


@transaction.atomic
def add(home: LiveHome, rows: list[dict[str, Any]]) -> list[Annotation]:
    """Finished ones, all or none. One with the activity and start of an earlier one corrects its end."""
    ANNOTATIONS.check(len(rows))
    home.lock()
    found = {}
    for position, name in enumerate(_activities(home, (row["activity"] for row in rows))):
        try:
            first, last = (_when(home, rows[position][key]) for key in ("start", "end"))
            if last < first:
                raise InputError("it ends before it starts.")
        except InputError as error:
            raise InputError(f"Annotation {position + 1} ({name}): {error}") from None
        found[name, first] = Annotation(home=home, activity=name, start=first, end=last)
    had = home.annotations.filter(start__in=[first for _, first in found]).values_list("activity", "start")
    limits.charge_annotations(home, len(found.keys() - set(had)))
    return Annotation.objects.bulk_create(
        found.values(),
        update_conflicts=True,
        unique_fields=["home", "start", "activity"],
        update_fields=["end"],
    )


@transaction.atomic
def delete(home: LiveHome, pk: int) -> Annotation:
    home.lock()
    annotation = get_object_or_404(home.annotations, pk=pk)
    annotation.delete()
    limits.charge_annotations(home, -1)
    return annotation


def newest_first(home: LiveHome) -> QuerySet[Annotation]:
    return home.annotations.order_by("-start", "activity")


def running(home: LiveHome) -> list[Annotation]:
    return list(home.annotations.filter(end=None))


def between(home: LiveHome, start: int, end: int) -> list[Annotation]:
    """Those that touch these times, the newest first."""
    # Filtered here, or the database would walk through all that start earlier.
    found = [*home.annotations.filter(end__gte=start), *running(home)]
    return sorted((each for each in found if each.start < end), key=lambda each: -each.start)
