"""Routes for the catalogue of public data sets."""

from typing import Any

from django.db.models import QuerySet
from ninja import Router, Schema
from ninja.errors import HttpError

from adlbench.catalogue import ELSEWHERE
from adlbench.errors import ADLBenchError
from benchmark_site.api.auth import Open, SignedIn, anyone
from benchmark_site.api.schemas import DatasetOut
from benchmark_site.catalogue import services
from benchmark_site.datasets.models import Dataset

router = Router(tags=["catalogue"])


class CatalogueOut(Schema):
    datasets: list[DatasetOut]
    elsewhere: list[dict[str, str]]


@router.get("catalogue", response=CatalogueOut, auth=anyone)
def get_catalogue(request: Open) -> dict[str, Any]:
    """The public homes that this site has added, and where the others can be had."""
    return {"datasets": services.kasteren_houses(), "elsewhere": [each._asdict() for each in ELSEWHERE]}


@router.post("catalogue/kasteren", response=list[DatasetOut])
def add_kasteren(request: SignedIn) -> QuerySet[Dataset]:
    """Add Kasteren's three houses for the whole site, unless they are there."""
    try:
        return services.add_kasteren()
    except ADLBenchError as error:
        raise HttpError(502, str(error)) from error
