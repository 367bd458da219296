from django.conf import settings
from django.db import models

from benchmark_site.benchmarks.models import Entry


class Receipt(models.Model):
    """What was sent with an idempotency key. It outlives its entry, so a late retry cannot revive it."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    key = models.CharField(max_length=255)
    digest = models.CharField(max_length=64)  # of the benchmark's id, the fields and the file
    entry = models.OneToOneField(Entry, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint("owner", "key", name="one_entry_per_idempotency_key")]

    def __str__(self) -> str:
        return self.key
