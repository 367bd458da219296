from benchmark_site.accounts.models import User
from benchmark_site.live import annotations, homes, posting
from tests.site.routes.rules import ANNOTATE, KEEP_HOUSE, OPEN, SIGNED_IN, WATCH

HOME = {"name": "Cottage", "zone": "UTC", "silence_minutes": 15}
GUEST = {"username": "outsider", "role": "editor"}
COOK = {"activity": "Cook"}
NOTED = COOK | {"start": "2024-01-01T12:00", "end": "2024-01-01T12:30"}

ROUTES = [
    ("GET live/", OPEN),
    ("GET live/new/", SIGNED_IN),
    ("POST live/new/", SIGNED_IN, HOME),
    ("GET live/{}/", WATCH),
    ("GET live/{}/timeline/", WATCH),
    *(
        (f"POST live/{{}}/{action}/", ANNOTATE, COOK)
        for action in ("start", "stop", "activities", "snapshot")
    ),
    ("POST live/{}/annotations/{}/delete/", ANNOTATE),
    ("GET live/{}/settings/", KEEP_HOUSE),
    ("POST live/{}/settings/", KEEP_HOUSE, HOME),
    ("POST live/{}/token/", KEEP_HOUSE),
    ("POST live/{}/guests/", KEEP_HOUSE, GUEST),
    ("POST live/{}/guests/{}/remove/", KEEP_HOUSE),
    ("GET live/{}/delete/", KEEP_HOUSE),
    ("POST live/{}/delete/", KEEP_HOUSE),
    ("GET api/v1/homes", SIGNED_IN),
    ("POST api/v1/homes", SIGNED_IN, HOME),
    ("GET api/v1/homes/{}", WATCH),
    ("PATCH api/v1/homes/{}", KEEP_HOUSE, HOME),
    ("DELETE api/v1/homes/{}", KEEP_HOUSE),
    ("POST api/v1/homes/{}/token", KEEP_HOUSE),
    *(
        (f"GET api/v1/homes/{{}}/{part}", WATCH)
        for part in ("state", "day", "timeline", "events", "annotations")
    ),
    ("GET api/v1/homes/{}/clock", ANNOTATE),
    ("POST api/v1/homes/{}/events", ANNOTATE, {"events": [{"sensor": "Door", "value": "on"}]}),
    ("POST api/v1/homes/{}/start", ANNOTATE, COOK),
    ("POST api/v1/homes/{}/stop", ANNOTATE, COOK),
    ("POST api/v1/homes/{}/annotations", ANNOTATE, {"annotations": [NOTED]}),
    ("DELETE api/v1/homes/{}/annotations/{}", ANNOTATE),
    ("POST api/v1/homes/{}/snapshots", ANNOTATE),
    ("GET api/v1/homes/{}/guests", KEEP_HOUSE),
    ("POST api/v1/homes/{}/guests", KEEP_HOUSE, GUEST),
    ("DELETE api/v1/homes/{}/guests/{}", KEEP_HOUSE),
]


def things(owner, entry):
    home, _ = homes.create(owner, "Owner's flat", "Europe/Amsterdam")
    for user in User.objects.filter(username__in=["viewer", "editor"]):
        homes.share(home, user.username, user.username)
    posting.post(home, [{"sensor": "Door", "value": "on", "time": NOTED["start"]}])
    [noted] = annotations.add(home, [NOTED])
    guest = homes.share(home, User.objects.create_user("neighbour").username, "viewer")
    return {"live": home.pk, "homes": home.pk, "annotations": noted.pk, "guests": guest.pk}
