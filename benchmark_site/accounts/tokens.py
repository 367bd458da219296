"""Make and check API tokens. They are random and long, so a fast hash keeps them safe."""

import hashlib
import secrets
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.shortcuts import get_object_or_404
from django.utils import timezone

from adlbench.errors import InputError
from benchmark_site.accounts.models import Token, User
from benchmark_site.text import clean_line

MOST_TOKENS = 100
USE_NOTED_EVERY = timedelta(minutes=1)  # so that polling does not write to the database


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def make_token(owner: User, name: str) -> str:
    """The new token's secret, which cannot be shown again."""
    secret = "adl_" + secrets.token_urlsafe(32)
    Token.objects.create(owner=owner, name=name, digest=digest(secret))
    return secret


def make_named_token(owner: User, name: str) -> str:
    """As `make_token`, for a name that a person typed. Sending the form twice makes only one."""
    name = clean_line(name, "The name", 100)
    if not name:
        raise InputError("Give the token a name, such as the machine that will use it.")
    if owner.tokens.filter(name=name).exists():
        raise InputError(f"You have a token named “{name}”. Revoke it, or choose another name.")
    if owner.tokens.count() >= MOST_TOKENS:
        raise InputError(f"You can have {MOST_TOKENS} tokens. Revoke one first.")
    return make_token(owner, name)


def use_token(secret: str) -> Token | None:
    token = Token.objects.filter(digest=digest(secret), owner__is_active=True).select_related("owner").first()
    now = timezone.now()
    if token and (token.last_used_at is None or now - token.last_used_at > USE_NOTED_EVERY):
        Token.objects.filter(pk=token.pk).update(last_used_at=now)
    return token


def revoke(owner: User, pk: int) -> Token:
    token = get_object_or_404(owner.tokens, pk=pk)
    token.delete()
    return token


def find_or_make_user(username: str) -> User:
    """A new account has no password, so only tokens open it."""
    if user := User.objects.filter(username__iexact=username).first():
        return user
    try:
        User._meta.get_field("username").clean(username, None)
    except ValidationError as error:
        raise InputError(f"{username!r} cannot be a user name. {' '.join(error.messages)}") from None
    return User.objects.create_user(username)
