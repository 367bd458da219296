"""Boards, suites and confusion matrices as files, for pages and REST alike."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, get_args

from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from adlbench.errors import InputError
from adlbench.metrics import METRICS, metric_value
from benchmark_site import access
from benchmark_site.benchmarks import leaderboard, results
from benchmark_site.benchmarks.models import Benchmark, Entry
from benchmark_site.challenges import gate
from benchmark_site.comparisons import evidence
from benchmark_site.conflicts import Conflict
from benchmark_site.publishing.models import Suite
from benchmark_site.publishing.sheets import Sheet
from benchmark_site.publishing.suites import Standings, full_name

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Picture = Literal["svg", "png"]
Format = Literal["csv", "json", "tex", "svg", "png"]
TYPES = {
    "csv": "text/csv; charset=utf-8",
    "json": "application/json",
    "tex": "application/x-tex",
    "svg": "image/svg+xml",
    "png": "image/png",
}
WITH_INTERVALS = 100  # of a board's first entries: each needs its counts read and resampled


def title(benchmark: Benchmark) -> str:
    simulated = " (simulated)" * benchmark.dataset.summary["simulated"]
    return f"{benchmark.dataset}{simulated}, {benchmark}"


def _file(name: str, kind: str, sheet: Sheet | None, draw: Callable[[Any], "Figure"]) -> HttpResponse:
    if kind in get_args(Picture):
        from benchmark_site.publishing import figures  # Matplotlib takes half a second to import

        content = figures.save(draw(figures), kind)
    elif sheet and kind in TYPES:
        content = getattr(sheet, kind)()
    else:
        raise InputError(f"The format must be one of: {', '.join(TYPES if sheet else get_args(Picture))}.")
    disposition = content_disposition_header(True, f"{slugify(name)[:80] or 'export'}.{kind}")
    return HttpResponse(content, TYPES[kind], headers={"Content-Disposition": disposition})


def board(
    visitor: access.Visitor,
    benchmark: Benchmark,
    kind: str,
    metric: str | None,
    mode: str | None,
    source: str,
) -> HttpResponse:
    """The scored entries, as the board ranks them."""
    metric = leaderboard.checked_metric(benchmark, metric)
    entries: list[Any] = [
        each for each in leaderboard.ranked(benchmark, metric, mode, source) if each.metrics
    ]
    if not entries:
        raise Conflict("There are no scores to export yet.")
    found = evidence.assess(benchmark, entries[:WITH_INTERVALS], metric, visitor=visitor, mode=mode)
    intervals = {pk: standing.interval for pk, standing in found.standings.items()} if found else {}
    rows: list[dict[str, Any]] = [
        {"rank": entry.rank, "id": entry.pk, "name": entry.name, "label": full_name(entry)}
        | {
            "owner": entry.owner and entry.owner.username,
            "online": entry.online,
            "self_reported": entry.self_reported,
        }
        | {name: metric_value(entry.metrics, name) for name in METRICS}
        | dict(zip(("interval_low", "interval_high"), intervals.get(entry.pk) or (None, None), strict=True))
        for entry in entries
    ]
    sheet = Sheet(
        f"{title(benchmark)}. Scores in percent, ranked by {METRICS[metric].title}.",
        rows,
        [name for name in rows[0] if name != "label"],
        ["#", "Entry", *(about.title for about in METRICS.values())],
        [[row[name] for name in METRICS] for row in rows],
    )
    points = [(row["label"], row[metric], intervals.get(row["id"])) for row in rows]
    return _file(
        title(benchmark),
        kind,
        sheet,
        lambda draw: draw.ranking(title(benchmark), METRICS[metric].title, points),
    )


def matrix(visitor: access.Visitor, entry: Entry, kind: str) -> HttpResponse:
    if not gate.sees_truth(visitor, entry.benchmark):
        raise PermissionDenied("This challenge's labels are hidden, and a confusion matrix would imply them.")
    if entry.metrics is None:
        raise Conflict("This entry has no scores.")
    classes, counts = results.scored_classes(entry.benchmark), results.day_counts(entry)[1].sum(axis=0)
    heading = f"{entry.name}: {title(entry.benchmark)}"
    return _file(f"{entry.name} confusion", kind, None, lambda draw: draw.confusion(heading, classes, counts))


def suite(suite: Suite, standings: Standings, kind: str) -> HttpResponse:
    """The methods that are scored on every board."""
    if standings.test is None:
        raise Conflict("There is nothing to rank until two methods are scored on every board.")
    ranked, homes = standings.ranked, [f"{title(board)} ({board.pk})" for board in standings.boards]
    # A heading that begins with a word cannot be a formula.
    columns = [f"score on {home}" for home in homes]
    rows = [
        {"rank": row.rank, "label": row.label, "mean_rank": row.mean_rank}
        | dict(zip(columns, row.scores, strict=True))
        for row in ranked
    ]
    sheet = Sheet(
        f"{suite}. Mean ranks, and scores in percent. "
        f"The critical difference is {standings.test.critical_difference:.2f}.",
        rows,
        list(rows[0]),
        ["#", "Method", "Mean rank", *map(title, standings.boards)],
        [[row.mean_rank, *row.scores] for row in ranked],
        lowest_is_best=1,
    )
    points = [(row.label, row.mean_rank) for row in ranked]
    return _file(suite.name, kind, sheet, lambda draw: draw.critical_difference(points, standings.test))
