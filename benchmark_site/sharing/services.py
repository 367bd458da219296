"""Change who sees a dataset. What is given holds for one version; a person or link is taken from all."""

from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404

from adlbench.errors import InputError
from benchmark_site.accounts.models import User
from benchmark_site.datasets import services as datasets
from benchmark_site.datasets.models import Dataset
from benchmark_site.sharing.models import Link, Member
from benchmark_site.text import clean_line


def versions(dataset: Dataset) -> QuerySet[Dataset]:
    """The dataset, and all that corrections join it to."""
    steps = list(
        Dataset.objects.filter(owner=dataset.owner_id).exclude(previous=None).values_list("pk", "previous")
    )
    family = {dataset.pk}
    while more := {pk for step in steps if family.intersection(step) for pk in step if pk} - family:
        family |= more
    return Dataset.objects.filter(pk__in=family).defer("summary").order_by("pk")


def _locked_versions(dataset: Dataset) -> list[Dataset]:
    """Listed after the lock is had, so that a version that was being saved is among them."""
    list(versions(dataset).select_for_update())
    return list(versions(dataset))


@transaction.atomic
def set_visibility(dataset: Dataset, visibility: str, all_versions: bool = False) -> None:
    """Going private drops the members and the link, so that sharing again does not bring them back."""
    family = _locked_versions(dataset)
    for each in [dataset, *family] if all_versions else [dataset]:
        datasets.set_visibility(each, visibility)
        if visibility == Dataset.Visibility.PRIVATE:
            each.members.all().delete()
            each.links.clear()


def _open_up(dataset: Dataset) -> None:
    private = Dataset.objects.filter(pk=dataset.pk, visibility=Dataset.Visibility.PRIVATE)
    private.update(visibility=Dataset.Visibility.SHARED)
    dataset.refresh_from_db(fields=["visibility"])


def members_of(dataset: Dataset) -> QuerySet[Member]:
    return dataset.members.select_related("user").order_by("user__username")


def invitee(username: str, role: str, owner_id: int | None) -> User:
    """The person that an owner has named for this role."""
    if role not in Member.Role.values:
        raise InputError(f"The role must be one of: {', '.join(Member.Role.values)}.")
    username = clean_line(username, "The user name", 150)
    user = User.objects.filter(username__iexact=username, is_active=True).first()
    if user is None:
        raise InputError(f"Nobody here is called “{username}”. They need to sign up first.")
    if user.pk == owner_id:
        raise InputError("You own this, so you need no other role.")
    return user


@transaction.atomic
def share(dataset: Dataset, username: str, role: str) -> Member:
    """Add a member, or change one's role in every version. A private dataset becomes shared."""
    user = invitee(username, role, dataset.owner_id)
    Member.objects.filter(dataset__in=_locked_versions(dataset), user=user).update(role=role)
    _open_up(dataset)
    return Member.objects.get_or_create(dataset=dataset, user=user, defaults={"role": role})[0]


@transaction.atomic
def unshare(dataset: Dataset, member_pk: int) -> User:
    family = _locked_versions(dataset)
    member = members_of(dataset).filter(pk=member_pk).first()
    if member is None:
        raise Http404
    Member.objects.filter(dataset__in=family, user=member.user).delete()
    return member.user


@transaction.atomic
def make_link(dataset: Dataset) -> Link:
    """Its link, which is new unless it has one. A private dataset becomes shared."""
    _locked_versions(dataset)
    _open_up(dataset)
    return dataset.links.first() or dataset.links.create()


@transaction.atomic
def revoke_link(dataset: Dataset) -> None:
    Link.objects.filter(datasets__in=_locked_versions(dataset)).delete()
