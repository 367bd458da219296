"""What a live home's page and its REST routes tell: the present, and a day against the usual."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from adlbench.arrays import Floats, Ints
from adlbench.clock import DAY, SECOND
from adlbench.errors import InputError
from benchmark_site.live import hearing, times
from benchmark_site.live.labelling import NO_SLICES, Labeller
from benchmark_site.live.models import UNKNOWN, LiveHome
from benchmark_site.recognisers.services import why_unusable

USUAL_DAYS = 14
LEAST_KNOWN = 0.9  # of its time, for a day to count towards the usual


class Course(NamedTuple):
    """Pieces of time without a gap: slices, and between them what is unknown."""

    edges: Ints  # (pieces + 1,)
    label: Ints  # (pieces,), where the last class is unknown
    probability: Floats  # (pieces,), NaN where there is none

    def spent(self, start: int, end: int, classes: int) -> Floats:
        return np.bincount(self.label, np.diff(self.edges.clip(start, end)), classes) / SECOND

    def runs(self) -> "Course":
        """Neighbours with one label as one piece, with their mean probability."""
        heads, lengths = np.flatnonzero(np.diff(self.label, prepend=-1)), np.diff(self.edges)
        mean = np.add.reduceat(self.probability * lengths, heads) / np.add.reduceat(lengths, heads)
        return Course(np.append(self.edges[heads], self.edges[-1]), self.label[heads], mean)


@dataclass(frozen=True)
class Monitor:
    """A home as it is seen at one moment."""

    home: LiveHome
    now: int

    @cached_property
    def labeller(self) -> Labeller | None:
        return Labeller.of(self.home)

    @cached_property
    def classes(self) -> list[str]:
        return [*(self.labeller.recogniser.classes if self.labeller else ()), UNKNOWN]

    @cached_property
    def gateway(self) -> str:
        """`behind` is in touch, but is sending an earlier time."""
        if self.home.heard_at is None:
            return "never_heard"
        if hearing.heard(self.home, self.now, self.now + 1, self.now):
            return "live"
        in_touch = self.now - self.home.heard_at <= self.home.silence
        return "behind" if in_touch and self.home.reached else "silent"

    @property
    def _reached(self) -> int | None:
        return self.home.reached if self.gateway == "behind" else None

    def course(self, start: int, end: int) -> Course:
        """A slice is known if the gateway was listening in any part of it."""
        length = self.labeller.length if self.labeller else 0
        heard = hearing.heard(self.home, start - length, end + length, self.now)
        wanted = [(max(first, start), min(last, end)) for first, last in heard]
        slices = self.labeller.slices(wanted, self.now) if self.labeller and heard else NO_SLICES
        opens, closes = np.array([*heard, (2**62, 2**62)]).T
        starts = slices["start"]
        known = opens[np.searchsorted(closes, starts, side="right")] < starts + length
        slices = slices[known & (starts + length > start) & (starts < end)]
        starts = slices["start"]
        edges = np.unique(np.concatenate([[start, end], starts, starts + length]).clip(start, end))
        label, probability = np.full(len(edges) - 1, len(self.classes) - 1), np.full(len(edges) - 1, np.nan)
        pieces = np.searchsorted(edges, np.maximum(starts, start))
        label[pieces], probability[pieces] = slices["label"], slices["probability"]
        return Course(edges, label, probability)

    def _at(self, time: int) -> dict[str, Any]:
        course = self.course(time - DAY, time + 1)
        began = course.runs().edges[-2]
        told = course.label[-1] < len(self.classes) - 1 and began > time - DAY
        return {
            "time": self._iso(time),
            "activity": self.classes[course.label[-1]],
            "probability": _share(course.probability[-1]),
            "since": self._iso(began) if told else None,
        }

    def present(self) -> dict[str, Any]:
        home, labeller = self.home, self.labeller
        state = {"time": self._iso(self.now), "activity": UNKNOWN, "probability": None, "since": None}
        if self.gateway == "live":
            state = self._at(self.now)
        refused = home.refused_at is not None and self.now - home.refused_at < DAY
        return state | {
            "why_unknown": self._why_unknown() if state["activity"] == UNKNOWN else None,
            "gateway": self.gateway,
            "last_heard": self._iso(home.heard_at),
            "reached": self._at(self._reached) if self._reached else None,
            "unknown_sensors": labeller.unknown_sensors if labeller else [],
            "silent_sensors": labeller.silent_sensors if labeller else [],
            "last_refusal": {"time": self._iso(home.refused_at), "reason": home.refusal} if refused else None,
        }

    def _why_unknown(self) -> str:
        home = self.home
        if self.gateway == "never_heard":
            return "No gateway has been heard yet."
        if self.gateway == "behind":
            return "The gateway is sending an earlier time."
        if self.gateway == "silent" and home.reached is None:
            return "The gateway's last events were refused."
        if self.gateway == "silent":
            return f"The gateway has been silent for over {home.silence_minutes} min."
        if home.model is None:
            return "The home has no model yet. Its events and annotations are being kept."
        if self.labeller is None:
            return why_unusable(home.model)
        return "No sensor that the model knows has reported yet."

    @property
    def today(self) -> date:
        return times.local(self.now, self.home.zone).date()

    def chosen_day(self, text: str) -> date:
        """By default today, or the day that a gateway has reached which is sending the past."""
        if not text:
            return times.local(self._reached or self.now, self.home.zone).date()
        try:
            day = date.fromisoformat(text)
        except ValueError:
            raise InputError(f"{text[:40]!r} is not a date such as 2024-01-31.") from None
        if not times.FIRST_DAY <= day <= self.today:
            raise InputError(f"Choose a day from {times.FIRST_DAY} to {self.today}.")
        return day

    def so_far(self, day: date) -> tuple[int, int]:
        """From the day's start to its end, or to as much of it as there has been."""
        start, end = times.bounds(day, self.home.zone)
        if self._reached and start <= self._reached < end:  # batches may come in any order
            heard = hearing.heard(self.home, start, end, self.now)
            return start, max([self._reached + 1, *(last for _, last in heard)])
        return start, min(end, self.now + 1)

    def intervals(self, day: date) -> list[dict[str, Any]]:
        edges, labels, shares = self.course(*self.so_far(day)).runs()
        return [
            {
                "start": self._iso(start),
                "end": self._iso(end),
                "activity": self.classes[label],
                "probability": _share(share),
            }
            for start, end, label, share in zip(edges[:-1], edges[1:], labels, shares, strict=True)
        ]

    def totals(self, day: date) -> dict[str, Any]:
        """Time per activity, and its mean over earlier days up to the same time on the clock."""
        zone, count = self.home.zone, len(self.classes)
        start, end = self.so_far(day)
        whole = end == times.bounds(day, zone)[1]
        earlier = [day - timedelta(n) for n in range(USUAL_DAYS, 0, -1)]
        course = self.course(times.moment(earlier[0], zone), end)
        alike = []
        for each in earlier:
            first, last = times.bounds(each, zone)
            last = last if whole else times.moment(each, zone, times.local(end, zone).time())
            spent = course.spent(first, last, count)
            if spent[:-1].sum() > LEAST_KNOWN * spent.sum():
                alike.append(spent)
        usual = np.mean(alike, axis=0).round().astype(int).tolist() if alike else [None] * count
        seconds = course.spent(start, end, count).round().astype(int).tolist()
        return {
            "day": day,
            "until": self._iso(end),
            "whole": whole,
            "usual_days": len(alike),
            "activities": [
                {"activity": name, "seconds": spent, "usual_seconds": mean}
                for name, spent, mean in zip(self.classes, seconds, usual, strict=True)
            ],
        }

    def _iso(self, time: Any) -> str | None:
        return None if time is None else times.iso(time, self.home.zone)


def _share(probability: float) -> float | None:
    return None if np.isnan(probability) else round(float(probability), 4)
