"""What an owner may do to a dataset: describe it, correct it in a new version, archive it and delete it."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.template.defaultfilters import pluralize

from adlbench.errors import InputError
from adlbench.periods import corrected
from adlbench.protocols import Protocol
from benchmark_site.benchmarks.models import Entry
from benchmark_site.challenges.models import challenge_on
from benchmark_site.conflicts import Conflict
from benchmark_site.datasets.models import Dataset, Upload
from benchmark_site.datasets.services import draft_dataset
from benchmark_site.files import delete_folder
from benchmark_site.operations import limits
from benchmark_site.recognisers.models import Labelling
from benchmark_site.text import clean_line, clean_text

TEXTS = {"name": 200, "description": 10_000, "citation": 5_000, "terms": 5_000}  # and their longest


def describe(dataset: Dataset, texts: Mapping[str, str]) -> None:
    """Change some of `TEXTS`: all that are given, or none."""
    cleaned = {
        key: (clean_line if key == "name" else clean_text)(
            text.replace("\r\n", "\n"), f"The {key}", TEXTS[key]
        )
        for key, text in texts.items()
    }
    if cleaned.get("name") == "":
        raise InputError("The name cannot be empty.")
    _update(dataset, **cleaned)


def set_archived(dataset: Dataset, archived: bool) -> None:
    _update(dataset, archived=archived)


def _update(dataset: Dataset, **fields: Any) -> None:
    Dataset.objects.filter(pk=dataset.pk).update(**fields)
    vars(dataset).update(fields)


def correct_periods(dataset: Dataset, rows: Sequence[Mapping[str, Any]]) -> Dataset:
    """A new version with these periods, and empty leaderboards under the same protocols."""
    if challenge_on(dataset):
        raise Conflict(
            "A challenge's periods cannot be corrected: a second version would be a second way to probe its "
            "labels. Upload the recording without hiding any days, correct that, and upload its download."
        )
    overview = dataset.overview()
    recording = corrected(dataset.recording(), rows, overview.start, overview.end)
    boards = {board.fingerprint: board for board in dataset.benchmarks.all()}
    protocols = [Protocol.model_validate(board.protocol) for board in boards.values()]
    kept = {key: getattr(dataset, key) for key in (*TEXTS, "owner_id", "upload_id", "visibility")}
    draft = draft_dataset(recording, protocols, previous=dataset, version=dataset.version + 1, **kept)
    for new in draft.benchmarks:
        if old := boards.get(new.fingerprint):
            new.name, new.owner_id = old.name, old.owner_id
    try:
        if protocols and not draft.benchmarks:
            raise InputError(f"These periods leave nothing to benchmark: {draft.dataset.lacks}.")
        with transaction.atomic():
            _lock(dataset)
            version = draft.save()
            limits.check_storage(dataset.owner_id)
            return version
    except BaseException:
        draft.discard()
        raise


def others_entries(dataset: Dataset) -> QuerySet[Entry]:
    return Entry.objects.filter(benchmark__dataset=dataset).exclude(owner=dataset.owner_id)


@transaction.atomic
def delete(dataset: Dataset, with_others_entries: bool) -> None:
    """With its entries, fitted models and files. Their jobs go too, so their workers store nothing more."""
    _lock(dataset)
    # In the order of launches and workers, none of which may add a row between here and the commit.
    list(dataset.benchmarks.select_for_update().values_list("pk"))
    entries = Entry.objects.filter(benchmark__in=dataset.benchmarks.all())
    list(entries.select_for_update().values_list("pk"))
    list(dataset.fitted_models.select_for_update().values_list("pk"))
    labellings = Labelling.objects.filter(Q(dataset=dataset) | Q(fitted__in=dataset.fitted_models.all()))
    list(labellings.select_for_update().values_list("pk"))
    if not with_others_entries and (count := others_entries(dataset).count()):
        raise Conflict(
            f"This dataset holds {count:,} entr{pluralize(count, 'y,ies')} of other people. "
            "Archive it instead, or confirm that they are to be deleted too."
        )
    folders, upload = [dataset.folder], dataset.upload
    dataset.corrections.update(previous=Dataset.objects.values_list("previous", flat=True).get(pk=dataset.pk))
    dataset.delete()
    if upload and not upload.datasets.exists():
        folders.append(upload.folder)
        upload.delete()

    def delete_files() -> None:
        for folder in folders:
            delete_folder(folder)

    transaction.on_commit(delete_files, robust=True)


def _lock(dataset: Dataset) -> None:
    """The upload too: of two datasets that are deleted at once, one must find itself the last to use it."""
    list(Upload.objects.filter(pk__in=[dataset.upload_id]).select_for_update().values_list("pk"))
    get_object_or_404(Dataset.objects.select_for_update().only("pk"), pk=dataset.pk)
