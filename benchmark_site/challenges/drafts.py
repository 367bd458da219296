"""From a recording and a choice of days to a dataset with a challenge."""

from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import Any, NamedTuple

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from adlbench import archive
from adlbench.errors import InputError, NeedsAnswer, Question
from adlbench.hiding import NO_DAYS, Split, hide, spell
from adlbench.protocols import Task, default_protocols
from adlbench.protocols.hidden import prepare_hidden, with_truth
from adlbench.recording import Recording
from benchmark_site.benchmarks.models import Benchmark
from benchmark_site.benchmarks.services import LONGEST_NAME, benchmark_for
from benchmark_site.challenges.models import Challenge
from benchmark_site.datasets.models import Dataset
from benchmark_site.datasets.services import MOST_FIRST_BENCHMARKS, Draft, draft_dataset

HIDE = "hide"  # the upload's answer that holds the choice of days
QUESTION = f"Which days’ labels are to be hidden? Give dates, ranges, “last 3 days” or “{NO_DAYS}”."


class Plan(NamedTuple):
    split: Split
    tasks: list[Task]


def plan(home: Recording, choice: str) -> Plan | None:
    """None if nothing is to be hidden. A choice that does not fit goes back to the owner as a question."""
    try:
        if (split := hide(home, choice)) is None:
            return None
        holdout = {"split": "holdout", "test_days": spell(split.days)}
        protocols = default_protocols(split.public)[:MOST_FIRST_BENCHMARKS]
        tasks = [prepare_hidden(split.public, each.model_copy(update=holdout)) for each in protocols]
        for task in tasks:
            with_truth(task, split.public, split.secret)
    except InputError as error:
        if choice.strip().casefold() in ("", NO_DAYS):
            raise
        problem = f"in {home.origin.name}, {error}"
        raise NeedsAnswer(Question(HIDE, QUESTION, guess=choice, problem=problem)) from error
    return Plan(split, tasks)


@dataclass
class ChallengeDraft(Draft):
    challenge: Challenge
    boards: list[Benchmark]

    @transaction.atomic
    def save(self) -> Dataset:
        super().save()
        self.challenge.save()
        self.challenge.boards.set(self.boards)
        return self.dataset


def draft_challenge(plan: Plan, **fields: Any) -> Draft:
    """The challenge's boards come first, and then the usual ones on the days that are left."""
    public = plan.split.public
    draft = draft_dataset(public, **fields)
    draft.dataset.lacks = ""
    draft.dataset.summary["hidden_days"] = plan.split.days
    boards = [benchmark_for(draft.dataset, public, task) for task in plan.tasks]
    for board, task in zip(boards, plan.tasks, strict=True):
        board.name = f"challenge, {task.protocol.name}"[:LONGEST_NAME]
    challenge = Challenge(dataset=draft.dataset, days=plan.split.days)
    with TemporaryFile() as file:
        archive.save(plan.split.secret, file)
        default_storage.save(challenge.secret_file, File(file))
    return ChallengeDraft(draft.dataset, boards + draft.benchmarks, challenge, boards)
