"""Intervals for some of a board's entries, and whether each can be told from its leader."""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from typing import NamedTuple

from django.core.cache.backends.locmem import LocMemCache

from adlbench import statistics
from adlbench.statistics import Interval
from benchmark_site.access import Visitor
from benchmark_site.benchmarks import leaderboard, results
from benchmark_site.benchmarks.models import Benchmark, Entry
from benchmark_site.challenges import gate

remembered = LocMemCache(__name__, {"TIMEOUT": None, "OPTIONS": {"MAX_ENTRIES": 20_000}})  # about 10 MB


class Trial(NamedTuple):
    """What the counts of an entry and its leader alone decide."""

    days: int
    interval: Interval | None
    p_value: float | None


@dataclass(frozen=True)
class Family:
    """Entries that are ranked together, and so are all tested against one leader."""

    self_reported: bool
    leader_id: int
    leader_name: str
    comparisons: int
    days: int

    @property
    def days_needed(self) -> int:
        return statistics.days_needed(max(self.comparisons, 1))

    @property
    def too_few_days(self) -> bool:
        return self.comparisons > 0 and self.days < self.days_needed


@dataclass(frozen=True)
class Standing:
    """All but the interval are None for a leader, and where days are too few to test."""

    interval: Interval | None
    p_value: float | None = None
    corrected_p_value: float | None = None
    tied_with_leader: bool | None = None


@dataclass(frozen=True)
class Evidence:
    standings: dict[int, Standing]  # by the id of each scored entry
    families: dict[bool, Family]  # by `self_reported`

    def about(self, entry: Entry) -> dict[str, Standing | Family | None]:
        return {"standing": self.standings.get(entry.pk), "family": self.families.get(entry.self_reported)}


def assess(
    benchmark: Benchmark, entries: Iterable[Entry], metric: str, *, visitor: Visitor, mode: str | None = None
) -> Evidence | None:
    """None where the labels are hidden from the visitor. `mode` is the one that the entries are ranked in."""
    if not gate.sees_truth(visitor, benchmark):
        return None
    scored = [entry for entry in entries if entry.status == Entry.Status.DONE]
    kinds = {entry.self_reported for entry in scored}
    leaders = leaderboard.leader_of_each_kind(benchmark, metric, mode)
    leaders = [leader for leader in leaders if leader.self_reported in kinds]
    # A leader may stand on another page, and its counts need no more than its id.
    heads = {
        each.self_reported: Entry(pk=each.pk, benchmark=benchmark, created_at=each.created_at)
        for each in leaders
    }
    pairs = {head.pk: (head, head) for head in heads.values()}
    pairs |= {entry.pk: (entry, heads.get(entry.self_reported, entry)) for entry in scored}
    trials = _trials(benchmark, pairs, metric)
    families = {
        each.self_reported: Family(
            each.self_reported, each.pk, each.name, each.size - 1, trials[each.pk].days
        )
        for each in leaders
    }

    def standing(entry: Entry) -> Standing:
        (_, interval, p), family = trials[entry.pk], families.get(entry.self_reported)
        if not family or p is None or family.too_few_days:
            return Standing(interval)
        corrected = statistics.corrected(p, family.comparisons)
        return Standing(interval, p, corrected, corrected > statistics.ALPHA)

    return Evidence({entry.pk: standing(entry) for entry in scored}, families)


def _trials(benchmark: Benchmark, pairs: dict[int, tuple[Entry, Entry]], metric: str) -> dict[int, Trial]:
    """For each entry and its leader. Scored entries never change, so a pair is resampled only once."""
    days = results.shown_days(benchmark)
    setting = sha256(repr([benchmark.dataset.key, metric, days]).encode()).hexdigest()
    # A restored backup can bring an id again, but not with the same time.
    keys = {
        pk: ":".join([setting, *(f"{each.pk}@{each.created_at.timestamp()}" for each in pair)])
        for pk, pair in pairs.items()
    }
    known = remembered.get_many(keys.values())
    missing = [pair for pk, pair in pairs.items() if keys[pk] not in known]
    wanted = {entry.pk: entry for pair in missing for entry in pair}
    tallies = {
        pk: statistics.tallies(counts, metric)
        for pk, (_, counts) in zip(wanted, results.day_counts_of(list(wanted.values()), days), strict=True)
    }
    for entry, leader in missing:
        own, best = tallies[entry.pk], tallies[leader.pk]
        # An entry that was withdrawn since it was listed has no days left.
        testable = entry.pk != leader.pk and len(own) == len(best) > 0
        p = statistics.p_value(best, own, metric) if testable else None
        known[keys[entry.pk]] = trial = Trial(len(own), statistics.interval(own, metric), p)
        remembered.set(keys[entry.pk], trial)
    return {pk: known[key] for pk, key in keys.items()}
