"""The owner's sharing page, and the door that a secret link opens."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from adlbench.errors import InputError
from benchmark_site import access
from benchmark_site.pages import read_or_post
from benchmark_site.sharing import links, services
from benchmark_site.sharing.models import Member

MEMBERS_SHOWN = 50


@read_or_post
@never_cache
def sharing(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = access.get_dataset(request.user, pk, access.Need.MANAGE)
    problems = []
    if request.method == "POST":
        try:
            member = services.share(dataset, request.POST.get("username", ""), request.POST.get("role", ""))
            messages.success(request, f"Shared with {member.user} as {member.role}.")
            return redirect("sharing", pk)
        except InputError as error:
            problems = [str(error)]
    link = dataset.links.first()
    context = {
        "dataset": dataset,
        "members": Paginator(services.members_of(dataset), MEMBERS_SHOWN).get_page(request.GET.get("page")),
        "roles": Member.Role.choices,
        "link": link and links.address_of(link, request),
        "others": services.versions(dataset).exclude(pk=pk),
        "problems": problems,
    }
    return render(request, "sharing/sharing.html", context, status=422 if problems else 200)


@require_POST
def unshare(request: HttpRequest, pk: int, member_pk: int) -> HttpResponse:
    user = services.unshare(access.get_dataset(request.user, pk, access.Need.MANAGE), member_pk)
    messages.success(request, f"Removed {user}.")
    return redirect("sharing", pk)


@require_POST
def make_link(request: HttpRequest, pk: int) -> HttpResponse:
    services.make_link(access.get_dataset(request.user, pk, access.Need.MANAGE))
    return redirect("sharing", pk)


@require_POST
def revoke_link(request: HttpRequest, pk: int) -> HttpResponse:
    services.revoke_link(access.get_dataset(request.user, pk, access.Need.MANAGE))
    messages.success(request, "The link no longer works, even for those who have opened it.")
    return redirect("sharing", pk)


@require_safe
@never_cache
def open_link(request: HttpRequest, secret: str) -> HttpResponse:
    """No page is shown at the secret's address, so no Referer can carry it."""
    link = links.find(secret)
    dataset = link and link.datasets.order_by("pk").first()
    if not link or not dataset:
        raise Http404
    links.remember(request, link)
    return redirect("dataset", dataset.pk)
