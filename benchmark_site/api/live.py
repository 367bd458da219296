"""Routes for live homes."""

from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from ninja import Router, Status
from ninja.pagination import paginate

from benchmark_site.access import Need, get_entry
from benchmark_site.api.auth import Posting, SignedIn, gateways
from benchmark_site.api.schemas import UploadOut
from benchmark_site.api.sharing import MemberIn, MemberOut
from benchmark_site.datasets.models import Upload
from benchmark_site.live import annotations, drawing, history, homes, posting, snapshots, times
from benchmark_site.live.access import get_home, get_home_to_post_to, homes_for
from benchmark_site.live.models import Annotation, Guest, LiveHome
from benchmark_site.live.monitor import Monitor
from benchmark_site.live.schemas import (
    AnnotationOut,
    AnnotationsIn,
    BatchIn,
    ClockOut,
    DayOut,
    EventOut,
    GatewayTokenOut,
    HomeChange,
    HomeIn,
    HomeOut,
    NewHomeOut,
    ReceiptOut,
    SnapshotIn,
    StartIn,
    StateOut,
    StopIn,
)

router = Router(tags=["live homes"])


def _monitor(request: SignedIn, id: int) -> Monitor:
    return Monitor(get_home(request.auth, id), times.now())


@router.get("homes", response=list[HomeOut])
@paginate
def list_homes(request: SignedIn) -> QuerySet[LiveHome]:
    """Yours, and those shared with you."""
    return homes_for(request.auth).select_related("owner", "model").order_by("-pk")


@router.post("homes", response={201: NewHomeOut})
def create_home(request: SignedIn, body: HomeIn) -> Status[LiveHome]:
    entry = None if body.entry is None else get_entry(request.auth, body.entry)
    home, secret = homes.create(request.auth, body.name, body.zone, body.silence_minutes, entry)
    vars(home)["token"] = secret
    return Status(201, home)


@router.get("homes/{int:id}", response=HomeOut)
def get_live_home(request: SignedIn, id: int) -> LiveHome:
    return get_home(request.auth, id)


@router.patch("homes/{int:id}", response=HomeOut)
def change_home(request: SignedIn, id: int, body: HomeChange) -> LiveHome:
    home = get_home(request.auth, id, Need.MANAGE)
    with transaction.atomic():
        if "entry" in body.model_fields_set:
            homes.choose_model(home, None if body.entry is None else get_entry(request.auth, body.entry))
        homes.change(home, body.name, body.zone, body.silence_minutes)
    return home


@router.delete("homes/{int:id}", response={204: None})
def delete_home(request: SignedIn, id: int) -> Status[None]:
    """With its events and annotations. Its snapshots stay."""
    homes.delete(get_home(request.auth, id, Need.MANAGE))
    return Status(204, None)


@router.post("homes/{int:id}/token", response=GatewayTokenOut)
def replace_gateway_token(request: SignedIn, id: int) -> dict[str, str]:
    """The old one stops working at once."""
    return {"token": homes.replace_token(get_home(request.auth, id, Need.MANAGE))}


@router.get("homes/{int:id}/clock", response=ClockOut, auth=gateways)
def get_clock(request: Posting, id: int) -> dict[str, Any]:
    return {"zone": get_home_to_post_to(request.auth, id).zone, "now": times.now()}


@router.post("homes/{int:id}/events", response=ReceiptOut, auth=gateways)
def post_events(request: Posting, id: int, batch: BatchIn) -> posting.Receipt:
    """All but the `refused` are on disk when this answers. An empty batch is a heartbeat."""
    return posting.post(get_home_to_post_to(request.auth, id), batch.events, batch.since, batch.until)


@router.get("homes/{int:id}/events", response=list[EventOut])
@paginate
def list_events(request: SignedIn, id: int, day: str = "") -> QuerySet[Any, Any]:
    """A day's, in order of time."""
    monitor = _monitor(request, id)
    home = monitor.home
    events = history.events(home.sensors.all(), *times.bounds(monitor.chosen_day(day), home.zone))
    rows = events.values("time", "value", name=F("sensor__name"), zone=F("sensor__home__zone"))
    return rows.order_by("time", "name", "value")


