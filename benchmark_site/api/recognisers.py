"""Routes for fitted models and what they label."""

from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile
from ninja.pagination import paginate

from adlbench.labelling import dated
from adlbench.readers.answers import parse_answers
from benchmark_site import access
from benchmark_site.api.auth import SignedIn
from benchmark_site.jobs.status import why_waiting
from benchmark_site.recognisers import labellings, results, services
from benchmark_site.recognisers.models import FittedModel, Labelling

router = Router(tags=["fitted models"])


class FittedModelOut(Schema):
    id: int
    name: str
    dataset_id: int
    entry_id: int | None = Field(description="Null once the run has been withdrawn.")
    method: dict[str, Any]
    protocol: dict[str, Any]
    online: bool
    status: FittedModel.Status
    error: str
    note: str = Field(description="Why it was fitted again, if it was.")
    days: list[str] = Field([], validation_alias="summary.days")
    classes: list[str] = Field([], validation_alias="summary.classes")
    sensors: list[str] = Field([], validation_alias="summary.sensors")
    created_at: datetime
    finished_at: datetime | None


class FittedModelDetailOut(FittedModelOut):
    waiting: str

    @staticmethod
    def resolve_waiting(fitted: FittedModel) -> str:
        return why_waiting(fitted)


class ActivityTimeOut(Schema):
    activity: str
    intervals: int
    seconds: int
    share: float


class LabellingOut(Schema):
    id: int
    model_id: int = Field(validation_alias="fitted_id")
    upload_id: int | None
    dataset_id: int | None = Field(description="Null until the upload has been read.")
    status: Labelling.Status
    error: str
    start: str | None = Field(None, validation_alias="summary.start")
    end: str | None = Field(None, validation_alias="summary.end")
    slices: int | None = Field(None, validation_alias="summary.slices")
    activities: list[ActivityTimeOut] = Field([], validation_alias="summary.activities")
    unknown_sensors: list[str] = Field([], validation_alias="summary.unknown_sensors")
    silent_sensors: list[str] = Field([], validation_alias="summary.silent_sensors")
    created_at: datetime


class LabellingDetailOut(LabellingOut):
    waiting: str
    questions: list[dict[str, Any]] = Field(
        [], validation_alias="upload.questions", description="Answer them at uploads/{upload_id}/answers."
    )

    @staticmethod
    def resolve_waiting(labelling: Labelling) -> str:
        return labellings.waiting_for(labelling)


class LabelledIntervalOut(Schema):
    start: str
    end: str
    activity: str


class DatasetToLabel(Schema):
    dataset_id: int


class FilesToLabel(Schema):
    name: str = ""
    paths: list[str] = []
    answers: str = ""


@router.post("entries/{int:id}/use", response=FittedModelDetailOut)
def use_entry(request: SignedIn, id: int, online: bool = False) -> FittedModel:
    """Your fit of a finished run's method on all days whose labels are not hidden; queued if it is new."""
    return services.use(request.auth, access.get_entry(request.auth, id), online)


@router.get("models", response=list[FittedModelOut])
@paginate
def list_fitted_models(request: SignedIn) -> QuerySet[FittedModel]:
    return access.fitted_models_for(request.auth).order_by("-pk")


@router.get("models/{int:id}", response=FittedModelDetailOut)
def get_fitted_model(request: SignedIn, id: int) -> FittedModel:
    return access.get_fitted_model(request.auth, id)


@router.post("models/{int:id}/retry", response=FittedModelDetailOut)
def retry_fitted_model(request: SignedIn, id: int) -> FittedModel:
    services.retry(fitted := access.get_fitted_model(request.auth, id))
    return fitted


@router.delete("models/{int:id}", response={204: None})
def delete_fitted_model(request: SignedIn, id: int) -> Status[None]:
    """With its labellings."""
    services.delete(access.get_fitted_model(request.auth, id))
    return Status(204, None)


@router.post("models/{int:id}/uploads", response={201: LabellingDetailOut})
def label_files(
    request: SignedIn, id: int, form: Form[FilesToLabel], files: File[list[UploadedFile]]
) -> Status[Labelling]:
    """Upload a recording, as at `uploads`, and label it. Each further home in it gets a labelling too."""
    fitted, answers = access.get_fitted_model(request.auth, id), parse_answers(form.answers or "{}")
    return Status(201, labellings.label_files(fitted, form.name, list(files), form.paths, answers))


@router.post("models/{int:id}/labellings", response=LabellingDetailOut)
def label_dataset(request: SignedIn, id: int, choice: DatasetToLabel) -> Labelling:
    """Label a dataset that you may see. Its own labels are not read."""
    fitted = access.get_fitted_model(request.auth, id)
    return labellings.label_dataset(fitted, access.get_dataset(request.auth, choice.dataset_id))


@router.get("models/{int:id}/labellings", response=list[LabellingOut])
@paginate
def list_labellings(request: SignedIn, id: int) -> QuerySet[Labelling]:
    fitted = access.get_fitted_model(request.auth, id)
    return access.labellings_for(request.auth).filter(fitted=fitted).order_by("-pk")


@router.get("labellings/{int:id}", response=LabellingDetailOut)
def get_labelling(request: SignedIn, id: int) -> Labelling:
    return access.get_labelling(request.auth, id)


@router.get("labellings/{int:id}/intervals", response=list[LabelledIntervalOut])
@paginate
def list_labelled_intervals(request: SignedIn, id: int) -> list[dict[str, Any]]:
    labelling = access.get_labelling(request.auth, id)
    return dated(results.read_intervals(labelling), labelling.summary["zone"]).to_dicts()


@router.get("labellings/{int:id}/intervals.csv")
def download_labelled_intervals(request: SignedIn, id: int) -> FileResponse:
    """`start,end,activity,origin`, which can be uploaded beside the recording's events."""
    return results.download(access.get_labelling(request.auth, id))


@router.get("labellings/{int:id}/timeline", response=dict[str, Any])
def get_labelling_timeline(
    request: SignedIn, id: int, start: str = "", end: str = "", find: str = "", page: int = 1
) -> dict[str, Any]:
    """As a dataset's timeline, with the model's labels as its first lane."""
    return results.timeline(access.get_labelling(request.auth, id), start, end, find, page)


@router.post("labellings/{int:id}/retry", response=LabellingDetailOut)
def retry_labelling(request: SignedIn, id: int) -> Labelling:
    return labellings.retry(access.get_labelling(request.auth, id))


@router.delete("labellings/{int:id}", response={204: None})
def delete_labelling(request: SignedIn, id: int) -> Status[None]:
    """The recording stays, as a dataset."""
    labellings.delete(access.get_labelling(request.auth, id))
    return Status(204, None)
