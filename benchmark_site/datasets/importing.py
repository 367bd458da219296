"""The import job: from an upload's stored files to one dataset for each home, or to none."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any

from django.core.files.storage import FileSystemStorage, storages

from adlbench.errors import NeedsAnswer
from adlbench.readers import read_homes
from benchmark_site.challenges.drafts import HIDE, draft_challenge, plan
from benchmark_site.datasets.models import Upload
from benchmark_site.datasets.services import draft_dataset
from benchmark_site.jobs.attempts import holding
from benchmark_site.jobs.models import Job
from benchmark_site.operations import limits
from benchmark_site.recognisers import labellings

READING_SHARE = 0.8  # of the progress bar; storing takes the rest
REPORT_EVERY = 0.2  # seconds


def import_upload(job: Job) -> None:
    upload = job.upload
    assert upload is not None
    report = _reporter(job)
    try:
        with TemporaryDirectory(prefix="adlbench-import-") as scratch:
            homes = read_homes(
                list(_local_files(upload, Path(scratch))),
                lambda fraction, step: report(READING_SHARE * fraction, step),
                answers=upload.answers,
            )
        plans = [plan(home, upload.answers.get(HIDE, "")) for home in homes]
    except NeedsAnswer as error:
        question = _storable(asdict(error.question) | {"id": error.question.id})
        with holding(job) as held:
            if held:
                _end(job, status=Upload.Status.NEEDS_INPUT, questions=[question], progress=0)
        return
    drafts = []
    for position, (home, hidden) in enumerate(zip(homes, plans, strict=True)):
        name = home.origin.name
        if upload.name:
            name = upload.name if len(homes) == 1 else f"{upload.name[:120]}: {name}"
        report(READING_SHARE + (1 - READING_SHARE) * position / len(homes), f"Storing {name}")
        key = job.dataset_key(position)
        fields: dict[str, Any] = {
            "key": key,
            "name": name[:200],
            "owner_id": upload.owner_id,
            "upload": upload,
        }
        drafts.append(draft_challenge(hidden, **fields) if hidden else draft_dataset(home, **fields))
    with holding(job) as held:
        if held:
            labellings.imported(upload, [draft.save() for draft in drafts])
            _end(job, status=Upload.Status.READY, progress=1)
            limits.check_storage(upload.owner_id)  # a small zip can hold a large recording


def _storable(value: Any) -> Any:
    """A question quotes the user's file, which may hold a NUL, and PostgreSQL's JSON may not."""
    if isinstance(value, dict):
        return {_storable(key): _storable(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_storable, value))
    return value.replace("\0", " ") if isinstance(value, str) else value


def _end(job: Job, **fields: object) -> None:
    Upload.objects.filter(jobs=job).update(step="", **fields)
    job.this_attempt().delete()


def _local_files(upload: Upload, scratch: Path) -> Iterator[tuple[str, Path]]:
    storage = storages["default"]
    for position, (name, place) in enumerate(upload.stored_files()):
        if isinstance(storage, FileSystemStorage):
            yield name, Path(storage.path(place))
        else:
            with storage.open(place) as stored, (scratch / str(position)).open("wb") as copy:
                shutil.copyfileobj(stored, copy)
            yield name, scratch / str(position)


def _reporter(job: Job) -> Callable[[float, str], None]:
    last_time, last_progress = 0.0, 0.0

    def report(progress: float, step: str) -> None:
        nonlocal last_time, last_progress
        # A jump may be followed by a long step, which should not go by the name of the one before.
        if monotonic() - last_time > REPORT_EVERY or progress - last_progress > 0.05:
            last_time, last_progress = monotonic(), progress
            Upload.objects.filter(jobs__token=job.token).update(progress=progress, step=step[:200])

    return report
