"""A dataset's files, as responses for pages and REST alike."""

import re
import shutil
from collections.abc import Callable
from dataclasses import replace
from tempfile import TemporaryFile
from typing import IO, Literal
from zipfile import ZipFile

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404
from django.utils.text import slugify

from adlbench.export import spreadsheet_safe, write_zip
from benchmark_site.access import Visitor
from benchmark_site.challenges.gate import sees_labels
from benchmark_site.challenges.models import challenge_on
from benchmark_site.datasets.models import Dataset, Upload


def report(dataset: Dataset, visitor: Visitor | None = None) -> FileResponse:
    """A challenge's may quote its labels, so it is empty unless the visitor may see them."""
    challenge = challenge_on(dataset)
    stored = (
        challenge.secret if challenge and visitor and sees_labels(visitor, challenge) else dataset.recording
    )
    table = spreadsheet_safe(stored().origin.report)
    return written(dataset, "import-report.csv", lambda file: table.write_csv(file, include_bom=True))


def recording(dataset: Dataset, kind: Literal["csv", "parquet"]) -> FileResponse:
    """With the name, citation and terms as the owner last left them."""
    stored = dataset.recording()
    origin = replace(stored.origin, name=dataset.name, citation=dataset.citation, terms=dataset.terms)
    return written(dataset, f"{kind}.zip", lambda file: write_zip(replace(stored, origin=origin), file, kind))


def original(dataset: Dataset) -> FileResponse:
    """A single file as it was sent, or a zip of several."""
    if (upload := dataset.upload) is None:
        raise Http404
    files = upload.stored_files()
    if len(files) > 1:
        return written(dataset, "original.zip", lambda file: _pack(upload, file))
    [(name, place)] = files
    # Not by its suffix: a browser must never take a user's file for a page of ours.
    return FileResponse(
        default_storage.open(place),
        as_attachment=True,
        filename=_safe_path(name).rpartition("/")[2],
        content_type="application/octet-stream",
    )


def _pack(upload: Upload, file: IO[bytes]) -> None:
    taken = set()
    with ZipFile(file, "w") as archive:
        for position, (name, place) in enumerate(upload.stored_files(), 1):
            path = _safe_path(name)
            while path.casefold() in taken:
                path = f"{position}/{path}"
            taken.add(path.casefold())
            with default_storage.open(place) as stored, archive.open(path, "w", force_zip64=True) as member:
                shutil.copyfileobj(stored, member)


def _safe_path(name: str) -> str:
    """It stays inside the folder that it is unpacked in, on any system."""
    parts = (re.sub(r'[\x00-\x1f\x7f<>:"|?*]', "_", part) for part in re.split(r"[/\\]", name))
    return "/".join(part for part in parts if part.strip(". ")) or "file"


def written(dataset: Dataset, ending: str, write: Callable[[IO[bytes]], object]) -> FileResponse:
    file = TemporaryFile()  # noqa: SIM115, the response closes it
    write(file)
    file.seek(0)
    name = slugify(dataset.name)[:60] or f"dataset-{dataset.pk}"
    return FileResponse(file, as_attachment=True, filename=f"{name}-{ending}")
