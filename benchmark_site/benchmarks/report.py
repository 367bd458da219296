"""What an entry's page shows."""

from typing import Any

from django.core.exceptions import PermissionDenied

from benchmark_site import access
from benchmark_site.benchmarks import charts, configuration, leaderboard
from benchmark_site.benchmarks.models import Entry
from benchmark_site.benchmarks.rows import entry_rows, entry_scores
from benchmark_site.mistakes.analysis import Analysis, analyse
from benchmark_site.mistakes.colours import colours_of
from benchmark_site.mistakes.reproduction import reproduction

COMMONEST = 5  # mistakes that are listed under the matrix


def report(visitor: access.Visitor, entry: Entry, view: str | None) -> dict[str, Any]:
    benchmark = entry.benchmark
    [context] = entry_rows(visitor, benchmark, [entry])
    context |= {"benchmark": benchmark}
    if entry.method:
        context |= {
            "parameters": configuration.parameters(entry),
            "chosen": configuration.chosen(entry),
            "reproduction": reproduction(entry),
        }
    if entry.status != Entry.Status.DONE:
        return context
    rivals = leaderboard.ranked(benchmark).filter(self_reported=entry.self_reported)
    ranks = dict(rivals.values_list("pk", "rank"))  # type: ignore[misc]
    context |= {
        "rank": ranks[entry.pk],
        "ranked": sum(rank is not None for rank in ranks.values()),
        "scores": entry_scores(entry, {}),
    }
    try:
        analysis = analyse(visitor, entry)
    except PermissionDenied:
        return context | {"hidden": True}
    return context | _details(analysis, view if view in charts.MATRIX_VIEWS else "recall")


def _details(analysis: Analysis, view: str) -> dict[str, Any]:
    colours, events = colours_of(analysis.entry.benchmark, analysis.classes), analysis.events()
    return {
        "view": view,
        "views": charts.MATRIX_VIEWS,
        "classes": analysis.classes,
        "matrix": charts.confusion_matrix(analysis.pooled, analysis.classes, colours, view),
        "commonest": analysis.commonest_mistakes(COMMONEST),
        "activities": [row | {"colour": colours[row["activity"]]} for row in analysis.by_activity()],
        "events": [
            (row["activity"], colours.get(row["activity"]), [f"{row[kind]:,}" for kind in events["total"]])
            for row in events["activities"]
        ]
        + [("All, with idle", None, [f"{count:,}" for count in events["total"].values()])],
        "daily_chart": charts.daily_scores(analysis.days, analysis.counts),
        "days": analysis.by_day(),
    }
