"""A person's own pages: tokens and password."""

from allauth.account.views import password_change
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from adlbench.errors import InputError
from benchmark_site.accounts.models import User
from benchmark_site.accounts.tokens import make_named_token, revoke
from benchmark_site.pages import read_or_post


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
