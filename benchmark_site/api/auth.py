"""Routes need a token unless they name `anyone`. Cookies are never read, so REST needs no CSRF check."""

from typing import Generic, TypeVar

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest
from ninja.security import APIKeyHeader, HttpBearer

from benchmark_site.access import Visitor
from benchmark_site.accounts.models import Token, User
from benchmark_site.accounts.tokens import use_token
from benchmark_site.live.homes import GATEWAY_PREFIX, home_of_token
from benchmark_site.live.models import LiveHome
from benchmark_site.sharing import links

V = TypeVar("V")
LINK_HEADER = "Share-Link"


class Request(HttpRequest, Generic[V]):
    auth: V


SignedIn = Request[User]
Open = Request[Visitor]
Posting = Request[User | LiveHome]


def token_of(request: HttpRequest) -> Token | LiveHome | None:
    """Its valid token, or its gateway's home, looked up once for the rate limit and the route."""
    if "token" not in vars(request):
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        find = home_of_token if secret.startswith(GATEWAY_PREFIX) else use_token
        vars(request)["token"] = find(secret) if scheme.lower() == "bearer" else None
    return vars(request)["token"]


def _with_link(request: HttpRequest, visitor: V) -> V:
    """A wrong or revoked link opens nothing, so what it led to is a 404."""
    link = links.find(request.headers.get(LINK_HEADER, ""))
    return links.holding(visitor, [link.key.hex] if link else [])


class Bearer(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        found = token_of(request)
        return _with_link(request, found.owner) if isinstance(found, Token) else None


class Gateway(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> LiveHome | None:
        found = token_of(request)
        return found if isinstance(found, LiveHome) else None


class ShareLink(APIKeyHeader):
    """No token, and perhaps a secret link. A wrong token is refused, not taken for no token."""

    param_name = LINK_HEADER

    def authenticate(self, request: HttpRequest, key: str | None) -> AnonymousUser | None:
        return None if "Authorization" in request.headers else _with_link(request, AnonymousUser())


token = Bearer()
anyone = [token, ShareLink()]
gateways = [token, Gateway()]
