from benchmark_site.publishing.models import Suite
from tests.site.routes.rules import EVERYONE, OPEN, OWNER, READ, SIGNED_IN, Rule

PUBLIC_ONLY = Rule(set(), EVERYONE)

ROUTES = [
    ("GET benchmarks/{}/embed/", PUBLIC_ONLY),
    ("GET benchmarks/{}/badge.svg", PUBLIC_ONLY),
    ("GET suites/", OPEN),
    ("GET suites/new/", SIGNED_IN),
    ("POST suites/new/", SIGNED_IN),
    ("GET suites/{}/", OPEN),
    ("POST suites/{}/delete/", OWNER),
    ("GET api/v1/suites", OPEN),
    ("POST api/v1/suites", SIGNED_IN),
    ("GET api/v1/suites/{}", OPEN),
    ("DELETE api/v1/suites/{}", OWNER),
    *(
        row
        for root in ("", "api/v1/")
        for row in [
            (f"GET {root}benchmarks/{{}}/export", READ, {"format": "csv"}),
            (f"GET {root}entries/{{}}/matrix-image", READ),
            (f"GET {root}suites/{{}}/export", OPEN, {"format": "csv"}),
        ]
    ),
]


def things(owner, entry):
    suite = Suite.objects.create(owner=owner, name="A suite", public=True)
    suite.benchmarks.add(entry.benchmark)
    return {"suites": suite.pk}
