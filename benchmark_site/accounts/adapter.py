"""What allauth does differently here."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from benchmark_site.accounts import mail
from benchmark_site.accounts.models import User


class Adapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "too_many_login_attempts": "Too many wrong passwords. Wait five minutes, then try again."
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return settings.SIGNUP_OPEN

    def get_reset_password_from_key_url(self, key: str) -> str:
        user, _, token = key.partition("-")
        return mail.link(self.request, reverse("account_reset_password_from_key", args=[user, token]))

    def send_password_reset_mail(self, user: User, email: str, context: dict[str, Any]) -> None:
        mail.send_later(mail.compose("reset", user, email, context["password_reset_url"]))

    def set_password(self, user: User, password: str) -> None:
        """Whoever forgot a password has probably been shut out for guessing at it."""
        super().set_password(user, password)
        self._delete_login_attempts_cached_email(self.request, username=user.username)
