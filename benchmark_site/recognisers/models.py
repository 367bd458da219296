from typing import Any
from uuid import uuid4

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver

from adlbench.method import Method
from benchmark_site.benchmarks.models import Benchmark, Entry
from benchmark_site.datasets.models import Dataset, Upload
from benchmark_site.files import delete_folder
from benchmark_site.operations.models import charge


class Product(models.Model):
    """What one job makes for one person, and stores as one file."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    ACTIVE = (Status.QUEUED, Status.RUNNING)

    key = models.UUIDField(default=uuid4, unique=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    error = models.TextField(blank=True)
    file = models.CharField(max_length=200, blank=True)
    summary = models.JSONField(default=dict)  # what its page shows without opening the file
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True

    @property
    def active(self) -> bool:
        return self.status in self.ACTIVE

    @property
    def folder(self) -> str:
        return f"{self._meta.model_name}s/{self.key}"

    def update(self, **fields: Any) -> None:
        """Unlike `save`, it is no error if the row has just been deleted."""
        found = type(self)._default_manager.filter(pk=self.pk).update(**fields)
        vars(self).update(fields)
        if found and fields.get("file"):
            owner = (self.fitted if isinstance(self, Labelling) else self).owner_id  # type: ignore[attr-defined]
            charge(self, owner, default_storage.size(self.file), replacing=True)

    def fail(self, reason: str) -> None:
        self.update(status=self.Status.FAILED, error=reason)


class FittedModel(Product):
    """A run's method, fitted on all days whose labels are not hidden. Its file is only a cache."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="fitted_models")
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="fitted_models")
    # It outlives these two, so that nobody stops another's live home by tidying a leaderboard.
    benchmark = models.ForeignKey(Benchmark, models.SET_NULL, null=True, related_name="fitted_models")
    entry = models.ForeignKey(Entry, models.SET_NULL, null=True, related_name="fitted_models")
    name = models.CharField(max_length=200)
    protocol = models.JSONField()
    method = models.JSONField()  # the fields of adlbench.method.Method, at the versions of the latest fit
    fingerprint = models.CharField(max_length=64)  # of the protocol and the method, less their versions
    sha256 = models.CharField(max_length=64, blank=True)  # of the file
    versions = models.CharField(max_length=64, blank=True)  # of the code that wrote the file
    refit_for = models.CharField(max_length=64, blank=True)  # the versions that could not load the last fit
    note = models.TextField(blank=True)  # why it was fitted again

    class Meta:
        constraints = [models.UniqueConstraint("owner", "dataset", "fingerprint", name="one_fit_per_method")]

    def __str__(self) -> str:
        return self.name

    @property
    def online(self) -> bool:
        return self.method["online"]

    def run_method(self) -> Method:
        return Method(**self.method)

    def fail(self, reason: str) -> None:
        super().fail(reason)
        failed = f"The model could not be fitted: {reason}"
        self.waiting_labellings().update(status=self.Status.FAILED, error=failed)

    def waiting_labellings(self) -> "models.QuerySet[Labelling]":
        """Those that wait for nothing but the fit."""
        return self.labellings.filter(status=self.Status.QUEUED, dataset__isnull=False, jobs=None)


class Labelling(Product):
    """A recording as a fitted model labels it. It is private to the model's owner.

    While it is queued without a job, it waits for its upload or for the fit.
    """

    fitted = models.ForeignKey(FittedModel, models.CASCADE, related_name="labellings")
    upload = models.ForeignKey(Upload, models.CASCADE, null=True, related_name="labellings")
    # No dataset: its upload has not been read yet.
    dataset = models.ForeignKey(Dataset, models.CASCADE, null=True, related_name="labellings")
    fit = models.CharField(max_length=64, blank=True)  # the SHA-256 of the fit that labelled it

    def __str__(self) -> str:
        return str(self.dataset or self.upload)


@receiver(post_delete, sender=FittedModel)
@receiver(post_delete, sender=Labelling)
def _delete_files(instance: Product, **_: Any) -> None:
    """A signal, since either of two datasets can take a labelling with it."""
    transaction.on_commit(lambda: delete_folder(instance.folder), robust=True)
