"""A protocol fixes a recording's slices, classes and folds, so that scores can be compared."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from adlbench.errors import InputError
from adlbench.protocols import kasteren2011, standard, ucami
from adlbench.protocols.merging import merge_groups, merged
from adlbench.protocols.protocol import Protocol
from adlbench.protocols.task import Fold, Task
from adlbench.recording import Recording, Sensor, find

__all__ = ["Fold", "Protocol", "Task", "chosen_protocol", "default_protocols", "fitting_rules", "prepare"]

_RULES = {"standard": standard.prepare, "kasteren2011": kasteren2011.prepare, "ucami": ucami.prepare}


def default_protocols(recording: Recording) -> list[Protocol]:
    """The protocol that suits the recording's format, once for each resident."""
    if len(recording.residents) < 2:
        return [Protocol(rules="ucami" if ucami.annotated_slots(recording).height else "standard")]
    return [Protocol(resident=resident) for resident in recording.residents]


def chosen_protocol(
    recording: Recording, protocol: str | Protocol | Mapping[str, Any] | None, ignore: Iterable[str | int]
) -> Protocol:
    """From a Protocol, some of its fields, or the name of its rules; by default, what suits the format."""
    if isinstance(protocol, Protocol):
        choices = protocol.model_dump()
    else:
        given = {"rules": protocol} if isinstance(protocol, str) else protocol or {}
        choices = {"rules": default_protocols(recording)[0].rules, **given}
    ignored = map(str, [ignore] if isinstance(ignore, str) else ignore)
    return Protocol.parse(choices | {"ignore": (*choices.get("ignore", ()), *ignored)}, "protocol")


def prepare(recording: Recording, protocol: Protocol) -> Task:
    """Slice and label a recording, or raise an InputError that says why it cannot be benchmarked.

    In a home with several residents, a protocol that names none takes the first. The task's protocol is
    canonical: however the same choices are spelt, it is the same value.
    """
    resident = _resident(recording, protocol.resident)
    sensors = _with_thresholds(recording.sensors, protocol.thresholds)
    thresholds = {
        new.id: new.threshold for old, new in zip(recording.sensors, sensors, strict=True) if new != old
    }
    recording = replace(recording, sensors=sensors)
    if resident is not None:
        theirs = pl.col("resident").is_null() | (pl.col("resident") == resident)
        recording = replace(recording, labels=recording.labels.filter(theirs))

    activities = recording.activities
    by_rules = kasteren2011.published_ignore(recording) if protocol.rules == "kasteren2011" else []
    ignored = find(activities, [*by_rules, *protocol.ignore], "activity")
    groups = merge_groups(activities, protocol.merge, ignored)
    used = {*recording.labels["activity"].unique(), *recording.slots["activity"].unique()}
    ignore = [activities[i].id for i in sorted(ignored & used)]
    usual_metric = protocol.metric == Protocol(rules=protocol.rules).ranking_metric
    canonical = {
        "resident": resident,
        "thresholds": thresholds,
        "ignore": tuple(key for key in ignore if key not in by_rules),
        "merge": {name: tuple(activities[i].id for i in members) for name, members in groups.items()},
        "metric": None if usual_metric else protocol.metric,
    }
    in_effect = protocol.model_copy(update={"resident": resident, "ignore": tuple(ignore)})
    task = _RULES[protocol.rules](merged(recording, groups), in_effect)
    return replace(task, protocol=task.protocol.model_copy(update=canonical))


def fitting_rules(recording: Recording) -> list[str]:
    fits = {
        "standard": True,
        "kasteren2011": recording.periods["annotated"].all(),
        "ucami": ucami.annotated_slots(recording).height,
    }
    return [rules for rules in _RULES if fits[rules]]


def _resident(recording: Recording, wanted: str | None) -> str | None:
    residents = recording.residents
    if wanted is None:
        return residents[0] if len(residents) > 1 else None
    # Formats differ in whether they write 1 or R1.
    for spell in (str, str.casefold, lambda name: name.casefold().removeprefix("r")):
        if matches := [resident for resident in residents if spell(resident) == spell(wanted.strip())]:
            return matches[0] if len(residents) > 1 else None
    raise InputError(f"the recording has no resident {wanted!r}; it names {', '.join(residents) or 'none'}")


def _with_thresholds(sensors: tuple[Sensor, ...], thresholds: dict[str, float]) -> tuple[Sensor, ...]:
    numeric = [sensor for sensor in sensors if sensor.numeric]
    chosen = dict.fromkeys(numeric, thresholds["*"]) if "*" in thresholds else {}
    for key in sorted(thresholds.keys() - {"*"}):
        chosen |= {numeric[i]: thresholds[key] for i in find(numeric, [key], "numeric sensor")}
    return tuple(replace(each, threshold=chosen[each]) if each in chosen else each for each in sensors)
