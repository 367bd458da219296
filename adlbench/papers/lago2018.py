"""Table 2 of Lago and Inoue (2018), on the UCAmI Cup's training days."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from threadpoolctl import threadpool_limits

from adlbench.method import Method
from adlbench.models.hybrid import Hybrid, HybridParameters
from adlbench.papers.paper import Cell, Home, Paper, Progress, Report, Table, Verdict
from adlbench.protocols import Protocol, prepare
from adlbench.recording import Recording
from adlbench.run import Run

CITATION = (
    "Lago and Inoue, A Hybrid Model Using Hidden Markov Chain and Logic Model for Daily Living Activity "
    "Recognition, Proceedings 2(19) 1266, 2018."
)
TEST_DAY = "2017-11-15"
# Accuracy with the rules and without. The paper has no figure without them for its test day.
VALIDATION = {"morning": (0.654, 0.63), "afternoon": (0.608, 0.55), "evening": (0.594, 0.65)}
TEST = {"morning": (0.648, None), "afternoon": (0.71, None), "evening": (0.683, None)}
NOTES = [
    "Accuracy is the cup's: a slot is right if the top label is one of its labels. Validation is the mean of "
    "six days, each left out in turn; 15 November is in none of their training days.",
    "The paper chose its networks on the validation days themselves. Ours are chosen within each fold's "
    "training days.",
    "Its rules are not published. Ours were written from the same descriptions and fitted to the six "
    "validation days, as were the network's defaults, so only 15 November is unseen.",
]


def _accuracies(run: Run, held_out: int, test_day: int) -> dict[str, list[float]]:
    """For each part of one day, with the rules and without, from one fit."""
    train = [n for n, span in enumerate(run.task.spans) if span.day not in (held_out, test_day)]
    with threadpool_limits(1):
        hybrid = Hybrid(HybridParameters(), run.setting)
        hybrid.fit([run.sequences[n] for n in train], [run.labels[n] for n in train])
    accuracies: dict[str, list[float]] = defaultdict(list)
    for sequence in (each for each in run.sequences if each.day == held_out):
        for model in (hybrid, hybrid.base):
            (predicted,) = model.predict([sequence])
            right = predicted == run.task.scored_truth(sequence.span, predicted)
            accuracies[str(sequence.tag)].append(float(right.mean()))
    return accuracies


def _table(
    title: str, ours: dict[str, list[float]], published: Mapping[str, tuple[float, float | None]]
) -> Table:
    rows: list[list[Cell]] = [
        [part.capitalize(), ours[part][0], with_rules, ours[part][1], without]
        for part, (with_rules, without) in published.items()
    ]
    figures = ["With rules", "Published with", "Without rules", "Published without"]
    return Table(title, ["Part of the day"], figures, rows)


def _run(homes: dict[str, Recording], jobs: int, progress: Progress) -> Report:
    from joblib import Parallel, delayed

    run = Run(prepare(homes["UCAmI"], Protocol(rules="ucami")), Method.resolve("hybrid"))
    count, test_day = len(run.task.days), run.task.days.index(TEST_DAY)
    days = []
    progress(0, count)
    for day in Parallel(jobs, return_as="generator")(
        delayed(_accuracies)(run, n, test_day) for n in range(count)
    ):
        days.append(day)
        progress(len(days), count)
    test = days.pop(test_day)
    validation = {part: np.mean([day[part] for day in days], axis=0).tolist() for part in VALIDATION}
    verdicts = [
        Verdict(
            f"The hybrid reaches the published validation accuracy in the {part}",
            validation[part][0] >= published,
            f"{100 * validation[part][0]:.1f} against {100 * published:.1f}",
        )
        for part, (published, _) in VALIDATION.items()
    ]
    tables = [
        _table("Table 2: validation", validation, VALIDATION),
        _table("Table 2: 15 November", test, TEST),
    ]
    return Report(CITATION, tables, verdicts, NOTES)


def _has_the_training_days(recording: Recording) -> bool:
    if recording.slots["activity"].is_null().all():
        return False
    task = prepare(recording, Protocol(rules="ucami"))
    return TEST_DAY in task.days and (len(task.days), len(task.spans)) == (7, 21)


HOME = Home(
    "the UCAmI Cup's 7 training days with time-slots training.csv, from ceatic.ujaen.es/ujami",
    "ucami",
    _has_the_training_days,
)
PAPER = Paper({"UCAmI": HOME}, _run)
