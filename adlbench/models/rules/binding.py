"""Rule sets and homes: which set fits a home, and what a set's names mean in it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from adlbench.errors import InputError
from adlbench.models.rules.language import MOST_FAULTS, RuleSet
from adlbench.models.rules.words import closest, fold, quote, suggest
from adlbench.recording import Sensor

AUTO = "auto"


@cache
def _shipped() -> dict[str, str]:
    return {
        name: files(__package__).joinpath(f"{name}.rules").read_text("utf-8")
        for name in ("ucami", "simulated")
    }


def shipped() -> dict[str, str]:
    """The text of each rule set that comes with ADLBench, by name."""
    return dict(_shipped())


def set_name(text: str) -> str | None:
    """The name that a text is, if it is no rule set of its own."""
    name = text.strip().lower()
    return name if name == AUTO or name in _shipped() else None


def syntax_faults(text: str) -> list[InputError]:
    if set_name(text):
        return []
    if re.fullmatch(r"\S{1,200}", text.strip()):
        names = ", ".join([AUTO, *_shipped()])
        return [
            InputError(
                f"there is no rule set {text.strip()!r}; give the rules' text, or one of {names}", line=1
            )
        ]
    return RuleSet(text).faults


def sensor_places(sensors: Sequence[Sensor]) -> dict[str, list[int]]:
    """The sensors that each folded word can mean. An id comes before another sensor's name."""
    by_name, by_id = defaultdict(list), defaultdict(list)
    for place, sensor in enumerate(sensors):
        by_name[fold(sensor.name)].append(place)
        by_id[fold(sensor.id)].append(place)
    return {**by_name, **by_id}


def _sensor_faults(rules: RuleSet, sensors: Sequence[Sensor]) -> list[InputError]:
    places = sensor_places(sensors)
    known = [*rules.named, *(each.id for each in sensors), *(each.name for each in sensors)]
    wrong = [
        (name, line) for name, line in dict.fromkeys(rules.sensors) if len(places.get(fold(name), ())) != 1
    ]
    faults = []
    for name, line in wrong[:MOST_FAULTS]:
        if fold(name) in places:
            ids = ", ".join(sensors[place].id for place in places[fold(name)][:10])
            cause = f"several sensors are called {quote(name)}; use one of the ids {ids}"
        elif fold(name) in rules.named:
            cause = (
                f"there is no sensor {quote(name)}; for the condition, put its 'let' above and use no quotes"
            )
        else:
            examples = "this home's include " + ", ".join(quote(each.name) for each in sensors[:5])
            cause = f"there is no sensor {quote(name)}; {suggest(name, known, examples)}"
        faults.append(InputError(cause, line=line))
    return faults


def _activity_faults(rules: RuleSet, classes: Sequence[str], may_be_mistyped: bool) -> list[InputError]:
    """An activity that is no class may be one that the benchmark ignores, so it is a fault only if it
    looks like an id or like a class that has no rule, or if no rule is left."""
    described = {fold(rule.activity) for rule in rules.rules}
    known = set(map(fold, classes))
    free = [name for name in classes if fold(name) not in described]
    strangers = [rule for rule in rules.rules if rule.activity and fold(rule.activity) not in known]
    none_left = len(strangers) == len(rules.rules)
    faults = []
    for rule in strangers if may_be_mistyped or none_left else ():
        # "Chore 1" is not a slip for "Chore 2".
        alike = [name for name in free if re.findall(r"\d+", name) == re.findall(r"\d+", rule.activity)]
        if re.fullmatch(r"(act)?[0-9]+", fold(rule.activity)):
            cause = f"{quote(rule.activity)} seems to be an id; give the activity's name"
            faults.append(InputError(cause, line=rule.line))
        elif closest(rule.activity, alike, 0.8) or none_left:
            advice = suggest(rule.activity, free, "choose from " + ", ".join(map(quote, classes[:30])))
            faults.append(
                InputError(f"there is no activity {quote(rule.activity)}; {advice}", line=rule.line)
            )
    return faults


def _fitting(sensors: Sequence[Sensor], classes: Sequence[str]) -> str | None:
    places, known = sensor_places(sensors), set(map(fold, classes))
    for text in _shipped().values():
        rules = RuleSet(text)
        has_sensors = all(len(places.get(fold(name), ())) == 1 for name, _ in rules.sensors)
        if has_sensors and any(fold(rule.activity) in known for rule in rules.rules):
            return text
    return None


def bind(text: str, sensors: Sequence[Sensor], classes: Sequence[str]) -> tuple[RuleSet, list[InputError]]:
    """The rule set that a text is or names, and all its faults in this home."""
    name = set_name(text)
    found = _fitting(sensors, classes) if name == AUTO else _shipped().get(name or "", text)
    if found is None:
        cause = (
            "no shipped rule set fits this home's sensors. Write one in the rule editor, or in a file for "
            f"--rules FILE: a line such as 'activity {quote(classes[-1])}', and under it a condition such as "
            f"'while {quote(sensors[0].name if sensors else 'Bed')}'. docs/guide/rules.md has the language"
        )
        return RuleSet(""), [InputError(cause, line=1)]
    rules = RuleSet(found)
    if not rules.rules:
        return rules, syntax_faults(found)
    faults = _sensor_faults(rules, sensors) + _activity_faults(
        rules, classes, found not in _shipped().values()
    )
    # What a line that cannot be parsed seems to name is not worth a second message.
    faults = rules.faults + [fault for fault in faults if fault.line not in rules.unparsed]
    return rules, sorted(faults, key=lambda fault: fault.line or 0)[:MOST_FAULTS]


def check(text: str, sensors: Sequence[Sensor], classes: Sequence[str]) -> list[InputError]:
    """Every fault of a rule set in this home, in order of line."""
    return bind(text, sensors, classes)[1]


def starter(sensors: Sequence[Sensor], classes: Sequence[str]) -> str:
    """The shipped set that fits the home, or else an example with its own names."""
    if text := _fitting(sensors, classes):
        return text
    places = sensor_places(sensors)
    names = [quote(s.name if places[fold(s.name)] == [i] else s.id) for i, s in enumerate(sensors[:3])]
    first, second, third = ((names or ['"Sensor"']) * 3)[:3]
    activities = [quote(name) for name in classes if name != "idle"] or ['"idle"']
    return f"""\
# An example with this home's names, paired at random: change it to say what really happens.
# A sensor alone means "is on". Join conditions with and, or, not.

let busy = any({second}, {third}) within 5 min

activity {activities[0]}
  while {first} and time 22:00 to 08:00
  timeout 10 h

# Steps must come in order. Where rules overlap, the one that began later wins.
activity {activities[-1]}
  start {second} starts
  then {third}
  end not busy
  timeout 1 h
"""
