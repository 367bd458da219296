"""Routes need a token unless they name `anyone`. Cookies are never read, so REST needs no CSRF check."""

from typing import Generic, TypeVar

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest
from ninja.security import HttpBearer

from benchmark_site.access import Visitor
from benchmark_site.accounts.models import User
from benchmark_site.accounts.tokens import token_owner

V = TypeVar("V")


class Request(HttpRequest, Generic[V]):
    auth: V


SignedIn = Request[User]
Open = Request[Visitor]


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        return token_owner(token)


def _anonymous(request: HttpRequest) -> AnonymousUser | None:
    """A wrong token is refused, not taken for no token."""
    return None if "Authorization" in request.headers else AnonymousUser()


token = Token()
anyone = [token, _anonymous]
