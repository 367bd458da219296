from tests.site.routes.rules import READ

PAIR = {"a": "{entries}", "b": "{entries}"}

ROUTES = [
    ("GET benchmarks/{}/compare/", READ, PAIR),
    ("GET benchmarks/{}/stamp/", READ),
    ("GET api/v1/benchmarks/{}/compare", READ, PAIR),
    ("GET api/v1/benchmarks/{}/heat-map", READ),
]
