"""Submit, describe and withdraw entries."""

import hashlib
import json
from collections.abc import Mapping
from functools import partial
from io import BytesIO

from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.core.validators import URLValidator
from django.db import transaction
from django.shortcuts import get_object_or_404

from adlbench.errors import InputError
from adlbench.readers.source import Source
from adlbench.submission import fold_results, read_submission, size_limit
from benchmark_site.accounts.models import User
from benchmark_site.benchmarks import results
from benchmark_site.benchmarks.models import Benchmark, Entry
from benchmark_site.benchmarks.runs import lock_board, refuse_if_archived
from benchmark_site.benchmarks.services import task_of
from benchmark_site.challenges import gate
from benchmark_site.conflicts import Conflict
from benchmark_site.files import delete_folder, filling
from benchmark_site.operations import limits
from benchmark_site.submissions.models import Receipt
from benchmark_site.text import clean_line, clean_text

# What each is called in a message, and its longest.
TEXTS = {
    "name": ("The name", 200),
    "description": ("The description", 10_000),
    "paper_url": ("The paper's link", 500),
    "code_url": ("The code's link", 500),
}
LONGEST_KEY = 255


def submit(
    owner: User,
    benchmark: Benchmark,
    file: UploadedFile,
    texts: Mapping[str, str],
    online: bool = False,
    key: str | None = None,
) -> Entry:
    """Score a file of predictions. With a `key` that came with the same content before, give that entry."""
    if key is not None and not (0 < len(key) <= LONGEST_KEY and key.isprintable()):
        raise InputError(f"The idempotency key must have 1 to {LONGEST_KEY} printable characters.")
    fields, task, name = _cleaned(texts), task_of(benchmark), file.name or "predictions"
    size_limit(task).check(file.size or 0, name)
    content = file.read()
    digest = hashlib.sha256(json.dumps([benchmark.pk, fields, online], sort_keys=True).encode())
    digest.update(content)
    if key and (receipt := Receipt.objects.filter(owner=owner, key=key).first()):
        return _entry_of(receipt, digest.hexdigest())
    refuse_if_archived(benchmark)
    limits.check_storage(owner.pk, more=1)
    source = Source(name, len(content), partial(BytesIO, content))
    folds = fold_results(task, read_submission(source, task, benchmark.dataset.recording))
    parquet = results.as_parquet(folds)  # before the lock, for which others wait

    with transaction.atomic():
        lock_board(benchmark)
        if key:
            receipt, new = Receipt.objects.get_or_create(
                owner=owner, key=key, defaults={"digest": digest.hexdigest()}
            )
            if not new:
                return _entry_of(receipt, digest.hexdigest())
        refuse_if_archived(benchmark)
        self_reported = not gate.is_challenge(benchmark)
        entry = benchmark.entries.create(owner=owner, online=online, self_reported=self_reported, **fields)
        gate.admit(entry)
        if key:
            Receipt.objects.filter(owner=owner, key=key).update(entry=entry)
        with filling(entry.folder):
            stored = default_storage.save(f"{entry.folder}/submitted.parquet", parquet)
            results.record_folds(entry, folds, stored)
            limits.check_storage(owner.pk)
    return entry


def _entry_of(receipt: Receipt, digest: str) -> Entry:
    if receipt.digest != digest:
        raise Conflict("This idempotency key was used for another submission. Send a new key.")
    if receipt.entry is None:
        raise Conflict("The entry that this idempotency key made has been withdrawn. Send a new key.")
    return receipt.entry


def _cleaned(texts: Mapping[str, str]) -> dict[str, str]:
    cleaned = {}
    for key, text in texts.items():
        clean = clean_text if key == "description" else clean_line
        cleaned[key] = clean(text.replace("\r\n", "\n"), *TEXTS[key])
        if key.endswith("_url") and cleaned[key]:
            try:
                URLValidator(schemes=["http", "https"])(cleaned[key])
            except ValidationError:
                raise InputError(f"{TEXTS[key][0]} must be an http:// or https:// address.") from None
    if cleaned.get("name") == "":
        raise InputError("The name cannot be empty.")
    return cleaned


def describe(entry: Entry, texts: Mapping[str, str]) -> None:
    """Change some of `TEXTS`: all that are given, or none."""
    fields = _cleaned(texts)
    Entry.objects.filter(pk=entry.pk).update(**fields)
    vars(entry).update(fields)


@transaction.atomic
def withdraw(entry: Entry) -> None:
    """With its files. A run's jobs go too, so its workers store nothing more."""
    get_object_or_404(Entry.objects.select_for_update().only("pk"), pk=entry.pk)
    folder = entry.folder
    entry.delete()
    transaction.on_commit(lambda: delete_folder(folder), robust=True)
