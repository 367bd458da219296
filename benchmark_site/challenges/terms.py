"""Change a challenge's terms, close it and reveal it. The entries' scores follow in the same transaction."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone

from adlbench.errors import InputError
from adlbench.hiding import day_ranges, within
from adlbench.metrics import score
from benchmark_site.benchmarks.models import Benchmark, Entry
from benchmark_site.benchmarks.results import day_counts_of
from benchmark_site.challenges.models import Admission, Challenge
from benchmark_site.challenges.scoring import true_task
from benchmark_site.conflicts import Conflict

MOST_A_DAY = 10_000
YEARS = range(2000, 2200)


@transaction.atomic
def change(challenge: Challenge, terms: Mapping[str, Any]) -> None:
    """Set any of `opens_at`, `closes_at`, `daily_quota` and, as text, `private_days`."""
    boards = _lock(challenge)
    if challenge.revealed:
        raise Conflict("The labels are revealed, so the challenge's terms no longer apply.")
    shown = challenge.shown_days
    if "private_days" in terms:
        terms = {**terms, "private_days": _chosen(challenge, terms["private_days"])}
    changed = {key: value for key, value in terms.items() if value != getattr(challenge, key)}
    if changed and challenge.private_days and challenge.state == "closed":
        raise Conflict(
            "This challenge has closed and its private days' scores are out, so it cannot be changed or "
            "reopened. For a new round, upload the recording again and hide other days."
        )
    if "private_days" in changed:
        _check_private(challenge, boards, changed["private_days"])
    vars(challenge).update(changed)
    if any(time and time.year not in YEARS for time in (challenge.opens_at, challenge.closes_at)):
        raise InputError(f"Opening and closing times lie in the years {YEARS[0]} to {YEARS[-1]}.")
    if challenge.opens_at and challenge.closes_at and challenge.closes_at <= challenge.opens_at:
        raise InputError("The challenge must close after it opens.")
    _save(challenge, boards, shown)


def _chosen(challenge: Challenge, choice: str) -> list[str]:
    try:
        return within(challenge.days, day_ranges(choice, challenge.days)) if choice.strip() else []
    except InputError as error:
        raise InputError(f"Private days, among the test days: {error}.") from None


def _check_private(challenge: Challenge, boards: list[Benchmark], private: list[str]) -> None:
    if Admission.objects.filter(benchmark__in=boards).exclude(user=challenge.dataset.owner_id).exists():
        raise Conflict("Participants have been scored already, so the private days cannot change any more.")
    for board in boards if private else ():
        task = true_task(challenge, board)
        if len({task.days[day] in private for day in task.scored_days}) < 2:
            raise InputError("The private days and the other test days must each include a labelled day.")


@transaction.atomic
def reveal(challenge: Challenge) -> None:
    """For good. It ends the challenge, so the scores become the final ones."""
    boards = _lock(challenge)
    challenge.revealed = True
    _save(challenge, boards, challenge.shown_days)


def close_due() -> None:
    """Give their final scores to the challenges whose closing time has passed."""
    due = Challenge.objects.filter(final=False, closes_at__lte=timezone.now()).exclude(private_days=[])
    for challenge in due:
        with transaction.atomic():
            _save(challenge, _lock(challenge), challenge.shown_days)


def _lock(challenge: Challenge) -> list[Benchmark]:
    """In the order of launches and workers, none of which may then score by the terms as they were."""
    mine = Benchmark.objects.filter(pk__in=challenge.boards.values("pk"))
    boards = list(mine.select_for_update(no_key=True))
    list(Entry.objects.filter(benchmark__in=boards).select_for_update(no_key=True).values_list("pk"))
    get_object_or_404(Challenge.objects.only("pk"), pk=challenge.pk)
    challenge.refresh_from_db()
    return boards


def _save(challenge: Challenge, boards: list[Benchmark], shown_before: list[str]) -> None:
    challenge.final = bool(challenge.private_days) and challenge.state in ("closed", "revealed")
    challenge.save()
    for board in boards if challenge.shown_days != shown_before else ():
        entries = list(board.entries.filter(status=Entry.Status.DONE))
        for entry, (_, counts) in zip(entries, day_counts_of(entries), strict=True):
            entry.metrics = score(counts)
        Entry.objects.bulk_update(entries, ["metrics"], batch_size=500)
