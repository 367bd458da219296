"""Launch, cancel and retry the runs that our workers compute."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, NamedTuple

from django.db import transaction
from django.shortcuts import get_object_or_404

from adlbench.errors import InputError
from adlbench.method import Method, plan_grid
from benchmark_site.accounts.models import User
from benchmark_site.benchmarks.models import Benchmark, Entry
from benchmark_site.benchmarks.rule_sets import parameter_problems
from benchmark_site.challenges.gate import admit
from benchmark_site.conflicts import Conflict
from benchmark_site.jobs.queue import enqueue_folds
from benchmark_site.operations import limits
from benchmark_site.operations.models import Charge


class Launch(NamedTuple):
    entries: list[Entry]
    reused: int  # how many of them were there already, finished or under way
    left_out: list[str]  # why some pairs of the grid were not run


def launch(
    owner: User | None,
    benchmark: Benchmark,
    models: list[str],
    representations: list[str],
    parameters: Mapping[str, Mapping[str, Any]] | None = None,
    online: bool = False,
    seed: int = 0,
) -> Launch:
    """Run every model on every representation, or on its default if there are none."""
    methods, left_out = plan_grid(models, representations, parameters or {}, online, seed)
    for model, values in {method.model: method.parameters for method in methods}.items():
        if faults := parameter_problems(benchmark, model, values):
            raise InputError("; ".join(f"{model} {name}, {error}" for name, error in faults[:5]))
    entries, started = [], []
    with transaction.atomic():
        lock_board(benchmark)
        refuse_if_archived(benchmark)
        for method in methods:
            entry, new = benchmark.entries.get_or_create(
                fingerprint=fingerprint(method),
                defaults={
                    "owner": owner,
                    "name": method.name[:200],
                    "method": asdict(method),
                    "online": method.online,
                },
            )
            if new:
                enqueue_folds(entry, list(range(benchmark.folds)))
            if new or _resume(entry, owner):
                started.append(entry)
            entries.append(entry)
        admit(*started)
        if started and owner:
            limits.check_jobs(owner.pk)
    return Launch(entries, len(entries) - len(started), left_out)


def lock_board(benchmark: Benchmark) -> None:
    """Before adding entries. Two grids in different orders could otherwise deadlock."""
    get_object_or_404(Benchmark.objects.select_for_update(no_key=True).only("pk"), pk=benchmark.pk)


def refuse_if_archived(benchmark: Benchmark) -> None:
    if Benchmark.objects.filter(pk=benchmark.pk, dataset__archived=True).exists():
        raise Conflict("This dataset is archived, so its leaderboards take no new entries.")


def fingerprint(method: Method) -> str:
    return hashlib.sha256(json.dumps(asdict(method), sort_keys=True).encode()).hexdigest()


@transaction.atomic
def cancel(entry: Entry) -> None:
    """An entry that has just ended stays as it is."""
    entry.stop(Entry.Status.CANCELLED)
    entry.refresh_from_db()


@transaction.atomic
def retry(entry: Entry) -> None:
    lock_board(entry.benchmark)
    refuse_if_archived(entry.benchmark)
    if _resume(entry, entry.owner):
        admit(entry)
        limits.check_jobs(entry.owner_id)
    elif not entry.active:
        raise InputError("Only a failed or cancelled run can be tried again.")


def _resume(entry: Entry, owner: User | None) -> bool:
    """Queue a stopped run's missing folds; those that it finished are kept."""
    stopped = Entry.objects.filter(pk=entry.pk, status__in=Entry.STOPPED)
    resumed = stopped.update(status=Entry.Status.QUEUED, owner=owner, error="", finished_at=None)
    entry.refresh_from_db(fields=["status", "owner", "error", "finished_at"])
    if resumed:
        if owner:  # whoever takes a run over can withdraw it, so its storage is theirs
            Charge.objects.filter(entry=entry).update(owner=owner)
        finished = set(entry.fold_results.values_list("index", flat=True))
        enqueue_folds(entry, [index for index in range(entry.benchmark.folds) if index not in finished])
    return bool(resumed)
