"""Routes for datasets."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import FileResponse
from ninja import Router, Schema, Status
from ninja.pagination import paginate
from pydantic import ConfigDict

from benchmark_site import access
from benchmark_site.api.auth import Open, SignedIn, anyone
from benchmark_site.api.schemas import DatasetOut, PeriodsOut, VersionOut
from benchmark_site.datasets import downloads, lifecycle, overview
from benchmark_site.datasets.models import Dataset
from benchmark_site.sharing import services as sharing

router = Router(tags=["datasets"])


class DatasetChange(Schema):
    model_config = ConfigDict(extra="forbid")

    name: str | None = None
    description: str | None = None
    citation: str | None = None
    terms: str | None = None
    visibility: Dataset.Visibility | None = None
    archived: bool | None = None


class PeriodIn(Schema):
    start: str
    end: str
    tag: str | None = None
    annotated: bool | None = None


class PeriodsIn(Schema):
    periods: list[PeriodIn]


@router.get("datasets", response=list[DatasetOut], auth=anyone)
@paginate
def list_datasets(request: Open, archived: bool = False, shared: bool = False) -> QuerySet[Dataset]:
    """Those that you may see or, with `shared`, those that others have shared with you."""
    return (
        (access.shared_with if shared else access.datasets_for)(request.auth)
        .filter(archived=archived)
        .select_related("owner")
        .prefetch_related("benchmarks")
        .order_by("-pk")
    )


@router.get("datasets/{int:id}", response=DatasetOut, auth=anyone)
def get_dataset(request: Open, id: int) -> Dataset:
    return access.get_dataset(request.auth, id)


@router.patch("datasets/{int:id}", response=DatasetOut)
def change_dataset(request: SignedIn, id: int, change: DatasetChange, all_versions: bool = False) -> Dataset:
    """Editors may change the texts, and the owner all. `all_versions` applies to `visibility`."""
    texts_only = change.visibility is None and change.archived is None
    dataset = access.get_dataset(request.auth, id, access.Need.EDIT if texts_only else access.Need.MANAGE)
    with transaction.atomic():
        if change.visibility is not None:
            sharing.set_visibility(dataset, change.visibility, all_versions)
        lifecycle.describe(dataset, change.model_dump(include=set(lifecycle.TEXTS), exclude_none=True))
        if change.archived is not None:
            lifecycle.set_archived(dataset, change.archived)
    return dataset


@router.delete("datasets/{int:id}", response={204: None})
def delete_dataset(request: SignedIn, id: int, force: bool = False) -> Status[None]:
    """Delete it with all its files. If it holds other people's entries, that takes `force`."""
    lifecycle.delete(access.get_dataset(request.auth, id, access.Need.MANAGE), with_others_entries=force)
    return Status(204, None)


@router.get("datasets/{int:id}/profile", response=dict[str, Any], auth=anyone)
def get_profile(request: Open, id: int, resident: str = "", find: str = "", page: int = 1) -> dict[str, Any]:
    """A resident's activities, a page of sensors with their firings in each, and what deserves a look."""
    dataset = access.get_dataset(request.auth, id)
    home = dataset.overview()
    return overview.profile(dataset, home, resident, overview.sensor_page(home, find, page))


@router.get("datasets/{int:id}/timeline", response=dict[str, Any], auth=anyone)
def get_timeline(
    request: Open, id: int, start: str = "", end: str = "", find: str = "", page: int = 1
) -> dict[str, Any]:
    """Activities, periods and a page of sensors between two ISO 8601 times."""
    return overview.timeline(access.get_dataset(request.auth, id), start, end, find, page)


@router.get("datasets/{int:id}/periods", response=PeriodsOut, auth=anyone)
def get_periods(request: Open, id: int) -> dict[str, Any]:
    return overview.periods(access.get_dataset(request.auth, id))


@router.get("datasets/{int:id}/versions", response=list[VersionOut], auth=anyone)
def get_versions(request: Open, id: int) -> QuerySet[Dataset]:
    """The version that this one corrects, and those that correct it."""
    return access.versions_of(request.auth, access.get_dataset(request.auth, id))


@router.post("datasets/{int:id}/versions", response={201: DatasetOut})
def correct_periods(request: SignedIn, id: int, body: PeriodsIn) -> Status[Dataset]:
    """Make a new version with these periods."""
    dataset = access.get_dataset(request.auth, id, access.Need.EDIT)
    return Status(201, lifecycle.correct_periods(dataset, body.model_dump()["periods"]))


@router.get("datasets/{int:id}/report.csv", auth=anyone)
def download_report(request: Open, id: int) -> FileResponse:
    return downloads.report(access.get_dataset(request.auth, id), request.auth)


@router.get("datasets/{int:id}/csv.zip", auth=anyone)
def download_csv(request: Open, id: int) -> FileResponse:
    return downloads.recording(access.get_dataset(request.auth, id), "csv")


@router.get("datasets/{int:id}/parquet.zip", auth=anyone)
def download_parquet(request: Open, id: int) -> FileResponse:
    return downloads.recording(access.get_dataset(request.auth, id), "parquet")


@router.get("datasets/{int:id}/original")
def download_original(request: SignedIn, id: int) -> FileResponse:
    return downloads.original(access.get_dataset(request.auth, id, access.Need.MANAGE))
