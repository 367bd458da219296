"""Make operators, and set passwords without e-mail."""

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction

from adlbench.errors import InputError
from benchmark_site.accounts.models import User
from benchmark_site.accounts.tokens import find_or_make_user


@transaction.atomic
def make_operator(username: str, password: str) -> User:
    """An empty password keeps the one that the account has."""
    user = find_or_make_user(username)
    user.is_staff = user.is_active = True
    if password or not user.has_usable_password():
        _set_password(user, password)
    user.save()
    return user


def reset_password(username: str, password: str) -> User:
    user = User.objects.filter(username__iexact=username).first()
    if user is None:
        raise InputError(f"nobody here is called {username!r}")
    _set_password(user, password)
    user.save(update_fields=["password"])
    return user


def _set_password(user: User, password: str) -> None:
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise InputError(f"{' '.join(error.messages)} Nothing was changed.") from None
    user.set_password(password)
