from benchmark_site.accounts.models import Token, User
from benchmark_site.sharing.links import secret_of
from benchmark_site.sharing.models import Link, Member
from tests.site.routes.rules import OPEN, OWNER, SIGNED_IN, Rule

NOBODY = Rule(set(), set())
MEMBER = {"username": "outsider", "role": "editor"}

ROUTES = [
    ("GET accounts/tokens/", SIGNED_IN),
    ("POST accounts/tokens/", SIGNED_IN, {"name": "Laptop"}),
    ("POST accounts/tokens/{}/revoke/", OWNER),
    ("GET accounts/password/", SIGNED_IN),
    ("POST accounts/password/", SIGNED_IN),
    ("GET datasets/{}/sharing/", OWNER),
    ("POST datasets/{}/sharing/", OWNER, MEMBER),
    ("POST datasets/{}/members/{}/remove/", OWNER),
    ("POST datasets/{}/link/", OWNER),
    ("POST datasets/{}/link/revoke/", OWNER),
    ("GET shared/{}/", NOBODY),  # a revoked link; the link holder comes in by a live one
    ("GET api/v1/benchmarks", OPEN, {"q": "home"}),
    ("GET api/v1/datasets/{}/members", OWNER),
    ("POST api/v1/datasets/{}/members", OWNER, MEMBER),
    ("DELETE api/v1/datasets/{}/members/{}", OWNER),
    *((f"{method} api/v1/datasets/{{}}/link", OWNER) for method in ("GET", "POST", "DELETE")),
    ("GET api/v1/tokens", SIGNED_IN),
    ("DELETE api/v1/tokens/{}", OWNER),
]


def things(owner, entry):
    dataset, colleague = entry.benchmark.dataset, User.objects.create_user("colleague")
    return {
        "members": Member.objects.create(dataset=dataset, user=colleague, role="viewer").pk,
        "tokens": Token.objects.create(owner=owner, name="Spare", digest="0" * 64).pk,
        "shared": secret_of(Link()),
    }
