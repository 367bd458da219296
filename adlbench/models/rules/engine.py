"""Runs a rule set over one period of a timeline, from change to change and not from slice to slice."""

from typing import NamedTuple

import numpy as np

from adlbench.arrays import Floats, Ints, Labels
from adlbench.clock import DAY
from adlbench.intervals import NEVER
from adlbench.models.rules import signals
from adlbench.models.rules.binding import sensor_places
from adlbench.models.rules.language import PARTS, Condition, Rule, RuleSet
from adlbench.models.rules.words import fold
from adlbench.timeline import Timeline

IDLE = 0


class Verdict(NamedTuple):
    """A period's slices. Only those in which the activity changes can have more than one class."""

    first: int  # in the timeline
    labels: Labels
    mixed: Ints  # in the period
    shares: Floats  # (mixed, classes)


class Engine:
    def __init__(self, rules: RuleSet, timeline: Timeline, classes: tuple[str, ...]) -> None:
        self.rules, self.timeline, self.classes = rules, timeline, classes
        self.conditions = list(rules.conditions)
        places = sensor_places(timeline.sensors)
        self.sensors = {
            c.name: self._sensor(places[c.name][0]) for c in self.conditions if c.kind == "sensor"
        }
        self.labels = {fold(name): label for label, name in reversed(list(enumerate(classes)))}
        self.skipped = list(
            dict.fromkeys(r.activity for r in rules.rules if fold(r.activity) not in self.labels)
        )
        self.verdicts: dict[int, Verdict] = {}

    def _sensor(self, place: int) -> Ints:
        sensor, on, off = self.timeline.on_intervals
        own = slice(*np.searchsorted(sensor, [place, place + 1]))
        on, off = on[own], off[own]
        # Intervals that only touch keep a change between them, and one without length keeps its moment.
        on = on + (on == np.append(NEVER, off)[:-1])
        return signals.stretch(on, np.maximum(off, on + 1))

    def verdict(self, period: int, tag: str | None) -> Verdict:
        if period not in self.verdicts:
            kind = self.timeline.period.dtype
            first, stop = np.searchsorted(self.timeline.period, np.array([period, period + 1], kind))
            self.verdicts[period] = _Period(self, slice(first, stop), tag).verdict()
        return self.verdicts[period]


