"""Routes for members, secret links, the list of boards, and tokens."""

from datetime import datetime

from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate
from pydantic import ConfigDict

from benchmark_site import access
from benchmark_site.accounts import tokens
from benchmark_site.accounts.models import Token
from benchmark_site.api.auth import Open, SignedIn, anyone
from benchmark_site.api.schemas import BenchmarkOut
from benchmark_site.benchmarks.models import Benchmark
from benchmark_site.datasets.models import Dataset
from benchmark_site.sharing import links, search, services
from benchmark_site.sharing.models import Link, Member

router = Router(tags=["sharing"])


class MemberIn(Schema):
    model_config = ConfigDict(extra="forbid")

    username: str
    role: Member.Role = Member.Role.VIEWER


class MemberOut(Schema):
    id: int
    username: str = Field(validation_alias="user.username")
    role: Member.Role


class LinkOut(Schema):
    url: str = Field(description="For a browser.")
    secret: str = Field(description="For the `Share-Link` header.")


class ListedBenchmarkOut(BenchmarkOut):
    dataset_name: str = Field(validation_alias="dataset.name")
    visibility: Dataset.Visibility = Field(validation_alias="dataset.visibility")


class TokenOut(Schema):
    id: int
    name: str
    created_at: datetime
    last_used_at: datetime | None = Field(description="To the minute.")


def _owned(request: SignedIn, id: int) -> Dataset:
    return access.get_dataset(request.auth, id, access.Need.MANAGE)


def _shown(link: Link, request: HttpRequest) -> LinkOut:
    return LinkOut(url=links.address_of(link, request), secret=links.secret_of(link))


@router.get("benchmarks", response=list[ListedBenchmarkOut], auth=anyone, tags=["benchmarks"])
@paginate
def list_benchmarks(request: Open, q: str = "") -> QuerySet[Benchmark]:
    """The boards that you may see and that have every word of `q`, the catalogue's first."""
    return search.boards(access.datasets_for(request.auth), q)


@router.get("datasets/{int:id}/members", response=list[MemberOut])
@paginate
def list_members(request: SignedIn, id: int) -> QuerySet[Member]:
    return services.members_of(_owned(request, id))


@router.post("datasets/{int:id}/members", response=MemberOut)
def share_dataset(request: SignedIn, id: int, member: MemberIn) -> Member:
    """Add a member, or change one's role. A private dataset becomes shared."""
    return services.share(_owned(request, id), member.username, member.role)


@router.delete("datasets/{int:id}/members/{int:member_id}", response={204: None})
def remove_member(request: SignedIn, id: int, member_id: int) -> Status[None]:
    """From every version of the dataset."""
    services.unshare(_owned(request, id), member_id)
    return Status(204, None)


@router.get("datasets/{int:id}/link", response=LinkOut)
def get_link(request: SignedIn, id: int) -> LinkOut:
    if link := _owned(request, id).links.first():
        return _shown(link, request)
    raise Http404


@router.post("datasets/{int:id}/link", response=LinkOut)
def make_link(request: SignedIn, id: int) -> LinkOut:
    """Make the secret link, unless there is one. A private dataset becomes shared."""
    return _shown(services.make_link(_owned(request, id)), request)


@router.delete("datasets/{int:id}/link", response={204: None})
def revoke_link(request: SignedIn, id: int) -> Status[None]:
    """For every version of the dataset."""
    services.revoke_link(_owned(request, id))
    return Status(204, None)


@router.get("tokens", response=list[TokenOut], tags=["tokens"])
@paginate
def list_tokens(request: SignedIn) -> QuerySet[Token]:
    """Yours. A token cannot make another, so revoking one that has leaked is enough."""
    return request.auth.tokens.order_by("-pk")


@router.delete("tokens/{int:id}", response={204: None}, tags=["tokens"])
def revoke_token(request: SignedIn, id: int) -> Status[None]:
    tokens.revoke(request.auth, id)
    return Status(204, None)
