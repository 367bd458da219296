"""The simulated home that a new site starts with."""

from django.db import transaction

from adlbench.registry import CLASSIC
from adlbench.simulator import simulate
from benchmark_site.benchmarks.runs import launch
from benchmark_site.datasets.models import Dataset
from benchmark_site.datasets.services import draft_dataset

SITE_KEY = "simulated"


def add_simulated_home() -> None:
    """Add it unless it is there, and queue the runs that fill its leaderboard."""
    if Dataset.objects.filter(site_key=SITE_KEY).exists():
        return
    draft = draft_dataset(
        simulate(),
        site_key=SITE_KEY,
        visibility=Dataset.Visibility.PUBLIC,
        description="Made by the simulator, to try things out. Its scores say nothing about real homes.",
    )
    try:
        with transaction.atomic():
            draft.save()
            launch(None, draft.benchmarks[0], ["nb", "hmm", "crf"], list(CLASSIC))
    finally:
        if not Dataset.objects.filter(key=draft.dataset.key).exists():
            draft.discard()
