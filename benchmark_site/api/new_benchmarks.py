"""Routes that make and delete benchmarks."""

from typing import Any

from ninja import Field, Router, Schema, Status
from pydantic import ConfigDict

from adlbench.protocols import Protocol, default_protocols
from benchmark_site import access
from benchmark_site.api import benchmarks
from benchmark_site.api.auth import SignedIn
from benchmark_site.api.schemas import BenchmarkOut
from benchmark_site.benchmarks import new_benchmarks
from benchmark_site.benchmarks.models import Benchmark

router = Router(tags=["benchmarks"])


class BenchmarkIn(Schema):
    model_config = ConfigDict(extra="forbid")

    name: str = Field("", description="By default, what differs from the usual choices.")
    protocol: dict[str, Any] = Field(
        {},
        description=f"Any of: {', '.join(Protocol.model_fields)}. The default rules suit the format.",
    )


@router.post("datasets/{int:id}/benchmarks", response={200: BenchmarkOut, 201: BenchmarkOut})
def make_benchmark(request: SignedIn, id: int, body: BenchmarkIn) -> Status[Benchmark]:
    """201 with the new benchmark, or 200 with the one that has these choices already."""
    dataset = access.get_dataset(request.auth, id)
    choices = body.protocol
    if "rules" not in choices:
        choices = {"rules": default_protocols(dataset.recording())[0].rules, **choices}
    benchmark, made = new_benchmarks.make(
        request.auth, dataset, Protocol.parse(choices, "protocol"), body.name
    )
    return Status(201 if made else 200, benchmark)


# All methods of one path must share a router, or the first router answers the others with 405.
@benchmarks.router.delete("benchmarks/{int:id}", response={204: None})
def delete_benchmark(request: SignedIn, id: int) -> Status[None]:
    """For its maker or the dataset's owner, while it holds no entries of other people."""
    new_benchmarks.delete(request.auth, access.get_benchmark_to_delete(request.auth, id))
    return Status(204, None)
