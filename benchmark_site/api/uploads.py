"""Routes for uploads."""

from typing import Any

from ninja import Body, File, Form, Router, Schema, Status, UploadedFile

from adlbench.readers.answers import parse_answers
from benchmark_site import access
from benchmark_site.api.auth import SignedIn
from benchmark_site.api.schemas import UploadOut
from benchmark_site.datasets import uploads
from benchmark_site.datasets.models import Upload

router = Router(tags=["uploads"])


class UploadIn(Schema):
    name: str = ""
    paths: list[str] = []
    answers: str = ""
    hide: str = ""


@router.post("uploads", response={201: UploadOut})
def create_upload(request: SignedIn, form: Form[UploadIn], files: File[list[UploadedFile]]) -> Status[Upload]:
    """Send a home's files. `paths` optionally gives each file's name with its folders.

    `answers` optionally gives, as JSON, what would otherwise be asked. `hide` makes it a challenge: the
    days whose labels are kept back, as dates, ranges or `last N days`.
    """
    answers = parse_answers(form.answers or "{}")
    upload = uploads.start_upload(request.auth, form.name, list(files), form.paths, answers, form.hide)
    return Status(201, upload)


@router.get("uploads/{int:id}", response=UploadOut)
def get_upload(request: SignedIn, id: int) -> Upload:
    return access.get_upload(request.auth, id)


@router.delete("uploads/{int:id}", response={204: None})
def discard_upload(request: SignedIn, id: int) -> Status[None]:
    """Delete an upload that needs input or has failed, with its files."""
    uploads.discard(access.get_upload(request.auth, id))
    return Status(204, None)


@router.post("uploads/{int:id}/answers", response=UploadOut)
def answer_upload(request: SignedIn, id: int, answers: Body[dict[str, Any]]) -> Upload:
    """Answer the questions of an upload that needs input."""
    return uploads.answer(access.get_upload(request.auth, id), answers)
