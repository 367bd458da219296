"""Store recordings as datasets, and change what may change about them."""

from collections.abc import Sequence
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from adlbench import archive
from adlbench.errors import InputError
from adlbench.overview import store
from adlbench.overview.build import build
from adlbench.protocols import Protocol, default_protocols
from adlbench.recording import Recording
from adlbench.summary import summarise
from benchmark_site.benchmarks.models import Benchmark
from benchmark_site.benchmarks.services import draft_benchmark
from benchmark_site.challenges.models import Challenge
from benchmark_site.datasets.models import Dataset
from benchmark_site.files import delete_folder
from benchmark_site.operations.models import charge

REPORT_ROWS_SHOWN = 50
MOST_FIRST_BENCHMARKS = 10  # a file can name any number of residents


@dataclass
class Draft:
    """A dataset whose files are stored but which has no row yet, so that saving it is quick and atomic."""

    dataset: Dataset
    benchmarks: list[Benchmark]

    @transaction.atomic
    def save(self) -> Dataset:
        self.dataset.save()
        for benchmark in self.benchmarks:
            benchmark.save()
        files = [self.dataset.recording_file, self.dataset.overview_file]
        if "hidden_days" in self.dataset.summary:
            files.append(Challenge(dataset=self.dataset).secret_file)
        charge(self.dataset, self.dataset.owner_id, sum(map(default_storage.size, files)))
        return self.dataset

    def discard(self) -> None:
        delete_folder(self.dataset.folder)


def draft_dataset(recording: Recording, protocols: Sequence[Protocol] = (), **fields: Any) -> Draft:
    """With a benchmark for each of the protocols that fits; by default, those that suit its format."""
    origin = recording.origin
    summary = summarise(recording) | {
        "repair_count": origin.report.height,
        "repairs": origin.report.head(REPORT_ROWS_SHOWN).to_dicts(),
    }
    defaults = {"name": origin.name[:200], "citation": origin.citation, "terms": origin.terms}
    draft = Draft(Dataset(summary=summary, **defaults | fields), [])
    for protocol in protocols or default_protocols(recording)[:MOST_FIRST_BENCHMARKS]:
        try:
            benchmark = draft_benchmark(draft.dataset, recording, protocol)
            if all(benchmark.fingerprint != other.fingerprint for other in draft.benchmarks):
                draft.benchmarks.append(benchmark)
        except InputError as error:
            whose = f"resident {protocol.resident}: " if protocol.resident else ""
            draft.dataset.lacks = f"{whose}{error}"
    with TemporaryFile() as recording_file, TemporaryFile() as overview_file:
        archive.save(recording, recording_file)
        store.save(build(recording), overview_file)
        default_storage.save(draft.dataset.recording_file, File(recording_file))
        default_storage.save(draft.dataset.overview_file, File(overview_file))
    return draft


def set_visibility(dataset: Dataset, visibility: str) -> None:
    if visibility not in Dataset.Visibility.values:
        raise InputError(f"The visibility must be one of: {', '.join(Dataset.Visibility.values)}.")
    dataset.visibility = visibility
    dataset.save(update_fields=["visibility"])