@router.get("homes/{int:id}/state", response=StateOut)
def get_state(request: SignedIn, id: int) -> dict[str, Any]:
    """What the resident is doing now."""
    monitor = _monitor(request, id)
    return monitor.present() | {"running": annotations.running(monitor.home)}


@router.get("homes/{int:id}/day", response=DayOut)
def get_day(request: SignedIn, id: int, day: str = "") -> dict[str, Any]:
    """A day's recognised intervals, and its time per activity beside the usual by the same hour."""
    monitor = _monitor(request, id)
    chosen = monitor.chosen_day(day)
    return monitor.totals(chosen) | {"intervals": monitor.intervals(chosen)}


@router.get("homes/{int:id}/timeline", response=dict[str, Any])
def get_live_timeline(
    request: SignedIn, id: int, day: str = "", start: str = "", end: str = "", page: int = 1
) -> dict[str, Any]:
    monitor = _monitor(request, id)
    return drawing.timeline(monitor, monitor.chosen_day(day), start, end, page)


@router.post("homes/{int:id}/start", response=AnnotationOut, auth=gateways)
def start_activity(request: Posting, id: int, body: StartIn) -> Annotation:
    """If it is running already, it goes on. A new name becomes one of the home's activities."""
    return annotations.start(get_home_to_post_to(request.auth, id), body.activity, body.time)


@router.post("homes/{int:id}/stop", response=list[AnnotationOut], auth=gateways)
def stop_activity(request: Posting, id: int, body: StopIn) -> list[Annotation]:
    """Gives those that it ended."""
    return annotations.stop(get_home_to_post_to(request.auth, id), body.activity, body.time)


@router.get("homes/{int:id}/annotations", response=list[AnnotationOut])
@paginate
def list_annotations(request: SignedIn, id: int) -> QuerySet[Annotation]:
    return annotations.newest_first(get_home(request.auth, id))


@router.post("homes/{int:id}/annotations", response=list[AnnotationOut], auth=gateways)
def add_annotations(request: Posting, id: int, body: AnnotationsIn) -> list[Annotation]:
    """Finished ones. One with the activity and start of an earlier one corrects its end."""
    return annotations.add(get_home_to_post_to(request.auth, id), body.model_dump()["annotations"])


@router.delete("homes/{int:id}/annotations/{int:annotation_id}", response={204: None})
def delete_annotation(request: SignedIn, id: int, annotation_id: int) -> Status[None]:
    annotations.delete(get_home(request.auth, id, Need.EDIT), annotation_id)
    return Status(204, None)


@router.post("homes/{int:id}/snapshots", response={201: UploadOut})
def take_snapshot(request: SignedIn, id: int, body: SnapshotIn) -> Status[Upload]:
    """Gives an upload, which becomes a private dataset of yours."""
    home = get_home(request.auth, id, Need.EDIT)
    return Status(201, snapshots.take(home, request.auth, body.name, body.start, body.end))


@router.get("homes/{int:id}/guests", response=list[MemberOut])
@paginate
def list_guests(request: SignedIn, id: int) -> QuerySet[Guest]:
    return homes.guests_of(get_home(request.auth, id, Need.MANAGE))


@router.post("homes/{int:id}/guests", response=MemberOut)
def share_home(request: SignedIn, id: int, guest: MemberIn) -> Guest:
    """Add a guest, or change one's role."""
    return homes.share(get_home(request.auth, id, Need.MANAGE), guest.username, guest.role)


@router.delete("homes/{int:id}/guests/{int:guest_id}", response={204: None})
def remove_guest(request: SignedIn, id: int, guest_id: int) -> Status[None]:
    homes.unshare(get_home(request.auth, id, Need.MANAGE), guest_id)
    return Status(204, None)
