"""Make and check API tokens. They are random and long, so a fast hash keeps them safe."""

import hashlib
import secrets

from django.core.exceptions import ValidationError

from adlbench.errors import InputError
from benchmark_site.accounts.models import Token, User


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def make_token(owner: User, name: str) -> str:
    """The new token's secret, which cannot be shown again."""
    secret = "adl_" + secrets.token_urlsafe(32)
    Token.objects.create(owner=owner, name=name, digest=digest(secret))
    return secret


def token_owner(secret: str) -> User | None:
    return User.objects.filter(tokens__digest=digest(secret), is_active=True).first()


def find_or_make_user(username: str) -> User:
    """A new account has no password, so only tokens open it."""
    if user := User.objects.filter(username__iexact=username).first():
        return user
    try:
        User._meta.get_field("username").clean(username, None)
    except ValidationError as error:
        raise InputError(f"{username!r} cannot be a user name. {' '.join(error.messages)}") from None
    return User.objects.create_user(username)
