"""Every REST error has one shape: {"error": {"code", "message"}}."""

from http import HTTPStatus

from django.core.exceptions import PermissionDenied, SuspiciousOperation
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.http.multipartparser import MultiPartParserError
from ninja import NinjaAPI, Schema
from ninja.errors import AuthenticationError, HttpError, ValidationError

from adlbench.errors import InputError
from benchmark_site.conflicts import Conflict, Unavailable
from benchmark_site.pages import View

CODES = {400: "bad_request", 413: "too_large", 422: "invalid"}
MEANINGS = {
    400: "The request is malformed.",
    401: "Send a valid token as 'Authorization: Bearer TOKEN'.",
    403: "You may see this, but not do that to it.",
    404: "There is no such thing, or you may not see it.",
    405: "This route does not take that method. The Allow header lists those that it does.",
    409: "The thing is in no state for this.",
    413: "The request is too large.",
    422: "A value cannot be used.",
    429: "Too many requests. The Retry-After header gives the seconds to wait.",
    500: "Something went wrong on our side. The cause is in the server's log.",
    503: "The site's storage failed, and nothing was kept.",
}


class Problem(Schema):
    code: str
    message: str


class Error(Schema):
    error: Problem


def error_response(status: int, message: str, headers: dict[str, str] | None = None) -> JsonResponse:
    code = CODES.get(status) or HTTPStatus(status).name.lower()
    return JsonResponse({"error": {"code": code, "message": message}}, status=status, headers=headers)


def is_rest(request: HttpRequest) -> bool:
    return request.path_info.startswith("/api/")


def shape_errors(respond: View) -> View:
    """Give the shape to errors that no route made: unknown addresses, wrong methods and crashes."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        status = response.status_code
        if status < 400 or not is_rest(request) or "json" in response.get("Content-Type", ""):
            return response
        shaped = error_response(status, MEANINGS.get(status, response.reason_phrase))
        response.content = shaped.content
        response["Content-Type"], response["Content-Length"] = shaped["Content-Type"], len(shaped.content)
        return response

    return middleware


def respond_to(request: HttpRequest, error: Exception) -> JsonResponse:
    match error:
        case ValidationError():
            faults = (f"{'.'.join(map(str, fault['loc'][1:]))}: {fault['msg']}" for fault in error.errors)
            return error_response(422, "; ".join(faults))
        case Unavailable():
            return error_response(503, str(error))
        case Conflict():
            return error_response(409, str(error))
        case InputError():
            return error_response(422, str(error))
        case AuthenticationError():
            return error_response(401, MEANINGS[401], {"WWW-Authenticate": "Bearer"})
        case PermissionDenied():
            return error_response(403, str(error) or MEANINGS[403])
        case Http404():
            return error_response(404, MEANINGS[404])
        case HttpError(status_code=400, __cause__=Exception() as cause):
            return error_response(400, f"The body cannot be read as JSON: {cause}")
        case HttpError():
            return error_response(error.status_code, str(error))
        case _:
            return error_response(400, str(error))


def handle_errors(api: NinjaAPI) -> None:
    malformed = (SuspiciousOperation, MultiPartParserError)
    for kind in (
        ValidationError,
        InputError,
        AuthenticationError,
        PermissionDenied,
        Http404,
        HttpError,
        *malformed,
    ):
        api.add_exception_handler(kind, respond_to)  # type: ignore[arg-type]
