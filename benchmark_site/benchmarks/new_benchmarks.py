"""Make a further benchmark on a dataset, and delete one."""

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.template.defaultfilters import pluralize

from adlbench.protocols import Protocol
from benchmark_site.accounts.models import User
from benchmark_site.benchmarks.models import Benchmark
from benchmark_site.benchmarks.services import LONGEST_NAME, draft_benchmark
from benchmark_site.challenges.models import challenge_of
from benchmark_site.conflicts import Conflict
from benchmark_site.datasets.models import Dataset
from benchmark_site.files import delete_folder
from benchmark_site.text import clean_line

MOST_BENCHMARKS = 30  # of one user on one dataset


def make(owner: User, dataset: Dataset, protocol: Protocol, name: str = "") -> tuple[Benchmark, bool]:
    """The dataset's benchmark under this protocol, and whether it is new."""
    name = clean_line(name, "The name", LONGEST_NAME)
    draft = draft_benchmark(dataset, dataset.recording(), protocol)
    with transaction.atomic():
        # Requests take turns here, so of two equal ones the second finds the first's benchmark.
        current = Dataset.objects.select_for_update(no_key=True).only("archived")
        if get_object_or_404(current, pk=dataset.pk).archived:
            raise Conflict("This dataset is archived, so it takes no new benchmarks.")
        if existing := twin_of(draft):
            return existing, False
        if dataset.benchmarks.filter(owner=owner).count() >= MOST_BENCHMARKS:
            raise Conflict(
                f"You have made {MOST_BENCHMARKS} benchmarks on this dataset, the limit. Delete one first."
            )
        if name and dataset.benchmarks.filter(name__iexact=name).exists():
            raise Conflict(f"This dataset has a benchmark named “{name}” already, with other choices.")
        if not dataset.benchmarks.exists():
            Dataset.objects.filter(pk=dataset.pk).update(lacks="")
        draft.owner, draft.name = owner, name or draft.name
        draft.save()
    return draft, True


def twin_of(draft: Benchmark) -> Benchmark | None:
    return draft.dataset.benchmarks.filter(fingerprint=draft.fingerprint).first()


@transaction.atomic
def delete(user: User, benchmark: Benchmark) -> None:
    """With the user's own entries and their files. Their jobs go too, so their workers store nothing more."""
    if challenge_of(benchmark):
        raise Conflict("A challenge's board could not be made again, so it goes only with its dataset.")
    # In the order of launches and workers, none of which may add a row between here and the commit.
    get_object_or_404(Benchmark.objects.select_for_update().only("pk"), pk=benchmark.pk)
    entries = list(benchmark.entries.select_for_update())
    if others := sum(entry.owner_id != user.pk for entry in entries):
        raise Conflict(
            f"This benchmark holds {others:,} entr{pluralize(others, 'y,ies')} of other people, so it stays."
        )
    folders = [entry.folder for entry in entries]
    benchmark.delete()

    def delete_files() -> None:
        for folder in folders:
            delete_folder(folder)

    transaction.on_commit(delete_files, robust=True)
