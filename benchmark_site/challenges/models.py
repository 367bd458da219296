from django.conf import settings
from django.core.files.storage import default_storage
from django.db import models
from django.utils import timezone

from adlbench import archive
from adlbench.recording import Recording
from benchmark_site.benchmarks.models import Benchmark, Entry
from benchmark_site.datasets.models import Dataset


class Challenge(models.Model):
    """A dataset's hidden labels, and the terms on which its boards score against them."""

    dataset = models.OneToOneField(Dataset, models.CASCADE, related_name="challenge")
    boards = models.ManyToManyField(Benchmark, related_name="challenges")  # one for each resident
    days = models.JSONField()  # the test days
    private_days = models.JSONField(default=list)  # those of them that are scored only after the close
    opens_at = models.DateTimeField(null=True)
    closes_at = models.DateTimeField(null=True)
    # Entries of one person on one board in a UTC day. Without a limit, scores alone give the labels away.
    daily_quota = models.PositiveIntegerField(null=True, default=20)
    final = models.BooleanField(default=False)  # the entries' scores are those of the private days
    revealed = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"The challenge on {self.dataset}"

    @property
    def state(self) -> str:
        now = timezone.now()
        if self.revealed:
            return "revealed"
        if self.final or (self.closes_at and self.closes_at <= now):
            return "closed"
        return "upcoming" if self.opens_at and now < self.opens_at else "open"

    @property
    def shown_days(self) -> list[str]:
        """The days that scores cover now."""
        return self.private_days if self.final else sorted({*self.days} - {*self.private_days})

    @property
    def secret_file(self) -> str:
        return f"{self.dataset.folder}/hidden.zip"

    def secret(self) -> Recording:
        """adlbench.hiding.Split.secret: for the scorer, and for those who have passed the gate."""
        with default_storage.open(self.secret_file) as file:
            return archive.load(file)


class Admission(models.Model):
    """One use of a quota. It outlives its entry, so that withdrawing gives nothing back."""

    benchmark = models.ForeignKey(Benchmark, models.CASCADE, related_name="admissions")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="admissions")
    entry = models.OneToOneField(Entry, models.SET_NULL, null=True, related_name="admission")
    at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.user} at {self.at}"


def challenge_of(benchmark: Benchmark) -> Challenge | None:
    """The challenge whose labels score this board, be they revealed or not."""
    if benchmark.protocol["split"] != "holdout":
        return None
    return Challenge.objects.select_related("dataset").filter(boards=benchmark.pk).first()


def challenge_on(dataset: Dataset) -> Challenge | None:
    if "hidden_days" not in dataset.summary:
        return None
    return Challenge.objects.select_related("dataset").get(dataset=dataset)
