"""Datasets, uploads, entries, jobs and workers."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest

from benchmark_site.benchmarks.models import Entry
from benchmark_site.datasets import lifecycle, uploads
from benchmark_site.datasets.models import Dataset, Upload
from benchmark_site.jobs.models import KINDS, Job, Worker
from benchmark_site.operations import removal
from benchmark_site.operations.admin.base import Managed, Removable, site
from benchmark_site.submissions.services import withdraw


@admin.action(description="Cancel selected %(verbose_name_plural)s")
def cancel(page: admin.ModelAdmin, request: HttpRequest, things: QuerySet[Any]) -> None:
    """A job takes its whole run with it, or the run would wait for those folds for ever."""
    cancelled = 0
    for thing in things:
        if removal.cancel(thing.subject if isinstance(thing, Job) else thing):
            page.log_change(request, thing, "Cancelled.")
            cancelled += 1
    messages.success(request, f"Cancelled: {cancelled:,}." if cancelled else "None of them was under way.")


@admin.register(Dataset, site=site)
class Datasets(Removable):
    list_display = ["name", "owner", "visibility", "archived", "version", "created_at"]
    fields = ["name", "owner", "visibility", "archived", "version", "created_at", "upload", "folder"]
    list_filter = ["visibility", "archived"]
    list_select_related = ["owner"]
    search_fields = ["name", "owner__username"]

    def goes_with(self, dataset: Dataset) -> list[str]:
        return [
            f"Entries: {Entry.objects.filter(benchmark__dataset=dataset).count():,}",
            f"Of these, other people's: {lifecycle.others_entries(dataset).count():,}",
            f"Fitted models: {dataset.fitted_models.count():,}",
        ]

    def remove(self, dataset: Dataset) -> None:
        lifecycle.delete(dataset, with_others_entries=True)


@admin.register(Upload, site=site)
class Uploads(Removable):
    list_display = ["__str__", "owner", "status", "created_at"]
    fields = ["name", "owner", "status", "step", "error", "created_at", "folder"]
    list_filter = ["status"]
    search_fields = ["name", "owner__username"]
    actions = [cancel]

    def obstacle(self, upload: Upload) -> str:
        reasons: dict[str, str] = {
            Upload.Status.IMPORTING: "cancel its import first.",
            Upload.Status.READY: "it goes with the last of its datasets.",
        }
        return reasons.get(upload.status, "")

    def remove(self, upload: Upload) -> None:
        uploads.discard(upload)


@admin.register(Entry, site=site)
class Entries(Removable):
    list_display = ["name", "owner", "dataset", "status", "folds_done", "created_at"]
    fields = [
        "name",
        "owner",
        "dataset",
        "benchmark",
        "status",
        "error",
        "created_at",
        "finished_at",
        "folder",
    ]
    list_filter = ["status"]
    list_select_related = ["owner", "benchmark__dataset"]
    search_fields = ["name", "owner__username", "benchmark__dataset__name"]
    actions = [cancel]

    def dataset(self, entry: Entry) -> str:
        return entry.benchmark.dataset.name

    def remove(self, entry: Entry) -> None:
        withdraw(entry)


@admin.register(Job, site=site)
class Jobs(Managed):
    list_display = ["__str__", "queue", "owner", "kind", "subject", "attempts", "created_at", "claimed_at"]
    fields = ["queue", "owner", "kind", "subject", "folds", "attempts", "created_at", "claimed_at", "worker"]
    list_filter = ["queue"]
    list_select_related = ["owner", *KINDS, "labelling__dataset", "labelling__upload"]
    search_fields = ["owner__username"]
    ordering = ["pk"]
    actions = [cancel]


@admin.register(Worker, site=site)
class Workers(Managed):
    list_display = ["__str__", "queue", "host", "ready", "seen_at"]
    fields = ["id", "queue", "host", "pid", "ready", "seen_at"]
    ordering = ["queue", "host", "pid"]
