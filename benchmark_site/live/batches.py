"""What a gateway sends, checked one event at a time so that a bad one does not hold up the rest."""

import math
import re
from typing import Any, NamedTuple

from adlbench.errors import InputError
from adlbench.readers.limits import NAME_LENGTH, Limit
from adlbench.readers.values import NO_VALUE, STATES
from benchmark_site.live.times import read_time
from benchmark_site.text import clean_line

EVENTS = Limit(5_000, "events in a batch")
FIELDS = {"sensor", "value", "time"}


class Report(NamedTuple):
    position: int  # in the batch, from 0
    sensor: str
    time: int
    value: float | None  # none from a sensor that is unavailable


def read_events(events: list[Any], zone: str, now: int) -> tuple[list[Report], dict[int, str]]:
    """Those that can be used, and by position why the others cannot."""
    EVENTS.check(len(events))
    reports, refused = [], {}
    for position, event in enumerate(events):
        try:
            if not (isinstance(event, dict) and {"sensor", "value"} <= event.keys() <= FIELDS):
                raise InputError("an event has a sensor, a value and perhaps a time, and nothing else.")
            time = now if event.get("time") is None else read_time(event["time"], zone, now)
            sensor = read_name(event["sensor"], "sensor")
            reports.append(Report(position, sensor, time, _value(event["value"], sensor)))
        except InputError as error:
            refused[position] = str(error)
    return reports, refused


def read_name(given: Any, noun: str) -> str:
    is_name = isinstance(given, str | int) and not isinstance(given, bool)
    if name := is_name and clean_line(str(given), f"the {noun}'s name", NAME_LENGTH.most):
        return name
    raise InputError(f"the {noun} needs a name.")


def _value(given: Any, sensor: str) -> float | None:
    if isinstance(given, str) and len(given) < 100:
        if (word := re.sub(r"[\s_-]", "", given.lower())) in STATES:
            return STATES[word]
        if re.match(NO_VALUE, given.strip()):
            return None
    if given is None:
        return None
    try:
        if math.isfinite(value := float(given)):
            return value
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"the value {given!r:.40} of {sensor} is neither a number nor a word for on or off.")
