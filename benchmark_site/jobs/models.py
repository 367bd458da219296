from django.conf import settings
from django.db import models

from benchmark_site.benchmarks.models import Entry
from benchmark_site.datasets.models import Upload


class Job(models.Model):
    """Work that is waiting or under way: an upload to import, or some folds of an entry."""

    class Queue(models.TextChoices):
        IMPORTS = "imports"
        TRAINING = "training"

    queue = models.CharField(max_length=10, choices=Queue)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="jobs")
    upload = models.ForeignKey(Upload, models.CASCADE, null=True, related_name="jobs")
    entry = models.ForeignKey(Entry, models.CASCADE, null=True, related_name="jobs")
    folds = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Job {self.pk}"
