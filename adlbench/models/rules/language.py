"""The parser. A rule set becomes a flat list of conditions, each made of earlier ones, and rules over them.

A named condition is a place in that list, so using it never copies it and nothing can expand.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from adlbench.clock import DAY, HOUR, MINUTE
from adlbench.errors import InputError
from adlbench.models.rules.words import Line, closest, fold, quote, suggest

MOST_CHARACTERS = 50_000
MOST_TERMS = 2_000
MOST_RULES = 200
MOST_FAULTS = 50
DEEPEST = 20
# By the clock, for periods without a tag.
PARTS = {
    "morning": (5 * HOUR, 12 * HOUR),
    "afternoon": (12 * HOUR, 18 * HOUR),
    "evening": (18 * HOUR, 5 * HOUR),
}
_CONDITIONS, _DURATIONS = ("while", "start", "then", "reset", "end"), ("remember", "timeout")
_STATEMENTS = ("let", "activity", *_CONDITIONS, *_DURATIONS, "priority")
_SUFFIXES = ("starts", "stops", "changes", "within", "for")
_RESERVED = ("and", "or", "not", "any", "all", "since", "time", "part", "doing", *_SUFFIXES)


class Condition(NamedTuple):
    kind: str
    of: tuple[int, ...] = ()  # earlier conditions; for `doing`, earlier rules
    times: tuple[int, ...] = ()
    name: str = ""  # of a sensor or a part of the day


@dataclass
class Rule:
    activity: str
    line: int
    steps: list[int] = field(default_factory=list)
    given: dict[str, int] = field(default_factory=dict)  # the value of each other line, by its first word

    @property
    def remember(self) -> int:
        return self.given.get("remember", 30 * MINUTE)

    @property
    def timeout(self) -> int:
        return self.given.get("timeout", DAY)


class RuleSet:
    """What a text says, and its faults. It can be run only if there are none."""

    def __init__(self, text: str) -> None:
        self.conditions: dict[Condition, int] = {}  # each with its position
        self.rules: list[Rule] = []
        self.sensors: list[tuple[str, int]] = []  # each mention, with its line
        self.named: dict[str, int] = {}
        self.faults: list[InputError] = []
        self.unparsed: set[int] = set()  # lines
        self._terms = 0
        self._open = False  # lines still add to the last rule; a `let` closes it, so that it can be named
        self._read(text)

    def _read(self, text: str) -> None:
        if len(text) > MOST_CHARACTERS:
            cause = (
                f"a rule set may have {MOST_CHARACTERS:,} characters, and this has {len(text):,}; shorten it"
            )
            self.faults.append(InputError(cause, line=text.count("\n", 0, MOST_CHARACTERS) + 1))
            return
        spoiled = set()  # rules with a faulty line, which would seem to lack it
        for number, words in enumerate(re.split(r"\r\n?|\n", text.removeprefix("\ufeff")), 1):
            line = Line(words, number)
            try:
                if re.search("[\0\ud800-\udfff]", words):
                    raise line.fault("this is not plain text; save the rules as UTF-8")
                if line.words or line.unclosed:
                    self._statement(line)
            except InputError as fault:
                self.faults.append(fault)
                self.unparsed.add(number)
                spoiled.add(len(self.rules) - 1)
                if (
                    len(self.faults) == MOST_FAULTS
                    or self._terms > MOST_TERMS
                    or len(self.rules) > MOST_RULES
                ):
                    return
        for position, rule in enumerate(self.rules):
            if position not in spoiled and (lack := _lack(rule)):
                self.faults.append(InputError(f"{quote(rule.activity)} {lack}", line=rule.line))
        if not self.rules and not self.faults:
            self.faults.append(InputError('there is no rule; begin one with: activity "Its name"', line=1))
        self.faults.sort(key=lambda fault: fault.line or 0)

    def _statement(self, line: Line) -> None:
        if word := line.accept("activity"):
            self.rules.append(Rule("", line.number))
            self._open = True
        if line.unclosed:
            raise line.fault('a quotation is not closed; add the second "')
        if word:
            if len(self.rules) > MOST_RULES:
                raise line.fault(f"a rule set may have {MOST_RULES} rules; join some with 'or'")
            self.rules[-1].activity = line.name("the activity's name").text
        elif line.accept("let"):
            self._let(line)
        elif word := line.accept(*_STATEMENTS):
            self._clause(word, line)
        else:
            first, known = line.words[-1].text[:40], f"begin it with one of {', '.join(_STATEMENTS)}"
            raise line.fault(f"a line cannot begin with {quote(first)}; {suggest(first, _STATEMENTS, known)}")
        if line.words:
            joining = "" if word in ("activity", "priority", *_DURATIONS) else ", 'and' or 'or'"
            raise line.fault(
                f"{line.expected(f'the end of the line{joining}').cause}; quote names with spaces"
            )

    def _let(self, line: Line) -> None:
        self._open = False
        name = line.name("a name, as in: let cooking = Stove or Oven")
        if name.quoted or name.key in _RESERVED or name.key in self.named:
            raise line.fault(
                f"{quote(name.text)} is quoted or already has a meaning; choose another single word"
            )
        position = -1  # even a faulty one is defined, so that its uses are not reported too
        try:
            line.require("=", f"= after {name.text}")
            position = self._condition(line, 0)
        finally:
            self.named[name.key] = position

    def _clause(self, word: str, line: Line) -> None:
        if not self.rules:
            raise line.fault(f"'{word}' belongs to a rule; put a line above it: activity \"Its name\"")
        if not self._open:
            raise line.fault(f"'{word}' is cut off from its rule by a 'let'; move that above the rule")
        rule = self.rules[-1]
        if word in rule.given and word != "then":
            raise line.fault(f"this rule already has '{word}'; join the two, or begin another rule")
        if word == "then" and "start" not in rule.given:
            raise line.fault("'then' is a later step; put a 'start' line above it")
        if word in ("start", "while") and rule.given.keys() & {"start", "while"}:
            raise line.fault("a rule has 'start' or 'while', not both; remove one")
        rule.given[word] = -1
        if word in _CONDITIONS:
            rule.given[word] = self._condition(line, 0)
        elif word in _DURATIONS:
            rule.given[word] = line.duration()
        else:
            rule.given[word] = int(line.match("-?[0-9]{1,2}", "a whole number from -99 to 99")[0])
        if word in ("while", "start", "then"):
            rule.steps.append(rule.given[word])

    def _add(self, condition: Condition) -> int:
        return self.conditions.setdefault(condition, len(self.conditions))

    def _count(self, line: Line) -> None:
        self._terms += 1
        if self._terms > MOST_TERMS:
            raise line.fault(f"a rule set may have {MOST_TERMS:,} terms; name what repeats with 'let'")

    def _joined(self, line: Line, separator: str, kind: str, part: Callable[[], int]) -> int:
        parts = [part()]
        while line.accept(separator):
            parts.append(part())
        return parts[0] if len(parts) == 1 else self._add(Condition(kind, tuple(parts)))

    def _condition(self, line: Line, depth: int) -> int:
        def every() -> int:
            return self._joined(line, "and", "all", lambda: self._term(line, depth))

        return self._joined(line, "or", "any", every)

    def _term(self, line: Line, depth: int) -> int:
        if depth > DEEPEST:
            raise line.fault(f"a condition may nest {DEEPEST} deep; name a part of it with 'let'")
        if line.accept("not"):
            self._count(line)
            return self._add(Condition("not", (self._term(line, depth + 1),)))
        term = self._suffixed(line, depth)
        if line.accept("since"):
            return self._add(Condition("since", (term, self._term(line, depth + 1))))
        return term

    def _suffixed(self, line: Line, depth: int) -> int:
        term = self._atom(line, depth)
        while suffix := line.accept(*_SUFFIXES):
            self._count(line)
            term = self._add(
                Condition(suffix, (term,), (line.duration(),) if suffix in ("within", "for") else ())
            )
        return term

    def _atom(self, line: Line, depth: int) -> int:
        self._count(line)
        if kind := line.accept("any", "all"):
            line.require("(", f"a list, as in {kind}(Fridge, Stove)")
            inner = self._joined(line, ",", kind, lambda: self._condition(line, depth + 1))
            line.require(")", "a comma or ) (quote names with spaces)")
            return inner
        if line.accept("("):
            inner = self._condition(line, depth + 1)
            line.require(")", "'and', 'or' or ) (quote names with spaces)")
            return inner
        if line.accept("time"):
            begin = line.time_of_day() % DAY
            line.require("to", "'to', as in: time 22:00 to 07:00")
            if (end := line.time_of_day()) == begin:
                raise line.fault("the two times are the same; the whole day is 00:00 to 24:00")
            return self._add(Condition("time", times=(begin, end)))
        if line.accept("part"):
            tag = fold(line.name("a part of the day, such as morning").text)
            if tag not in PARTS and (near := closest(tag, PARTS, 0.8)):
                raise line.fault(f"there is no part of the day {quote(tag)}; did you mean {quote(near)}?")
            return self._add(Condition("part", name=tag))
        if line.accept("doing"):
            return self._doing(line)
        if line.next in _RESERVED:
            raise line.expected("a sensor or a condition (quote a sensor of this name)")
        name = line.name("a sensor or a condition")
        if name.key in self.named:
            return self.named[name.key]
        self.sensors.append((name.text, line.number))
        return self._add(Condition("sensor", name=fold(name.text)))

    def _doing(self, line: Line) -> int:
        activity = line.name("the name of an activity with a rule above").text
        above = [rule.activity for rule in self.rules[: len(self.rules) - self._open]]
        if rules := tuple(i for i, each in enumerate(above) if fold(each) == fold(activity)):
            return self._add(Condition("doing", rules))
        advice = suggest(activity, above, "move its rule above this one")
        raise line.fault(f"{quote(activity)} has no rule above the current one; {advice}")


def _lack(rule: Rule) -> str:
    if not rule.steps:
        return "never begins; add a 'start' or a 'while' line"
    if not rule.given.keys() & {"while", "end", "timeout"}:
        return "never ends; add an 'end' or a 'timeout' line, or write 'while' for 'start'"
    if "then" not in rule.given and rule.given.keys() & {"reset", "remember"}:
        return "has no steps to remember or reset; add a 'then' line, or use 'end' or 'timeout'"
    return ""
