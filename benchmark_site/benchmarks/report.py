"""What an entry's page shows."""

from typing import Any

from adlbench.metrics import class_scores, day_scores
from benchmark_site import access
from benchmark_site.benchmarks import charts, configuration, leaderboard, results
from benchmark_site.benchmarks.models import Entry
from benchmark_site.benchmarks.rows import entry_rows, entry_scores
from benchmark_site.challenges import gate
from benchmark_site.mistakes.colours import colours_of


def report(visitor: access.Visitor, entry: Entry, view: str | None) -> dict[str, Any]:
    benchmark = entry.benchmark
    [context] = entry_rows(visitor, benchmark, [entry])
    context |= {"benchmark": benchmark, "parameters": configuration.parameters(entry)}
    context["chosen"] = configuration.chosen(entry)
    if entry.status != Entry.Status.DONE:
        return context
    rivals = leaderboard.ranked(benchmark).filter(self_reported=entry.self_reported)
    ranks = dict(rivals.values_list("pk", "rank"))  # type: ignore[misc]
    context |= {
        "rank": ranks[entry.pk],
        "ranked": sum(rank is not None for rank in ranks.values()),
        "scores": entry_scores(entry, {}),
    }
    if not gate.sees_truth(visitor, benchmark):
        return context | {"hidden": True}
    view = view if view in charts.MATRIX_VIEWS else "recall"
    days, counts = results.day_counts(entry)
    classes = results.scored_classes(benchmark)
    pooled, colours = counts.sum(axis=0), colours_of(benchmark, classes)
    activities, daily = class_scores(pooled)._asdict(), day_scores(counts)
    return context | {
        "view": view,
        "views": charts.MATRIX_VIEWS,
        "matrix": charts.confusion_matrix(pooled, classes, colours, view),
        "daily_chart": charts.daily_scores(days, counts),
        "activities": [
            {"name": name, "colour": colours[name]} | _at(index, activities)
            for index, name in enumerate(classes)
        ],
        "days": [
            {"day": day, "slices": int(counts[index].sum())} | _at(index, daily)
            for index, day in enumerate(days)
        ],
    }


def _at(index: int, columns: dict[str, Any]) -> dict[str, Any]:
    return {name: values[index].item() for name, values in columns.items()}
