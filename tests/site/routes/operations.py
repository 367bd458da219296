from tests.site.routes.rules import SIGNED_IN, Rule

OPERATORS = Rule(set(), set())  # none of those who walk the routes is one

ROUTES = [
    ("GET status/", OPERATORS),
    ("GET admin/", OPERATORS),
    ("GET api/v1/status", OPERATORS),
    ("GET api/v1/usage", SIGNED_IN),
]
