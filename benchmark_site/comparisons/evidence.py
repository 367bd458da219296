"""Intervals for some of a board's entries, and whether each can be told from its leader."""

from collections.abc import Iterable
from dataclasses import dataclass

from adlbench import statistics
from adlbench.statistics import Interval
from benchmark_site.access import Visitor
from benchmark_site.benchmarks import leaderboard, results
from benchmark_site.benchmarks.models import Benchmark, Entry
from benchmark_site.challenges import gate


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
    wanted = {leader.pk: Entry(pk=leader.pk, benchmark=benchmark) for leader in leaders}
    wanted |= {entry.pk: entry for entry in scored}
    tallies = {
        pk: statistics.tallies(counts, metric)
        for pk, (_, counts) in zip(wanted, results.day_counts_of(list(wanted.values())), strict=True)
    }
    families = {
        each.self_reported: Family(
            each.self_reported, each.pk, each.name, each.size - 1, len(tallies[each.pk])
        )
        for each in leaders
    }

    def standing(entry: Entry) -> Standing:
        own, family = tallies[entry.pk], families.get(entry.self_reported)
        interval = statistics.interval(own, metric)
        # An entry that was withdrawn since it was listed has no days left, and perhaps no family.
        if not family or entry.pk == family.leader_id or family.too_few_days or len(own) != family.days:
            return Standing(interval)
        p = statistics.p_value(tallies[family.leader_id], own, metric)
        corrected = statistics.corrected(p, family.comparisons)
        return Standing(interval, p, corrected, corrected > statistics.ALPHA)

    return Evidence({entry.pk: standing(entry) for entry in scored}, families)
