"""The log of requests. Secret links and reset keys are parts of paths, so long parts are left out."""

import logging
import re
from collections.abc import Callable
from time import perf_counter

from django.http import HttpRequest, HttpResponse
from django.utils.encoding import escape_uri_path

View = Callable[[HttpRequest], HttpResponse]

# Longer than any word of a route and shorter than any secret, or a query.
SECRET = re.compile(r"(?<=/)[^/\s]{25,}|\?\S+")

log = logging.getLogger("benchmark_site.requests")


def log_requests(respond: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        began = perf_counter()
        response = respond(request)
        if log.isEnabledFor(logging.INFO):
            log.info(
                "%s %s %s %d %.0f ms",
                request.META.get("REMOTE_ADDR"),
                request.method,
                SECRET.sub("*", escape_uri_path(request.path))[:200],
                response.status_code,
                (perf_counter() - began) * 1000,
            )
        return response

    return middleware


def hide_secrets(record: logging.LogRecord) -> bool:
    """A filter for Django's and Gunicorn's own messages, which quote the path of a request that failed."""
    if record.name.startswith(("django.", "gunicorn.")):
        record.msg, record.args = SECRET.sub("*", record.getMessage()), ()
    return True
