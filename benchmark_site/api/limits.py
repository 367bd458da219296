"""Limits on what REST takes: the rate of requests, the size of pages, and JSON."""

import time
from typing import Any

from django.conf import settings
from django.core.cache import caches
from django.http import HttpRequest, HttpResponse
from ninja import Field, Schema
from ninja.pagination import LimitOffsetPagination
from ninja.parser import Parser
from pydantic_core import from_json

from benchmark_site.api.auth import token_of
from benchmark_site.api.errors import error_response, is_rest
from benchmark_site.pages import View

WINDOW = 60  # seconds


class Paging(LimitOffsetPagination):
    class Input(Schema):
        limit: int = Field(100, ge=1, le=1000)
        offset: int = Field(0, ge=0, le=10**9)


class StrictJSON(Parser):
    """Refuses NaN, lone surrogates and nesting beyond 200 levels, all of which `json` lets through."""

    def parse_body(self, request: HttpRequest) -> dict[str, Any]:
        return from_json(request.body, allow_inf_nan=False)


def _count(key: str) -> int:
    caches["rates"].add(key, 0, 2 * WINDOW)
    return caches["rates"].incr(key)


def limit_rate(respond: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        if is_rest(request):
            # A wrong token counts for its address, or each made-up one would bring a new allowance.
            token = token_of(request)
            who = f"{token._meta.label}:{token.pk}" if token else f"address:{request.META.get('REMOTE_ADDR')}"
            window, elapsed = divmod(int(time.time()), WINDOW)
            if _count(f"{who}:{window}") > settings.REQUESTS_PER_MINUTE:
                wait = WINDOW - elapsed
                limit = f"The limit is {settings.REQUESTS_PER_MINUTE:,} requests a minute."
                return error_response(429, f"{limit} Try again in {wait} s.", {"Retry-After": str(wait)})
        return respond(request)

    return middleware
