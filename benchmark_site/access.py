"""Who may do what. `datasets_for` decides, and everything under a dataset follows it.

Pages and REST routes fetch through the helpers here, so what a person may not see is a 404.
"""

from collections.abc import Iterable
from enum import Enum, auto

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from benchmark_site.accounts.models import User
from benchmark_site.benchmarks.models import Benchmark, Entry
from benchmark_site.datasets.models import Dataset, Upload

Visitor = User | AnonymousUser


class Need(Enum):
    READ = auto()  # see it and, when signed in, add to its leaderboards
    MANAGE = auto()  # change it, and decide who sees it


def datasets_for(visitor: Visitor, need: Need = Need.READ) -> QuerySet[Dataset]:
    allowed = Q(owner=visitor) if visitor.is_authenticated else Q(pk__in=[])
    if need is Need.READ:
        allowed |= Q(visibility=Dataset.Visibility.PUBLIC)
    return Dataset.objects.filter(allowed)


def may(visitor: Visitor, dataset: Dataset, need: Need) -> bool:
    return datasets_for(visitor, need).filter(pk=dataset.pk).exists()


def uploads_for(visitor: Visitor) -> QuerySet[Upload]:
    return Upload.objects.filter(owner__in=[visitor.pk])


def get_upload(visitor: Visitor, pk: int) -> Upload:
    return get_object_or_404(uploads_for(visitor), pk=pk)


def get_dataset(visitor: Visitor, pk: int, need: Need = Need.READ) -> Dataset:
    dataset = get_object_or_404(datasets_for(visitor).select_related("owner"), pk=pk)
    if need is not Need.READ and not may(visitor, dataset, need):
        raise PermissionDenied("Only the dataset's owner may do this.")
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
        raise PermissionDenied("Only the benchmark's maker or the dataset's owner may do this.")
    return benchmark


def get_entry(visitor: Visitor, pk: int) -> Entry:
    entries = Entry.objects.filter(benchmark__dataset__in=datasets_for(visitor))
    return get_object_or_404(entries.select_related("owner", "benchmark__dataset"), pk=pk)


def controllable(visitor: Visitor, dataset: Dataset, things: Iterable[Entry | Benchmark]) -> set[int]:
    """The ids of those that the visitor may stop or remove: their own, or all on a dataset they manage."""
    if not visitor.is_authenticated:
        return set()
    manages = may(visitor, dataset, Need.MANAGE)
    return {thing.pk for thing in things if manages or thing.owner_id == visitor.pk}


def get_entry_to_control(visitor: Visitor, pk: int) -> Entry:
    entry = get_entry(visitor, pk)
    if not controllable(visitor, entry.benchmark.dataset, [entry]):
        raise PermissionDenied("Only the entry's owner or the dataset's may do this.")
    return entry
