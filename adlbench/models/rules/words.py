"""One line of a rule set, as words to take from left to right."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple

from adlbench.clock import DAY, HOUR, MINUTE, SECOND
from adlbench.errors import InputError

LONGEST_DURATION = 30 * DAY
LONGEST_NAME = 500
_WORD = re.compile(r"""#.*|["“”]((?:[^"“”]|["“”]{2})*+)["“”]|([(),=]|[^\s(),="“”#]+)|(["“”])""")
_UNITS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), SECOND),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), MINUTE),
    **dict.fromkeys(("h", "hour", "hours"), HOUR),
    **dict.fromkeys(("d", "day", "days"), DAY),
}


def fold(name: str) -> str:
    """What names are compared by."""
    return " ".join(re.sub("[“”]", '"', name).casefold().split())


def quote(name: str) -> str:
    return '"' + re.sub('["“”]', '""', " ".join(name.split())) + '"'


def closest(name: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    by_fold = {fold(each): each for each in known}
    return next((by_fold[near] for near in get_close_matches(fold(name), by_fold, 1, likeness)), None)


def suggest(name: str, known: Iterable[str], otherwise: str) -> str:
    near = closest(name, known)
    return f"did you mean {quote(near)}?" if near else otherwise


class Word(NamedTuple):
    text: str
    quoted: bool

    @property
    def key(self) -> str:
        """What it is as a word of the language; a quoted one is none."""
        return "" if self.quoted else self.text.casefold()


class Line:
    def __init__(self, text: str, number: int) -> None:
        self.number = number
        self.words: list[Word] = []  # the next one is last
        self.unclosed = False
        for match in _WORD.finditer(text):
            quoted, bare, stray = match.groups()
            self.unclosed |= bool(stray)
            if quoted is not None or bare:
                self.words.append(Word(bare or re.sub('["“”]{2}', '"', quoted), not bare))
        self.words.reverse()

    def fault(self, cause: str) -> InputError:
        return InputError(cause, line=self.number)

    def expected(self, what: str) -> InputError:
        found = f"not {quote(self.words[-1].text[:40])}" if self.words else "but the line ends"
        return self.fault(f"expected {what}, {found}")

    @property
    def next(self) -> str:
        return self.words[-1].key if self.words else ""

    def accept(self, *keys: str) -> str:
        return self.words.pop().key if self.next in keys else ""

    def require(self, key: str, what: str) -> None:
        if not self.accept(key):
            raise self.expected(what)

    def name(self, what: str) -> Word:
        if not self.words or self.next in ("(", ")", ",", "=") or not self.words[-1].text.strip():
            raise self.expected(what)
        if len(self.words[-1].text) > LONGEST_NAME:
            raise self.fault(f"a name may have {LONGEST_NAME} characters; use the id")
        return self.words.pop()

    def match(self, pattern: str, what: str) -> re.Match[str]:
        if not (match := re.fullmatch(pattern, self.next)):
            raise self.expected(what)
        self.words.pop()
        return match

    def duration(self) -> int:
        what = "a duration such as 30 s, 5 min or 2 h"
        number, unit = self.match(r"([0-9]{1,9}(?:\.[0-9]{1,9})?)([a-z]*)", what).groups()
        if (unit := unit or self.accept(*_UNITS)) not in _UNITS:
            raise self.fault(f"give {number} one of the units s, min, h and d")
        if not 0 < (duration := round(float(number) * _UNITS[unit])) <= LONGEST_DURATION:
            raise self.fault(f"a duration must be above 0 and at most {LONGEST_DURATION // DAY} d")
        return duration

    def time_of_day(self) -> int:
        hour, minute = self.match(
            r"([01]?[0-9]|2[0-3]|24(?=:00)):([0-5][0-9])", "a time such as 07:30"
        ).groups()
        return int(hour) * HOUR + int(minute) * MINUTE
