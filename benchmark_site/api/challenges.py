"""Routes for challenges."""

from datetime import datetime
from typing import Any, Literal

from django.http import FileResponse
from ninja import Field, Router, Schema
from pydantic import AwareDatetime, ConfigDict

from benchmark_site.access import Need, Visitor
from benchmark_site.api.auth import Open, SignedIn, anyone
from benchmark_site.challenges import fetching, gate, terms
from benchmark_site.challenges.models import Challenge
from benchmark_site.datasets import downloads

router = Router(tags=["challenges"])


class ChallengeBoardOut(Schema):
    id: int
    quota_left: int | None = Field(description="For you, today. Null without a quota or a token.")


class ChallengeOut(Schema):
    state: Literal["upcoming", "open", "closed", "revealed"]
    days: list[str] = Field(description="The test days.")
    private_days: list[str]
    shown_days: list[str] = Field(description="The days that scores cover now.")
    opens_at: datetime | None
    closes_at: datetime | None
    daily_quota: int | None
    benchmarks: list[ChallengeBoardOut]


class TermsChange(Schema):
    model_config = ConfigDict(extra="forbid")

    opens_at: AwareDatetime | None = None
    closes_at: AwareDatetime | None = None
    daily_quota: int | None = Field(None, ge=1, le=terms.MOST_A_DAY)
    private_days: list[str] | str | None = Field(
        None, max_length=2000, description="Dates, ranges or `last N days`."
    )


def _described(visitor: Visitor, challenge: Challenge) -> dict[str, Any]:
    boards = [
        {"id": board.pk, "quota_left": gate.quota_left(challenge, board, visitor.pk) if visitor.pk else None}
        for board in challenge.boards.all()
    ]
    names = ChallengeOut.model_fields.keys() - {"benchmarks"}
    return {name: getattr(challenge, name) for name in names} | {"benchmarks": boards}


@router.get("datasets/{int:id}/challenge", response=ChallengeOut, auth=anyone)
def get_challenge(request: Open, id: int) -> dict[str, Any]:
    """404 if the dataset has no hidden labels."""
    return _described(request.auth, fetching.get_challenge(request.auth, id))


@router.patch("datasets/{int:id}/challenge", response=ChallengeOut)
def change_challenge(request: SignedIn, id: int, change: TermsChange) -> dict[str, Any]:
    """What is left out stays as it is, and null clears it."""
    challenge = fetching.get_challenge(request.auth, id, Need.MANAGE)
    given = change.model_dump(exclude_unset=True)
    if "private_days" in given and not isinstance(change.private_days, str):
        given["private_days"] = ",".join(change.private_days or [])
    terms.change(challenge, given)
    return _described(request.auth, challenge)


@router.post("datasets/{int:id}/challenge/reveal", response=ChallengeOut)
def reveal_challenge(request: SignedIn, id: int) -> dict[str, Any]:
    """End the challenge and open its labels to all readers. It cannot be undone."""
    challenge = fetching.get_challenge(request.auth, id, Need.MANAGE)
    terms.reveal(challenge)
    return _described(request.auth, challenge)


@router.get("datasets/{int:id}/challenge/labels.csv", auth=anyone)
def download_test_labels(request: Open, id: int) -> FileResponse:
    """For the owner, and for all readers once the labels are revealed."""
    return fetching.labels(fetching.get_open_challenge(request.auth, id))


@router.get("datasets/{int:id}/challenge/report.csv", auth=anyone)
def download_challenge_report(request: Open, id: int) -> FileResponse:
    """The import report, which may quote hidden labels: for the same people."""
    return downloads.report(fetching.get_open_challenge(request.auth, id).dataset, request.auth)
