"""What a user has stored and queued, and how much they may.

Check last in the transaction that adds the rows. The check locks the user's row, so of parallel requests
each counts those before it; and nothing is locked after it, so it cannot deadlock.
"""

from dataclasses import dataclass

from django.conf import settings
from django.db import connection
from django.db.models import BigIntegerField, Func, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce
from django.shortcuts import get_object_or_404
from django.template.defaultfilters import filesizeformat, pluralize

from benchmark_site.accounts.models import User
from benchmark_site.benchmarks.models import Entry
from benchmark_site.conflicts import Conflict
from benchmark_site.datasets.models import Upload
from benchmark_site.live.models import LiveHome
from benchmark_site.operations.models import KINDS, Charge, charge
from benchmark_site.recognisers.models import FittedModel, Labelling

MB = 1024**2
ROW_BYTES = 150  # about a live event or annotation, with its entries in the indexes


class OverLimit(Conflict):
    """A user's storage or queue is full."""


@dataclass(frozen=True)
class Usage:
    user: str
    stored_bytes: int
    storage_limit_bytes: int
    jobs: int
    job_limit: int

    @property
    def full(self) -> bool:
        return self.stored_bytes >= self.storage_limit_bytes


def charges() -> QuerySet[Charge]:
    """A failed upload keeps its row, for its error, but not its files."""
    return Charge.objects.exclude(upload__status=Upload.Status.FAILED)


def _total(rows: QuerySet, function: str, field: str = "pk") -> Coalesce:
    total = Func(field, function=function, output_field=BigIntegerField())  # an Aggregate would group
    return Coalesce(Subquery(rows.values(total=total)), 0, output_field=BigIntegerField())


def with_usage(users: QuerySet[User]) -> QuerySet[User]:
    """Ready for `usage_from`. A run is one job, in however many chunks it is computed."""
    user = OuterRef("pk")
    return users.annotate(
        stored=_total(charges().filter(owner=user), "SUM", "size"),
        under_way=_total(Entry.objects.filter(owner=user, status__in=Entry.ACTIVE), "COUNT")
        + _total(Upload.objects.filter(owner=user, status=Upload.Status.IMPORTING), "COUNT")
        + _total(FittedModel.objects.filter(owner=user, status__in=FittedModel.ACTIVE), "COUNT")
        + _total(Labelling.objects.filter(fitted__owner=user, status__in=Labelling.ACTIVE), "COUNT"),
    )


def _storage_limit(user: User) -> int:
    return MB * (settings.USER_STORAGE_MB if user.storage_limit_mb is None else user.storage_limit_mb)


def usage_from(user: User) -> Usage:
    jobs = settings.USER_JOBS if user.job_limit is None else user.job_limit
    return Usage(user.username, vars(user)["stored"], _storage_limit(user), vars(user)["under_way"], jobs)


def usage_of(owner_id: int) -> Usage:
    return usage_from(with_usage(User.objects.all()).get(pk=owner_id))


def stored_by_kind(owner_id: int) -> dict[str, int]:
    sums = {f"{kind}s": Sum("size", filter=~Q(**{kind: None}), default=0) for kind in KINDS}
    sizes = charges().filter(owner=owner_id).aggregate(**sums)
    return {name: sizes[f"{kind}s"] for kind, name in KINDS.items()}


def _storage_in_turn(owner_id: int) -> tuple[int, int]:
    """Bytes stored, and allowed. In two queries, since PostgreSQL answers one as of before its wait."""
    users = User.objects.select_for_update(no_key=True) if connection.in_atomic_block else User.objects.all()
    allowed = _storage_limit(get_object_or_404(users.only("storage_limit_mb"), pk=owner_id))
    return charges().filter(owner=owner_id).aggregate(total=Sum("size", default=0))["total"], allowed


def check_storage(owner_id: int | None, more: int = 0) -> None:
    """Outside a transaction, it refuses `more` bytes before they are stored."""
    if owner_id is None:
        return
    stored, allowed = _storage_in_turn(owner_id)
    if stored + more > allowed:
        raise OverLimit(
            f"There is no room for that: the storage limit of {User.objects.get(pk=owner_id)} is "
            f"{filesizeformat(allowed)}. The account's page shows what fills it. Delete something, or ask "
            "the site's operator for more."
        )


def check_jobs(owner_id: int | None) -> None:
    """What a job will store is not known yet, so any room at all lets it in, and it is left to finish."""
    if owner_id is None:
        return
    check_storage(owner_id, more=1)
    usage = usage_of(owner_id)
    if usage.jobs > usage.job_limit:
        raise OverLimit(
            f"That would make {usage.jobs:,} job{pluralize(usage.jobs)} waiting or under way, and your limit "
            f"is {usage.job_limit:,}. Nothing was started. Wait for some to end, cancel some, or ask the "
            "site's operator for more."
        )


def charge_events(home: LiveHome, count: int) -> None:
    """The batch that fills the storage is kept whole. After it, even heartbeats are refused.

    They would vouch that nothing happened, at a time when events were being turned away.
    """
    stored, allowed = _storage_in_turn(home.owner_id)
    if stored >= allowed:
        raise OverLimit(
            "Nothing of this batch was stored: the home's owner has used their "
            f"{filesizeformat(allowed)} of storage. Send it again once there is room."
        )
    if count:
        charge(home, home.owner_id, count * ROW_BYTES)


def charge_annotations(home: LiveHome, count: int) -> None:
    """`count` is negative for those that were deleted."""
    charge(home, home.owner_id, count * ROW_BYTES)
    if count > 0:
        check_storage(home.owner_id)
