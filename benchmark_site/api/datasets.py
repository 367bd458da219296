"""Routes for uploads and datasets."""

from typing import Any

from django.db.models import QuerySet
from ninja import Body, File, Form, Router, Schema, Status, UploadedFile
from ninja.pagination import paginate

from benchmark_site import access
from benchmark_site.api.auth import Open, SignedIn, anyone
from benchmark_site.api.schemas import DatasetOut, UploadOut
from benchmark_site.datasets import services, uploads
from benchmark_site.datasets.models import Dataset, Upload

router = Router(tags=["datasets"])


class UploadIn(Schema):
    name: str = ""
    paths: list[str] = []


class DatasetChange(Schema):
    visibility: Dataset.Visibility


@router.post("uploads", response={201: UploadOut})
def create_upload(request: SignedIn, form: Form[UploadIn], files: File[list[UploadedFile]]) -> Status[Upload]:
    """Send a home's files. `paths` optionally gives each file's name with its folders."""
    return Status(201, uploads.start_upload(request.auth, form.name, list(files), form.paths))


@router.get("uploads/{int:id}", response=UploadOut)
def get_upload(request: SignedIn, id: int) -> Upload:
    return access.get_upload(request.auth, id)


@router.post("uploads/{int:id}/answers", response=UploadOut)
def answer_upload(request: SignedIn, id: int, answers: Body[dict[str, Any]]) -> Upload:
    """Answer the questions of an upload that needs input."""
    return uploads.answer(access.get_upload(request.auth, id), answers)


@router.get("datasets", response=list[DatasetOut], auth=anyone)
@paginate
def list_datasets(request: Open) -> QuerySet[Dataset]:
    return (
        access.datasets_for(request.auth)
        .select_related("owner")
        .prefetch_related("benchmarks")
        .order_by("-pk")
    )


@router.get("datasets/{int:id}", response=DatasetOut, auth=anyone)
def get_dataset(request: Open, id: int) -> Dataset:
    return access.get_dataset(request.auth, id)


@router.patch("datasets/{int:id}", response=DatasetOut)
def change_dataset(request: SignedIn, id: int, change: DatasetChange) -> Dataset:
    dataset = access.get_dataset(request.auth, id, access.Need.MANAGE)
    services.set_visibility(dataset, change.visibility)
    return dataset
