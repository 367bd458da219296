from django.conf import settings
from django.db import models

from benchmark_site.benchmarks.models import Benchmark


class Suite(models.Model):
    """Several boards, over which methods are ranked together."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="suites")
    name = models.CharField(max_length=200)
    public = models.BooleanField(default=False)  # it never opens a board: readers see only those they may
    benchmarks = models.ManyToManyField(Benchmark, related_name="suites")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name
