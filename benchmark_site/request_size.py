"""Django limits form fields but not files, and would write all of a huge upload to disk first."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from benchmark_site.api.errors import error_response
from benchmark_site.pages import View


def refuse_oversized_requests(respond: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        length = request.headers.get("Content-Length", "")
        if length.isdecimal() and int(length) > settings.MAX_REQUEST_BYTES:
            limit = settings.MAX_REQUEST_BYTES / 1024**3
            return error_response(
                413, f"An upload may be {limit:g} GB at most. Zip the files, or send fewer."
            )
        return respond(request)

    return middleware
