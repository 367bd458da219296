"""Routes for usage and for the site's status."""

from ninja import Router

from benchmark_site.api.auth import Open, SignedIn, anyone
from benchmark_site.operations.limits import Usage, usage_of
from benchmark_site.operations.status import SiteStatus, status_for

router = Router(tags=["operations"])


@router.get("usage", response=Usage)
def get_usage(request: SignedIn) -> Usage:
    """What you have stored and queued, and your limits."""
    return usage_of(request.auth.pk)


@router.get("status", response=SiteStatus, auth=anyone)
def get_status(request: Open) -> SiteStatus:
    """Queues, workers, recent failures and storage. For all but operators it is a 404."""
    return status_for(request.auth)
