"""Take in files, and users' answers to the questions that they raise."""

import json
from collections.abc import Callable
from typing import Any

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from adlbench.errors import InputError
from adlbench.readers.answers import ANSWER_BYTES, check_answers
from benchmark_site.accounts.models import User
from benchmark_site.challenges.drafts import HIDE
from benchmark_site.datasets.models import Upload
from benchmark_site.files import delete_folder, filling
from benchmark_site.jobs.queue import enqueue_import
from benchmark_site.operations import limits
from benchmark_site.operations.models import charge
from benchmark_site.text import clean_line


def start_upload(
    owner: User,
    name: str,
    files: list[UploadedFile],
    paths: list[str],
    answers: dict[str, Any] | None = None,
    hide: str = "",
    alongside: Callable[[Upload], object] = lambda upload: None,
) -> Upload:
    """Store files and queue their import. `paths` has the folders that Django strips from files' names.

    `hide` names the days whose labels a challenge keeps back. `alongside` adds rows that the
    import must find.
    """
    if not files:
        raise InputError("Choose at least one file.")
    if paths and len(paths) != len(files):
        raise InputError(f"There are {len(files)} files but {len(paths)} paths; give one path for each file.")
    names = [clean_line(path, "A file's name", 500) for path in paths or [file.name or "" for file in files]]
    upload = Upload(
        owner=owner,
        name=clean_line(name, "The name", 200),
        file_names=names,
        answers=_merged({}, (answers or {}) | ({HIDE: hide} if hide.strip() else {})),
    )
    size = sum(file.size or 0 for file in files)
    limits.check_storage(owner.pk, more=size)
    with filling(upload.folder):
        for (_, place), file in zip(upload.stored_files(), files, strict=True):
            default_storage.save(place, file)
        with transaction.atomic():
            upload.save()
            alongside(upload)
            enqueue_import(upload)
            charge(upload, owner.pk, size)
            limits.check_jobs(owner.pk)
    return upload


@transaction.atomic
def answer(upload: Upload, answers: dict[str, Any]) -> Upload:
    """Import again with these answers added to the earlier ones."""
    waiting = Upload.objects.filter(pk=upload.pk, status=Upload.Status.NEEDS_INPUT)
    if not waiting.update(
        status=Upload.Status.IMPORTING, answers=_merged(upload.answers, answers), questions=[], error=""
    ):
        raise InputError("This upload is not waiting for answers.")
    enqueue_import(upload)
    limits.check_jobs(upload.owner_id)
    upload.refresh_from_db()
    return upload


def _merged(earlier: dict[str, Any], answers: dict[str, Any]) -> dict[str, Any]:
    """State words add up, since each file may ask about others. A null takes an answer back."""
    check_answers(answers)
    if HIDE in answers and not (answers[HIDE] or "").strip():  # only "none" unhides, never a fresh start
        answers = {key: given for key, given in answers.items() if key != HIDE}
    merged = {key: given for key, given in (earlier | answers).items() if given is not None}
    for key in merged.keys() & earlier.keys():
        if key.partition(":")[0] == "states":
            merged[key] = earlier[key] | merged[key]
    ANSWER_BYTES.check(len(json.dumps(merged)))
    return merged


@transaction.atomic
def discard(upload: Upload) -> None:
    """Delete an upload that has led to nothing, with its files."""
    idle = (Upload.Status.NEEDS_INPUT, Upload.Status.FAILED)
    # The update holds the row, so that an answer sent at this moment cannot queue an import of it.
    if not Upload.objects.filter(pk=upload.pk, status__in=idle).update(status=Upload.Status.FAILED):
        raise InputError("Only an upload that waits for answers, or has failed, can be discarded.")
    Upload.objects.filter(pk=upload.pk).delete()
    transaction.on_commit(lambda: delete_folder(upload.folder), robust=True)
