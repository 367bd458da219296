"""What the rest of the site asks of challenges."""

from datetime import datetime

from django.template.defaultfilters import pluralize
from django.utils import timezone

from benchmark_site.access import Visitor
from benchmark_site.benchmarks.models import Benchmark, Entry
from benchmark_site.challenges.models import Admission, Challenge, challenge_of
from benchmark_site.conflicts import Conflict


def is_challenge(benchmark: Benchmark) -> bool:
    """Whether its test days' labels are hidden now."""
    challenge = challenge_of(benchmark)
    return challenge is not None and not challenge.revealed


def sees_truth(visitor: Visitor, benchmark: Benchmark) -> bool:
    """Whether the visitor may see what implies the scored days' labels: all but an entry's metrics."""
    challenge = challenge_of(benchmark)
    return challenge is None or sees_labels(visitor, challenge)


def sees_labels(visitor: Visitor, challenge: Challenge) -> bool:
    return challenge.revealed or hosts(visitor, challenge)


def hosts(visitor: Visitor, challenge: Challenge) -> bool:
    """The owner alone: an editor of the dataset may be a participant."""
    return visitor.is_authenticated and challenge.dataset.owner_id == visitor.pk


def admit(*entries: Entry) -> None:
    """Call in the transaction that makes or resumes one person's entries on one board.

    It raises if the challenge does not take them all.
    """
    if not entries or not is_challenge(benchmark := entries[0].benchmark):
        return
    # Requests and changes of the terms take turns here, so what is read next cannot go stale.
    list(Benchmark.objects.select_for_update(no_key=True).filter(pk=benchmark.pk).values_list("pk"))
    challenge, user = challenge_of(benchmark), entries[0].owner_id
    assert challenge is not None
    assert user is not None
    if challenge.revealed:
        raise Conflict("This challenge's labels have just been revealed. Send the entry again.")
    if challenge.state == "upcoming":
        raise Conflict(f"This challenge opens on {moment(challenge.opens_at)}.")
    if challenge.state == "closed":
        raise Conflict(f"This challenge closed on {moment(challenge.closes_at)}.")
    Admission.objects.filter(entry__in=entries).delete()
    left = quota_left(challenge, benchmark, user)
    if left is not None and len(entries) > left:
        quota = f"{challenge.daily_quota} entr{pluralize(challenge.daily_quota, 'y,ies')}"
        cause = f"You have used today's quota of {quota}."
        if left:
            cause = f"That is {len(entries)} runs, and you have {left} left of today's quota of {quota}."
        outcome = " Nothing was launched." if entries[0].method else ""
        raise Conflict(f"{cause}{outcome} The quota starts anew at 00:00 UTC.")
    Admission.objects.bulk_create(
        Admission(benchmark=benchmark, user_id=user, entry=entry, at=timezone.now()) for entry in entries
    )


def quota_left(challenge: Challenge, benchmark: Benchmark, user: int) -> int | None:
    """How many more entries the user may add today; None if there is no limit."""
    if challenge.daily_quota is None or challenge.revealed:
        return None
    midnight = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    today = Admission.objects.filter(benchmark=benchmark, user=user, at__gte=midnight)
    return max(0, challenge.daily_quota - today.exclude(entry__status__in=Entry.STOPPED).count())


def moment(time: datetime | None) -> str:
    return f"{time:%Y-%m-%d at %H:%M} UTC"
