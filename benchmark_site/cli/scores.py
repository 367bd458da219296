"""A cross-validation's result, for the terminal."""

from collections import Counter
from typing import TYPE_CHECKING

from benchmark_site.cli.output import percent, say, show_table

if TYPE_CHECKING:
    from adlbench.evaluation import Result
    from adlbench.recording import Recording


def show_result(result: "Result", recording: "Recording") -> None:
    from adlbench.metrics import METRICS, metric_value
    from adlbench.protocols.wording import title

    method, task = result.method, result.task
    size = f"{len(result.folds)} folds, {result.counts.sum():,} slices"
    say(f"{method.name}, {'online' if method.online else 'offline'}: {recording.origin.name}", "bold")
    say(f"{title(task.protocol, recording)}: {size}, {result.seconds:.2f} s")
    if task.mislabelled is not None:
        say(f"Slicing mislabels {task.mislabelled:.2%} of the time.")
    if repairs := recording.origin.report.height:
        say(f"The import report has {repairs:,} notes, which `adlbench inspect` shows.")
    scores = ((metric.title, percent(metric_value(result.metrics, name))) for name, metric in METRICS.items())
    show_table(["Metric"], ["%"], scores)
    activities = (
        (name, slices, *map(percent, rest)) for name, slices, *rest in result.per_activity.iter_rows()
    )
    show_table(["Activity"], ["Slices", "Precision", "Recall", "F1"], activities)
    if chosen := Counter((key, str(value)) for fold in result.folds for key, value in fold.chosen.items()):
        show_table(
            ["Chosen on training days", "Value"],
            ["Folds"],
            ((*pair, n) for pair, n in sorted(chosen.items())),
        )
