"""An entry as both the leaderboard and its own page show it."""

from math import isclose
from typing import Any

from adlbench.metrics import METRICS, metric_value
from benchmark_site import access
from benchmark_site.benchmarks.models import Benchmark, Entry
from benchmark_site.jobs.status import waiting_reasons


def entry_rows(visitor: access.Visitor, benchmark: Benchmark, entries: list[Entry]) -> list[dict[str, Any]]:
    controllable = access.controllable(visitor, benchmark.dataset, entries)
    waiting = waiting_reasons(entries)
    return [
        {"entry": entry, "controllable": entry.pk in controllable, "waiting": waiting.get(entry.pk)}
        for entry in entries
    ]


def entry_scores(entry: Entry, best: dict[str, float | None]) -> list[tuple[str, float, bool]]:
    """Each metric's name and value, and whether no entry beats it."""
    if entry.metrics is None:
        return []
    values = {name: metric_value(entry.metrics, name) for name in METRICS}
    return [(name, value, isclose(value, best.get(name) or 0)) for name, value in values.items()]
