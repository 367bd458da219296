"""A person's own pages: usage and address, tokens and password."""

from allauth.account.views import password_change, password_reset
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe

from adlbench.errors import InputError
from benchmark_site.accounts import addresses
from benchmark_site.accounts.forms import AddressForm
from benchmark_site.accounts.models import User
from benchmark_site.accounts.tokens import make_named_token, revoke
from benchmark_site.operations import limits
from benchmark_site.pages import read_or_post


@read_or_post
@never_cache
@sensitive_post_parameters()
@login_required
def account(request: HttpRequest) -> HttpResponse:
    assert isinstance(request.user, User)
    posted = request.method == "POST" and settings.SENDS_EMAIL
    form = AddressForm(request.user, request.POST if posted else None)
    if form.is_valid():
        _change_address(request, request.user, form.cleaned_data["address"])
        return redirect("account")
    context = {
        "form": form if settings.SENDS_EMAIL else None,
        "usage": limits.usage_of(request.user.pk),
        "kinds": limits.stored_by_kind(request.user.pk),
    }
    return render(request, "account/account.html", context, status=422 if posted else 200)


def _change_address(request: HttpRequest, user: User, address: str) -> None:
    if address in ("", user.email):
        addresses.settle(user, address)
        messages.success(request, f"Your address stays {address}." if address else "Your address is removed.")
        return
    try:
        addresses.propose(request, user, address)
        messages.success(request, f"A link is on its way to {address}.")
    except InputError as error:
        messages.error(request, str(error))


@require_safe
@login_required
def confirm_address(request: HttpRequest, key: str) -> HttpResponse:
    """A GET will do: it takes both the mail's secret and the account's session."""
    assert isinstance(request.user, User)
    try:
        addresses.confirm(request.user, key)
        messages.success(request, "Your address is confirmed.")
    except InputError as error:
        messages.error(request, str(error))
    return redirect("account")


@read_or_post
def forgotten_password(request: HttpRequest) -> HttpResponse:
    if settings.SENDS_EMAIL:
        return password_reset(request)
    return render(request, "account/password_reset.html")


@read_or_post
@never_cache
@login_required
def tokens(request: HttpRequest) -> HttpResponse:
    """The reply to the form is the only place where a secret stands: a redirect would have to store it."""
    assert isinstance(request.user, User)
    secret, problems = "", []
    if request.method == "POST":
        try:
            secret = make_named_token(request.user, request.POST.get("name", ""))
        except InputError as error:
            problems = [str(error)]
    context = {"tokens": request.user.tokens.order_by("-pk"), "secret": secret, "problems": problems}
    return render(request, "account/tokens.html", context, status=422 if problems else 200)


@require_POST
@login_required
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    assert isinstance(request.user, User)
    messages.success(request, f"The token “{revoke(request.user, pk)}” no longer works.")
    return redirect("tokens")


@read_or_post
@login_required
def password(request: HttpRequest) -> HttpResponse:
    """Changing a password takes the old one, so an account that has none cannot be given one here."""
    assert isinstance(request.user, User)
    if request.user.has_usable_password():
        return password_change(request)
    return render(request, "account/password_change.html")
