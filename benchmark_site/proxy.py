"""The client's address, when requests come through proxies."""

from contextlib import suppress
from ipaddress import ip_address

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from benchmark_site.pages import View


def find_client(respond: View) -> View:
    """Put it in REMOTE_ADDR, which the rate limits, allauth and the log all read."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if settings.PROXIES:
            # Each proxy appends whom it heard from. What stands before that, the client wrote.
            hops = request.headers.get("X-Forwarded-For", "").split(",")
            with suppress(IndexError, ValueError):  # it did not come through them all
                request.META["REMOTE_ADDR"] = str(ip_address(hops[-settings.PROXIES].strip()))
        return respond(request)

    return middleware