class _Period:
    """Nothing is remembered from before it, but for the sensors' states as it opens."""

    def __init__(self, engine: Engine, span: slice, tag: str | None) -> None:
        self.engine, self.span, self.tag = engine, span, tag
        self.starts, self.length = engine.timeline.starts[span], engine.timeline.length
        self.opening, self.closing = int(self.starts[0]), int(self.starts[-1]) + self.length
        self.origin = self.opening - 1  # when what already holds began, so that it does not start anew
        self.values: list[Ints] = []
        self.activities: dict[int, Ints] = {}
        for condition in engine.conditions:
            self.values.append(self._value(condition))

    def _value(self, condition: Condition) -> Ints:
        kind, of, times, name = condition
        if kind == "doing":
            return signals.at_least(1, [self._activity(rule) for rule in of])
        parts = [self.values[each] for each in of]
        match kind:
            case "sensor":
                signal = self.engine.sensors[name]
                first, stop = np.searchsorted(signal, [self.origin, self.closing], side="right")
                return np.maximum(signal[first & ~1 : (stop + 1) & ~1], self.origin)
            case "time":
                return self._daily(*times)
            case "part" if self.tag is None and name in PARTS:
                return self._daily(*PARTS[name])
            case "part":
                return np.array([self.opening, NEVER]) if fold(self.tag or "") == name else signals.NOTHING
            case "any" | "all":
                return signals.at_least(1 if kind == "any" else len(parts), parts)
            case "not":
                return signals.opposite(parts[0], self.origin)
            case "within":
                return signals.shift(parts[0], 0, times[0])
            case "for":
                return signals.shift(parts[0], times[0], 0)
            case "since":
                return signals.since(*parts)
        edges = {"starts": slice(0, None, 2), "stops": slice(1, None, 2), "changes": slice(None)}[kind]
        return signals.moments(parts[0][edges], self.opening)

    def _daily(self, begin: int, end: int) -> Ints:
        """When the home's clock is between two times, over each stretch in which it is not put back or on."""
        offsets, heads = np.zeros(1, np.int64), np.zeros(1, np.int64)
        if self.engine.timeline.zone:
            offsets = self.engine.timeline.local_starts[self.span] - self.starts
            heads = np.append(0, np.flatnonzero(np.diff(offsets)) + 1)
        bounds = np.append(self.starts[heads], self.closing)
        on, off = [], []
        for offset, first, stop in zip(offsets[heads], bounds[:-1], bounds[1:], strict=True):
            midnights = np.arange(first // DAY - 2, stop // DAY + 2) * DAY - offset
            on.append((midnights + begin).clip(first, stop))
            off.append((midnights + end + DAY * (end < begin)).clip(first, stop))
        return signals.stretch(np.concatenate(on), np.concatenate(off))

    def _activity(self, position: int) -> Ints:
        if position not in self.activities:
            rule = self.engine.rules.rules[position]
            start = self._last_step(rule)
            ends = [self.values[rule.given["end"]]] if "end" in rule.given else [signals.NOTHING]
            if "while" in rule.given:
                ends.append(signals.opposite(start, self.origin))
            end = signals.at_least(1, ends)
            self.activities[position] = signals.episodes(start, end, rule.timeout, self.opening)
        return self.activities[position]

    def _last_step(self, rule: Rule) -> Ints:
        """When the last step holds, with the others remembered in their order."""
        reached, *later = (self.values[step] for step in rule.steps)
        reset = self.values[rule.given["reset"]] if "reset" in rule.given else signals.NOTHING
        for step in later:
            allowed = signals.opposite(reset, self.origin)
            recent = signals.shift(reached, 1, rule.remember)
            reached = signals.at_least(4, [step, recent, signals.since(reached, reset), allowed])
        return reached

    def _holders(self) -> tuple[Ints, Labels]:
        """The times at which the activity changes, from the opening, and the class that holds from each."""
        classes = self.engine.labels
        described = [
            (classes[fold(rule.activity)], rule.given.get("priority", 0), self._activity(position))
            for position, rule in enumerate(self.engine.rules.rules)
            if fold(rule.activity) in classes
        ]
        times = np.unique(np.concatenate([[self.opening], *(signal for *_, signal in described)]))
        times = times[times < self.closing]
        holder, best = np.full(len(times), IDLE), np.full(len(times), -NEVER)
        for label, priority, signal in described:
            passed = np.searchsorted(signal, times, side="right")
            active = np.flatnonzero(passed & 1)
            rank = priority * (self.closing - self.opening) + signal[passed[active] - 1] - self.opening
            wins = rank > best[active]
            holder[active[wins]], best[active[wins]] = label, rank[wins]
        changes = np.diff(holder, prepend=-1) != 0
        return times[changes], holder[changes]

    def verdict(self) -> Verdict:
        times, holder = self._holders()
        labels = np.repeat(
            holder.astype(np.int16), np.diff(np.searchsorted(self.starts, times), append=len(self.starts))
        )
        mixed = np.unique(np.searchsorted(self.starts, times, side="right") - 1)
        times = np.append(times, self.closing)
        held = np.zeros((len(mixed), len(self.engine.classes)))  # milliseconds
        edges = self.starts[mixed] + [[0], [self.length]]
        for label in np.unique(holder[holder != IDLE]):
            total = np.append(0, np.cumsum(np.diff(times) * (holder == label)))
            before, after = np.interp(edges, times, total)
            held[:, label] = after - before
        held[:, IDLE] = ~held.any(axis=1)
        labels[mixed] = held.argmax(axis=1)
        return Verdict(self.span.start, labels, mixed, held / held.sum(axis=1, keepdims=True))
