from benchmark_site.challenges.models import Challenge
from tests.site.routes.rules import OWNER, READ

ROUTES = [
    *((f"GET datasets/{{}}/challenge/{part}", OWNER) for part in ("", "reveal/", "labels.csv")),
    ("POST datasets/{}/challenge/", OWNER, {"daily_quota": "3"}),
    ("POST datasets/{}/challenge/reveal/", OWNER),
    ("GET api/v1/datasets/{}/challenge", READ),
    ("PATCH api/v1/datasets/{}/challenge", OWNER, {"daily_quota": 3}),
    ("POST api/v1/datasets/{}/challenge/reveal", OWNER),
    *((f"GET api/v1/datasets/{{}}/challenge/{part}", OWNER) for part in ("labels.csv", "report.csv")),
]


def things(owner, entry):
    """A challenge with no board, so that the entry's own stays an ordinary one."""
    Challenge.objects.get_or_create(dataset=entry.benchmark.dataset, defaults={"days": []})
    return {}
