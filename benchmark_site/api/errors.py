"""Every REST error has one shape: {"error": {"code", "message"}}."""

from http import HTTPStatus

from django.core.exceptions import PermissionDenied, SuspiciousOperation
from django.http import Http404, HttpRequest, JsonResponse
from django.http.multipartparser import MultiPartParserError
from ninja import NinjaAPI, Schema
from ninja.errors import AuthenticationError, HttpError, ValidationError

from adlbench.errors import InputError
from benchmark_site.conflicts import Conflict

CODES = {400: "bad_request", 413: "too_large", 422: "invalid"}


class Problem(Schema):
    code: str
    message: str


class Error(Schema):
    error: Problem


def error_response(status: int, message: str) -> JsonResponse:
    code = CODES.get(status) or HTTPStatus(status).name.lower()
    return JsonResponse({"error": {"code": code, "message": message}}, status=status)


def respond_to(request: HttpRequest, error: Exception) -> JsonResponse:
    match error:
        case ValidationError():
            faults = (f"{'.'.join(map(str, fault['loc'][1:]))}: {fault['msg']}" for fault in error.errors)
            return error_response(422, "; ".join(faults))
        case Conflict():
            return error_response(409, str(error))
        case InputError():
            return error_response(422, str(error))
        case AuthenticationError():
            response = error_response(401, "Send a valid token as 'Authorization: Bearer TOKEN'.")
            response["WWW-Authenticate"] = "Bearer"
            return response
        case PermissionDenied():
            return error_response(403, str(error))
        case Http404():
            return error_response(404, "There is no such thing, or you may not see it.")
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
