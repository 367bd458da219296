"""A benchmark's tables and an entry's predictions, as responses for pages and REST alike."""

from collections.abc import Callable
from functools import partial
from tempfile import TemporaryFile
from typing import IO, get_args

from django.core.exceptions import PermissionDenied
from django.http import FileResponse

from adlbench.protocols import Task
from adlbench.submission import tables
from adlbench.submission.names import ClassNames
from benchmark_site.access import Visitor
from benchmark_site.benchmarks.models import Benchmark, Entry
from benchmark_site.benchmarks.results import read_predictions, scoring_task
from benchmark_site.benchmarks.services import task_of
from benchmark_site.challenges import gate
from benchmark_site.conflicts import Conflict

TABLES: dict[str, Callable[[Task], tables.Pieces]] = {
    "template": tables.template,
    "folds": tables.folds,
    "slices": tables.slices,
}
KINDS: tuple[tables.Kind, ...] = get_args(tables.Kind)
DEFAULT_REPRESENTATION = "changepoint"
_TYPES = {"csv": "text/csv; charset=utf-8", "parquet": "application/vnd.apache.parquet"}


def table(benchmark: Benchmark, name: str, kind: tables.Kind) -> FileResponse:
    task = task_of(benchmark)
    revealed = name == "slices" and task.hidden and not gate.is_challenge(benchmark)
    pieces = tables.slices(task, scoring_task(benchmark)) if revealed else TABLES[name](task)
    return _table(benchmark, pieces, f"benchmark-{benchmark.pk}-{name}", kind)


def features(benchmark: Benchmark, representation: str, kind: tables.Kind) -> FileResponse:
    # In a query, a + that was not escaped arrives as a space.
    name = representation.replace(" ", "+")
    pieces = tables.features(task_of(benchmark), name)
    return _table(benchmark, pieces, f"benchmark-{benchmark.pk}-{name}", kind)


def cup_template(benchmark: Benchmark) -> FileResponse:
    if benchmark.protocol["rules"] != "ucami":
        raise Conflict("Only a benchmark under the ucami rules has a template in the cup's layout.")
    names = ClassNames(task_of(benchmark), benchmark.dataset.recording)
    return _response(partial(tables.write_cup_template, names), f"benchmark-{benchmark.pk}-cup", "csv")


def predictions(visitor: Visitor, entry: Entry) -> FileResponse:
    theirs = visitor.is_authenticated and entry.owner_id == visitor.pk
    if not theirs and not gate.sees_truth(visitor, entry.benchmark):
        raise PermissionDenied("While the labels are hidden, so are other people's predictions.")
    if entry.status != Entry.Status.DONE:
        raise Conflict("Only an entry that is done has predictions.")
    pieces = tables.predictions(task_of(entry.benchmark), read_predictions(entry))
    return _table(entry.benchmark, pieces, f"entry-{entry.pk}-predictions", "csv")


def _table(benchmark: Benchmark, pieces: tables.Pieces, stem: str, kind: tables.Kind) -> FileResponse:
    zone = task_of(benchmark).timeline.zone
    return _response(lambda file: tables.write(pieces, file, kind, zone), stem, kind)


def _response(write: Callable[[IO[bytes]], None], stem: str, kind: tables.Kind) -> FileResponse:
    file = TemporaryFile()  # noqa: SIM115, the response closes it
    write(file)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{stem}.{kind}", content_type=_TYPES[kind])
