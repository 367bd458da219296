"""Find leaderboards by words."""

from django.db.models import Case, Q, QuerySet, When

from benchmark_site.benchmarks.models import Benchmark
from benchmark_site.datasets.models import Dataset
from benchmark_site.text import clean_line

LONGEST_QUERY = 200
FIELDS = ("name", "dataset__name", "dataset__description", "dataset__citation", "dataset__owner__username")


def boards(datasets: QuerySet[Dataset], query: str) -> QuerySet[Benchmark]:
    """The open boards of these datasets that have every word: the catalogue's by name, then the newest."""
    found = Benchmark.objects.filter(dataset__in=datasets.filter(archived=False))
    for word in set(clean_line(query, "The search", LONGEST_QUERY).split()):
        found = found.filter(Q(*((f"{field}__icontains", word) for field in FIELDS), _connector=Q.OR))
    of_site = Q(dataset__owner=None)
    return found.select_related("dataset__owner").order_by(
        Case(When(of_site & Q(dataset__summary__simulated=True), then=1), When(of_site, then=0), default=2),
        "dataset__site_key",
        "-dataset_id",
        "pk",
    )
