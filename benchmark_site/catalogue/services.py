"""Datasets that belong to the site: public, and there only once, so that everyone meets on their boards."""

from pathlib import Path
from tempfile import TemporaryDirectory

from django.db import IntegrityError
from django.db.models import QuerySet

import adlbench
from adlbench.catalogue import KASTEREN, download_kasteren
from adlbench.protocols import Protocol
from benchmark_site.datasets.models import Dataset
from benchmark_site.datasets.services import draft_dataset

KEYS = {f"kasteren-{house.lower()}": house for house in KASTEREN}


def kasteren_houses() -> QuerySet[Dataset]:
    return Dataset.objects.filter(site_key__in=KEYS).prefetch_related("benchmarks").order_by("site_key")


def add_kasteren() -> QuerySet[Dataset]:
    """Download and add the houses that the site lacks. They are too small to need a job."""
    present = {dataset.site_key for dataset in kasteren_houses()}
    with TemporaryDirectory(prefix="adlbench-catalogue-") as scratch:
        folders = {
            key: download_kasteren(house, Path(scratch)) for key, house in KEYS.items() if key not in present
        }
        for key, folder in folders.items():
            draft = draft_dataset(
                adlbench.read(folder),
                [Protocol(), Protocol(rules="kasteren2011")],
                site_key=key,
                name=f"Kasteren house {KEYS[key]}",
                visibility=Dataset.Visibility.PUBLIC,
            )
            try:
                draft.save()
            except IntegrityError:  # someone else has just added it
                draft.discard()
    return kasteren_houses()
