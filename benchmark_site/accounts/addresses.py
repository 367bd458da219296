"""A person's e-mail address, which serves only to reset their password.

An address counts once its link has been opened by someone who is signed in to the account. So a stranger
whose address was typed by mistake cannot take the account. Accounts may share an address, so no form needs
to tell that one is taken.
"""

from datetime import timedelta

from allauth.core import ratelimit
from django.core.signing import BadSignature, dumps, loads
from django.http import HttpRequest
from django.urls import reverse

from adlbench.errors import InputError
from benchmark_site.accounts import mail
from benchmark_site.accounts.models import User

LINK_LASTS = timedelta(days=3)


def propose(request: HttpRequest, user: User, address: str) -> None:
    """Mail a link to the address. The present one stays in use until that is opened."""
    if not ratelimit.consume(request, action="confirm_email", key=address, user=user):
        raise InputError("Too many links have been asked for. Try again in an hour.")
    user.unconfirmed_email = address
    user.save(update_fields=["unconfirmed_email"])
    url = mail.link(request, reverse("confirm_address", args=[dumps(address, salt=_salt(user))]))
    if not mail.send(mail.compose("confirm", user, address, url)):
        raise InputError(
            f"The link to confirm {address} could not be sent. Check the address on your account's page and "
            "try again, or tell whoever runs this site."
        )


def confirm(user: User, key: str) -> None:
    try:
        address = loads(key, salt=_salt(user), max_age=LINK_LASTS)
    except BadSignature:
        raise InputError("That link is too old, or is for another account. Ask for a new one.") from None
    proposed = User.objects.filter(pk=user.pk, unconfirmed_email=address)
    if not proposed.update(email=address, unconfirmed_email="") and user.email != address:
        raise InputError("That link is for an address that you have since replaced or removed.")


def settle(user: User, address: str) -> None:
    """Keep the confirmed address, or none, and forget any that was proposed."""
    assert address in ("", user.email)
    User.objects.filter(pk=user.pk).update(email=address, unconfirmed_email="")


def _salt(user: User) -> str:
    return f"address:{user.pk}"
