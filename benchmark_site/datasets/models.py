from uuid import uuid4

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import models, transaction

from adlbench import archive
from adlbench.overview import store
from adlbench.recording import Recording
from benchmark_site.files import delete_folder


class Upload(models.Model):
    """Files on their way in. They are kept as sent once they have become datasets."""

    class Status(models.TextChoices):
        IMPORTING = "importing"
        NEEDS_INPUT = "needs_input"
        READY = "ready"
        FAILED = "failed"

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=200, blank=True)
    key = models.UUIDField(default=uuid4, unique=True)
    file_names = models.JSONField(default=list)  # as the user knows them; storage knows only positions
    status = models.CharField(max_length=12, choices=Status, default=Status.IMPORTING)
    progress = models.FloatField(default=0)
    step = models.CharField(max_length=200, blank=True)
    error = models.TextField(blank=True)
    questions = models.JSONField(default=list)
    answers = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        others = len(self.file_names) - 1
        return self.name or "".join(self.file_names[:1]) + (f" and {others:,} more" if others > 0 else "")

    @property
    def folder(self) -> str:
        return f"uploads/{self.key}"

    def stored_files(self) -> list[tuple[str, str]]:
        """Each file's name, and its place in storage."""
        return [(name, f"{self.folder}/{position}") for position, name in enumerate(self.file_names)]

    def fail(self, reason: str) -> None:
        importing = Upload.objects.filter(pk=self.pk, status=self.Status.IMPORTING)
        if importing.update(status=self.Status.FAILED, error=reason):
            self.labellings.update(status=self.Status.FAILED, error=reason)
            transaction.on_commit(lambda: delete_folder(self.folder), robust=True)


class Dataset(models.Model):
    """A stored recording. Its content never changes."""

    class Visibility(models.TextChoices):
        PRIVATE = "private"
        SHARED = "shared"  # with its members, and whoever has its secret link
        PUBLIC = "public"

    # No owner: it belongs to the site.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="datasets")
    upload = models.ForeignKey(Upload, models.SET_NULL, null=True, related_name="datasets")
    site_key = models.SlugField(blank=True)  # names a dataset of the site's, of which there is only one
    key = models.UUIDField(default=uuid4, unique=True)
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    citation = models.TextField(blank=True)
    terms = models.TextField(blank=True)
    visibility = models.CharField(max_length=8, choices=Visibility, default=Visibility.PRIVATE)
    archived = models.BooleanField(default=False)  # it can be read, but takes no entries and is in no list
    previous = models.ForeignKey("self", models.SET_NULL, null=True, related_name="corrections")
    version = models.PositiveIntegerField(default=1)
    summary = models.JSONField()  # adlbench.summary.summarise, and the start of the import report
    lacks = models.TextField(blank=True)  # why it has no benchmark
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                "site_key", condition=~models.Q(site_key=""), name="one_dataset_per_site_key"
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def folder(self) -> str:
        """Every file of the dataset and of its entries lies under this."""
        return f"datasets/{self.key}"

    @property
    def recording_file(self) -> str:
        return f"{self.folder}/recording.zip"

    @property
    def overview_file(self) -> str:
        return f"{self.folder}/overview.bin"

    def overview(self) -> store.Overview:
        with default_storage.open(self.overview_file) as file:
            return store.load(file)

    def recording(self) -> Recording:
        with default_storage.open(self.recording_file) as file:
            return archive.load(file)
