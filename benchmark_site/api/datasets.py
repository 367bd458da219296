"""Routes for datasets."""

from django.db.models import QuerySet
from ninja import Router, Schema
from ninja.pagination import paginate

from benchmark_site import access
from benchmark_site.api.auth import Open, SignedIn, anyone
from benchmark_site.api.schemas import DatasetOut
from benchmark_site.datasets import services
from benchmark_site.datasets.models import Dataset

router = Router(tags=["datasets"])


class DatasetChange(Schema):
    visibility: Dataset.Visibility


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
