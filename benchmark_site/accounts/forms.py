"""Forms that take an e-mail address."""

from typing import Any

from allauth.account import forms as allauth
from allauth.account.adapter import get_adapter
from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest

from adlbench.errors import InputError
from benchmark_site.accounts import addresses
from benchmark_site.accounts.models import User


class AddressField(forms.EmailField):
    def __init__(self, label: str = "E-mail address", **options: Any) -> None:
        widget = forms.EmailInput({"autocomplete": "email"})
        super().__init__(label=label, max_length=254, widget=widget, **options)

    def clean(self, value: Any) -> str:
        return super().clean(value).lower()


class SignupForm(allauth.SignupForm):
    """The field is not allauth's `email`, which allauth would take for confirmed enough to reset by."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if settings.SENDS_EMAIL:
            self.fields["address"] = AddressField(
                "E-mail address (optional)", required=False, help_text="Only to reset a forgotten password."
            )

    def save(self, request: HttpRequest) -> User:
        user = super().save(request)
        if address := self.cleaned_data.get("address"):
            try:
                addresses.propose(request, user, address)
                messages.info(request, f"Open the link that is on its way to {address}, to confirm it.")
            except InputError as error:
                messages.warning(request, f"Your account is ready. {error}")
        return user


class ResetForm(allauth.ResetPasswordForm):
    email = AddressField()

    def clean_email(self) -> str:
        self.users = list(User.objects.filter(email=self.cleaned_data["email"], is_active=True))
        return self.cleaned_data["email"]


class AddressForm(forms.Form):
    """It takes the password, or a minute at someone's open browser would be enough to take their account."""

    address = AddressField(required=False, help_text="Leave it empty to remove your address.")
    password = forms.CharField(
        label="Your password", strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )

    def __init__(self, user: User, data: Any = None) -> None:
        super().__init__(data, initial={"address": user.unconfirmed_email or user.email})
        self.user = user

    def clean_password(self) -> None:
        if not get_adapter().reauthenticate(self.user, self.cleaned_data["password"]):
            raise forms.ValidationError("That is not your password.")
