from functools import cache
from importlib.metadata import version

from django.conf import settings
from django.db import models
from django.utils import timezone

from adlbench.method import Method
from benchmark_site.datasets.models import Dataset


@cache
def installed_version() -> str:
    return version("adlbench")


class Benchmark(models.Model):
    """A dataset under a protocol, with one leaderboard."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="benchmarks")
    # No owner: it came with the dataset.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="benchmarks")
    name = models.CharField(max_length=200)
    protocol = models.JSONField()  # in canonical form
    fingerprint = models.CharField(max_length=64)  # of the protocol
    facts = models.JSONField(default=list)  # short phrases that describe the protocol
    mislabelled = models.FloatField(null=True)  # adlbench.protocols.Task.mislabelled
    ranking_metric = models.CharField(max_length=40)
    classes = models.JSONField()
    days = models.JSONField()
    folds = models.PositiveIntegerField()
    slices = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint("dataset", "fingerprint", name="one_board_per_protocol")]

    def __str__(self) -> str:
        return self.name

    @property
    def mislabelled_percent(self) -> float | None:
        return None if self.mislabelled is None else 100 * self.mislabelled


class Entry(models.Model):
    """One row of a leaderboard."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (Status.QUEUED, Status.RUNNING)
    STOPPED = (Status.FAILED, Status.CANCELLED)

    benchmark = models.ForeignKey(Benchmark, models.CASCADE, related_name="entries")
    # No owner: the site launched it.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="entries")
    name = models.CharField(max_length=200)
    method = models.JSONField(null=True)  # the fields of adlbench.method.Method; none in a submission
    fingerprint = models.CharField(max_length=64, blank=True)  # of the method
    adlbench_version = models.CharField(max_length=40, default=installed_version)  # when it was made
    online = models.BooleanField(default=False)  # as the submitter declares, if it is a submission
    self_reported = models.BooleanField(default=False)  # submitted where anyone can copy the labels
    description = models.TextField(blank=True)
    paper_url = models.URLField(max_length=500, blank=True)
    code_url = models.URLField(max_length=500, blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    error = models.TextField(blank=True)
    folds_done = models.PositiveIntegerField(default=0)
    metrics = models.JSONField(null=True)  # set when, and only when, it is done
    seconds = models.FloatField(default=0)  # spent on its folds, on all workers together
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name_plural = "entries"
        constraints = [
            models.UniqueConstraint(
                "benchmark", "fingerprint", condition=~models.Q(fingerprint=""), name="one_run_per_method"
            )
        ]
        indexes = [models.Index("benchmark", "status", name="entry_by_board_and_status")]

    def __str__(self) -> str:
        return self.name

    @property
    def active(self) -> bool:
        return self.status in self.ACTIVE

    @property
    def folder(self) -> str:
        return f"{self.benchmark.dataset.folder}/entries/{self.pk}"

    def run_method(self) -> Method:
        assert self.method is not None
        return Method(**self.method)

    def stop(self, status: Status, reason: str = "") -> None:
        """End an active entry. Its jobs go, so their workers write nothing more. Call it in a transaction."""
        active = Entry.objects.filter(pk=self.pk, status__in=self.ACTIVE)
        if active.update(status=status, error=reason, finished_at=timezone.now()):
            self.jobs.all().delete()

    def fail(self, reason: str) -> None:
        self.stop(self.Status.FAILED, reason)


class Fold(models.Model):
    """The result of one entry on one fold."""

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="fold_results")
    index = models.PositiveIntegerField()
    counts = models.JSONField()  # rows of day, true class, predicted class and slices, without the zeros
    chosen = models.JSONField(default=dict)  # parameters that were tuned within its training days
    predictions_file = models.CharField(max_length=200)  # folds that were computed together share one

    class Meta:
        constraints = [models.UniqueConstraint("entry", "index", name="one_result_per_entry_and_fold")]

    def __str__(self) -> str:
        return f"Fold {self.index + 1}"
