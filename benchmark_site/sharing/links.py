"""Secret links: their secrets, and how a visitor comes to hold one."""

from collections.abc import Iterable
from typing import Any, TypeVar

from django.contrib.auth import get_user, user_logged_in
from django.core.signing import BadSignature, Signer
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.functional import SimpleLazyObject

from benchmark_site.accounts.models import User
from benchmark_site.pages import View
from benchmark_site.sharing.models import Link

SALT = "sharing.link"
SESSION_KEY = "links"
MOST_IN_SESSION = 100
V = TypeVar("V")


def secret_of(link: Link) -> str:
    return Signer(salt=SALT, sep=".").sign(link.key.hex)


def address_of(link: Link, request: HttpRequest) -> str:
    return request.build_absolute_uri(reverse("open_link", args=[secret_of(link)]))


def find(secret: str) -> Link | None:
    try:
        return Link.objects.filter(key=Signer(salt=SALT, sep=".").unsign(secret)).first()
    except BadSignature:
        return None


def holding(visitor: V, keys: Iterable[str]) -> V:
    """The visitor, holding these links for the length of a request."""
    vars(visitor)["link_keys"] = list(keys)
    return visitor


def held_by(visitor: object) -> list[str]:
    return getattr(visitor, "link_keys", [])


def remember(request: HttpRequest, link: Link) -> None:
    if request.user.is_authenticated:
        link.holders.add(request.user.pk)
    else:
        others = [key for key in request.session.get(SESSION_KEY, []) if key != link.key.hex]
        request.session[SESSION_KEY] = [*others, link.key.hex][-MOST_IN_SESSION:]


def hold_remembered_links(respond: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        # Lazily, since REST never reads the session.
        request.user = SimpleLazyObject(  # type: ignore[assignment]
            lambda: holding(get_user(request), request.session.get(SESSION_KEY, []))
        )
        return respond(request)

    return middleware


@receiver(user_logged_in)
def keep_links_in_account(request: HttpRequest, user: User, **_: Any) -> None:
    user.links.add(*Link.objects.filter(key__in=request.session.pop(SESSION_KEY, [])))
