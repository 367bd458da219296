"""What the views of all apps share."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers, patch_vary_headers
from django.views.decorators.http import require_http_methods

View = Callable[[HttpRequest], HttpResponse]

read_or_post = require_http_methods(["GET", "HEAD", "POST"])


def render_live(
    request: HttpRequest, page: str, part: str, context: dict[str, Any], status: int = 200
) -> HttpResponse:
    """The page, or for htmx just the part of it that changes while work is under way."""
    from_htmx = bool(request.htmx)  # type: ignore[attr-defined]
    response = render(request, part if from_htmx else page, context, status=status)
    patch_vary_headers(response, ["HX-Request"])
    # Or the back button would show the page as it was before the work was done.
    add_never_cache_headers(response)
    return response
