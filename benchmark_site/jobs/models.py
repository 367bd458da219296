from datetime import timedelta
from typing import Any
from uuid import UUID, uuid4, uuid5

from django.conf import settings
from django.db import models
from django.db.models.functions import Now

from benchmark_site.benchmarks.models import Entry
from benchmark_site.datasets.models import Upload
from benchmark_site.jobs import rules
from benchmark_site.recognisers.models import FittedModel, Labelling

Subject = Entry | Upload | FittedModel | Labelling
# A job has one of these fields set, which is its kind.
KINDS: dict[str, type[Subject]] = {
    "entry": Entry,
    "upload": Upload,
    "fitted": FittedModel,
    "labelling": Labelling,
}


def ago(seconds: float) -> models.Expression:
    """By the database's clock, the only one that all machines share."""
    return Now() - timedelta(seconds=seconds)


class Queue(models.TextChoices):
    IMPORTS = "imports"
    TRAINING = "training"


class Job(models.Model):
    """Work that is waiting or under way: an upload to import, folds of an entry, a fit or a labelling."""

    queue = models.CharField(max_length=10, choices=Queue)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="jobs")
    upload = models.ForeignKey(Upload, models.CASCADE, null=True, related_name="jobs")
    entry = models.ForeignKey(Entry, models.CASCADE, null=True, related_name="jobs")
    fitted = models.ForeignKey(FittedModel, models.CASCADE, null=True, related_name="jobs")
    labelling = models.ForeignKey(Labelling, models.CASCADE, null=True, related_name="jobs")
    folds = models.JSONField(default=list)
    created_at = models.DateTimeField(db_default=Now())
    attempts = models.PositiveSmallIntegerField(default=0)
    # These three are set while, and only while, an attempt is under way.
    token = models.UUIDField(null=True)
    worker = models.UUIDField(null=True, db_index=True)  # no foreign key: a lost worker's row is deleted
    claimed_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Job {self.pk}"

    @property
    def kind(self) -> str:
        return next(kind for kind in KINDS if getattr(self, f"{kind}_id"))

    @property
    def subject(self) -> Subject:
        return getattr(self, self.kind)

    def subject_row(self) -> "models.QuerySet[Any]":
        return KINDS[self.kind].objects.filter(pk=getattr(self, f"{self.kind}_id"))

    def this_attempt(self) -> "models.QuerySet[Job]":
        """The job's row, unless it has been finished, cancelled or taken from this attempt."""
        assert self.token is not None
        return Job.objects.filter(pk=self.pk, token=self.token)

    # An attempt's files are named after its token, so that they can be found when its worker is dead.

    @property
    def predictions_file(self) -> str:
        return f"{self.subject.folder}/{self.token}.parquet"

    @property
    def fit_file(self) -> str:
        return f"{self.subject.folder}/{self.token}.pickle"

    def dataset_key(self, position: int) -> UUID:
        assert self.token is not None
        return uuid5(self.token, str(position))


class Turn(models.Model):
    """When a user last had a job claimed from a queue."""

    queue = models.CharField(max_length=10, choices=Queue)
    user = models.BigIntegerField()  # 0 is the site itself
    at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint("queue", "user", name="one_turn_per_queue_and_user")]

    def __str__(self) -> str:
        return f"Turn of user {self.user}"


class Worker(models.Model):
    """A Celery worker's process, which runs one job at a time. Its supervisor keeps this row fresh."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    supervisor = models.UUIDField()
    queue = models.CharField(max_length=10, choices=Queue)
    host = models.CharField(max_length=255)
    pid = models.PositiveIntegerField()
    ready = models.BooleanField(default=False)  # its kernels are loaded
    seen_at = models.DateTimeField(db_default=Now())

    def __str__(self) -> str:
        return f"{self.queue} worker {self.pid} on {self.host}"

    @classmethod
    def live(cls) -> "models.QuerySet[Worker]":
        return cls.objects.filter(seen_at__gt=ago(rules.LOST_AFTER))
