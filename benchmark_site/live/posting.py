"""Store a gateway's batch. Nothing here reads more of the home's history than the batch touches."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.db import connection, transaction

from adlbench.errors import InputError
from adlbench.protocols.standard import UNOBSERVED_GAP
from benchmark_site.live import hearing, times
from benchmark_site.live.batches import Report, read_events
from benchmark_site.live.hearing import Span
from benchmark_site.live.models import Event, LiveHome, LiveSensor
from benchmark_site.operations import limits

MOST_SENSORS = 1_000


@dataclass(frozen=True)
class Receipt:
    stored: int
    repeated: int
    without_value: int
    refused: list[dict[str, Any]]


def post(home: LiveHome, events: list[Any], since: Any = None, until: Any = None) -> Receipt:
    """Returns once the batch is committed. From `since` to `until` the gateway has sent all that happened."""
    now = times.now()
    reports, refused = read_events(events, home.zone, now)
    covered = _covered(home, reports, since, until, now)
    with _noting_lack_of_room(home, now), transaction.atomic():
        home.lock()
        valued = [report for report in reports if report.value is not None]
        sensors = _sensors(home, valued)
        refused |= {
            report.position: f"{report.sensor} would be one over the limit of {MOST_SENSORS:,} sensors."
            for report in valued
            if report.sensor not in sensors
        }
        kept = [report for report in valued if report.sensor in sensors]
        new = _store(sensors, kept)
        if new:
            _outdate(home, min(new))
        # A gateway whose every event is refused is in touch, but tells nothing of the home.
        useless = bool(events) and len(refused) == len(events)
        home.reached = None if useless else covered[-1][1]
        if not useless:
            _note_heard(home, covered)
        if refused:
            home.refused_at, home.refusal = now, refused[min(refused)]
        home.heard_at = max(now, home.heard_at or 0)
        home.save()
        limits.charge_events(home, len(new))
    if useless:
        raise InputError(f"No event was stored. events.0: {refused[0]}")
    faults = [{"index": position, "reason": refused[position]} for position in sorted(refused)]
    return Receipt(len(new), len(kept) - len(new), len(reports) - len(valued), faults)


@contextmanager
def _noting_lack_of_room(home: LiveHome, now: int) -> Iterator[None]:
    """For the home's page, since nobody may be reading the gateway's log."""
    try:
        yield
    except limits.OverLimit as error:
        LiveHome.objects.filter(pk=home.pk).update(refused_at=now, refusal=str(error))
        raise


def _covered(home: LiveHome, reports: list[Report], since: Any, until: Any, now: int) -> list[Span]:
    """What the batch vouches for, ending with what it says of itself."""
    moments = [(min(report.time, now),) * 2 for report in reports]
    if since is None and until is None:
        return [*hearing.joined(moments, UNOBSERVED_GAP), (now, now)]
    last = now if until is None else min(times.read_time(until, home.zone, now), now)
    first = (
        min([last, *(at for at, _ in moments)]) if since is None else times.read_time(since, home.zone, now)
    )
    if min(first, now) > last:
        raise InputError("`since` is after `until`.")
    return [*moments, (min(first, now), last)]


def _sensors(home: LiveHome, reports: list[Report]) -> dict[str, LiveSensor]:
    """By name, with new ones added as far as the limit allows."""
    names = {report.sensor for report in reports}
    sensors = {sensor.name: sensor for sensor in home.sensors.filter(name__in=names)}
    if unseen := sorted(names - sensors.keys()):
        room = unseen[: max(MOST_SENSORS - home.sensors.count(), 0)]
        added = LiveSensor.objects.bulk_create(LiveSensor(home=home, name=name) for name in room)
        sensors |= {sensor.name: sensor for sensor in added}
    numeric = {report.sensor for report in reports if report.value not in (0, 1)} & sensors.keys()
    if found_out := [sensors[name].pk for name in numeric if not sensors[name].numeric]:
        home.sensors.filter(pk__in=found_out).update(numeric=True)
    return sensors


def _store(sensors: dict[str, LiveSensor], reports: list[Report]) -> list[int]:
    """Insert those that are new, and return their times."""
    sent: dict[int, dict[int, set[Any]]] = defaultdict(lambda: defaultdict(set))
    for report in reports:
        sent[sensors[report.sensor].pk][report.time].add(report.value)
    new = []
    for sensor, instants in sent.items():
        stored, had = Event.objects.filter(sensor=sensor), defaultdict(set)
        for time, value in stored.filter(time__in=list(instants)).values_list("time", "value"):
            had[time].add(value)
        turned: dict[bool, list[int]] = defaultdict(list)
        for time, values in instants.items():
            pulse = _is_pulse(values | had[time])
            new += [(sensor, time, value, pulse) for value in values - had[time]]
            if had[time] and pulse != _is_pulse(had[time]):
                turned[pulse].append(time)
        for pulse, when in turned.items():
            stored.filter(time__in=when).update(pulse=pulse)
    with connection.cursor() as cursor:  # several times quicker than making a model of each
        cursor.executemany(
            "INSERT INTO live_event (sensor_id, time, value, pulse) VALUES (%s, %s, %s, %s)", new
        )
    return [time for _, time, *_ in new]


def _is_pulse(values: set[float]) -> bool:
    return 2 * sum(value > 0 for value in values) == len(values)


def _note_heard(home: LiveHome, covered: list[Span]) -> None:
    first, earliest = hearing.first_heard(home), min(covered)[0]
    if first is None or earliest < first:  # the model's first day now starts sooner
        _outdate(home, earliest)
    hearing.note(home, covered)


def _outdate(home: LiveHome, time: int) -> None:
    """A state holds until the next report, so all later labels may change."""
    home.revision += 1
    home.labelled_days.filter(end__gt=time).delete()
