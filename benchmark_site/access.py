"""Who may do what. `datasets_for` decides, and everything under a dataset follows it.

Pages and REST routes fetch through the helpers here, so what a person may not see is a 404.
"""

from collections.abc import Iterable
from enum import Enum, auto
from typing import NoReturn

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.db.models import Model, Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from benchmark_site.accounts.models import User
from benchmark_site.benchmarks.models import Benchmark, Entry
from benchmark_site.datasets.models import Dataset, Upload
from benchmark_site.recognisers.models import FittedModel, Labelling
from benchmark_site.sharing import links
from benchmark_site.sharing.models import Link, Member

Visitor = User | AnonymousUser


class Need(Enum):
    READ = auto()  # see it and, when signed in, add to its leaderboards
    EDIT = auto()  # also describe it, make versions, and control its entries and benchmarks
    MANAGE = auto()  # own it: also share, archive and delete it, get its upload, and run its challenge


def datasets_for(visitor: Visitor, need: Need = Need.READ) -> QuerySet[Dataset]:
    allowed = Q(owner__in=[visitor.pk])
    if need is not Need.MANAGE:
        allowed |= _invited(visitor, need) & ~Q(visibility=Dataset.Visibility.PRIVATE)
    if need is Need.READ:
        allowed |= Q(visibility=Dataset.Visibility.PUBLIC)
    return Dataset.objects.filter(allowed)


def _invited(visitor: Visitor, need: Need) -> Q:
    memberships = Member.objects.filter(user__in=[visitor.pk])
    if need is Need.EDIT:
        return Q(pk__in=memberships.filter(role=Member.Role.EDITOR).values("dataset"))
    held = Link.objects.filter(Q(key__in=links.held_by(visitor)) | Q(holders__in=[visitor.pk]))
    return Q(pk__in=memberships.values("dataset")) | Q(pk__in=held.values("datasets"))


def shared_with(visitor: Visitor) -> QuerySet[Dataset]:
    """Other people's datasets that the visitor was named on, or has a link to."""
    return datasets_for(visitor).filter(_invited(visitor, Need.READ)).exclude(owner__in=[visitor.pk])


def may(visitor: Visitor, dataset: Dataset, need: Need) -> bool:
    return datasets_for(visitor, need).filter(pk=dataset.pk).exists()


def deny(thing: Model, reason: str) -> NoReturn:
    """A right is also missing when its subject has just been deleted, and that is a 404."""
    if not type(thing)._base_manager.filter(pk=thing.pk).exists():
        raise Http404
    raise PermissionDenied(reason)


def uploads_for(visitor: Visitor) -> QuerySet[Upload]:
    return Upload.objects.filter(owner__in=[visitor.pk])


def get_upload(visitor: Visitor, pk: int) -> Upload:
    return get_object_or_404(uploads_for(visitor), pk=pk)


def get_dataset(visitor: Visitor, pk: int, need: Need = Need.READ) -> Dataset:
    dataset = get_object_or_404(datasets_for(visitor).select_related("owner"), pk=pk)
    if need is not Need.READ and not may(visitor, dataset, need):
        who = "owner" if need is Need.MANAGE else "owner and editors"
        deny(dataset, f"Only the dataset's {who} may do this.")
    return dataset


def versions_of(visitor: Visitor, dataset: Dataset) -> QuerySet[Dataset]:
    """The version that it corrects and those that correct it, as far as the visitor may see them."""
    linked = Q(previous=dataset) | Q(corrections=dataset)
    return datasets_for(visitor).filter(linked).defer("summary").distinct().order_by("pk")


def get_benchmark(visitor: Visitor, pk: int) -> Benchmark:
    benchmarks = Benchmark.objects.filter(dataset__in=datasets_for(visitor))
    return get_object_or_404(benchmarks.select_related("dataset__owner"), pk=pk)


def get_benchmark_to_delete(visitor: Visitor, pk: int) -> Benchmark:
    benchmark = get_benchmark(visitor, pk)
    if not controllable(visitor, benchmark.dataset, [benchmark]):
        deny(benchmark, "Only the benchmark's maker and the dataset's owner and editors may do this.")
    return benchmark


def get_entry(visitor: Visitor, pk: int) -> Entry:
    entries = Entry.objects.filter(benchmark__dataset__in=datasets_for(visitor))
    return get_object_or_404(entries.select_related("owner", "benchmark__dataset"), pk=pk)


def controllable(visitor: Visitor, dataset: Dataset, things: Iterable[Entry | Benchmark]) -> set[int]:
    """The ids of those that the visitor may stop or remove: their own, or all on a dataset they edit."""
    if not visitor.is_authenticated:
        return set()
    edits = may(visitor, dataset, Need.EDIT)
    return {thing.pk for thing in things if edits or thing.owner_id == visitor.pk}


def get_entry_to_control(visitor: Visitor, pk: int) -> Entry:
    entry = get_entry(visitor, pk)
    if not controllable(visitor, entry.benchmark.dataset, [entry]):
        deny(entry, "Only the entry's owner and the dataset's owner and editors may do this.")
    return entry


def fitted_models_for(visitor: Visitor) -> QuerySet[FittedModel]:
    """One's own, for as long as one may see the dataset that they have learned from."""
    return FittedModel.objects.filter(owner__in=[visitor.pk], dataset__in=datasets_for(visitor))


def get_fitted_model(visitor: Visitor, pk: int) -> FittedModel:
    return get_object_or_404(fitted_models_for(visitor).select_related("owner", "dataset"), pk=pk)


def labellings_for(visitor: Visitor) -> QuerySet[Labelling]:
    """A labelling tells of two datasets, and follows both."""
    readable = Q(dataset=None) | Q(dataset__in=datasets_for(visitor))
    labellings = Labelling.objects.filter(readable, fitted__in=fitted_models_for(visitor))
    return labellings.select_related("dataset", "upload")


def get_labelling(visitor: Visitor, pk: int) -> Labelling:
    return get_object_or_404(labellings_for(visitor).select_related("fitted__dataset"), pk=pk)
