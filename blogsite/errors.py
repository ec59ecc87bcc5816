"""Turns the errors that people can act on into clear pages and API answers."""

import errno
import logging
import sys
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from rest_framework.response import Response
from rest_framework.views import exception_handler

from common.errors import AmbiguousInputError, ConflictError, InputError, RateLimitError
from common.outages import ServiceUnavailableError
from posts.addresses import redirect_old_address

logger = logging.getLogger("tagvine.errors")


def explain(error: Exception) -> tuple[int, str] | None:
    """The status and message for an error that is not a fault in our code."""
    if isinstance(error, InputError):
        return (409 if isinstance(error, ConflictError) else 429 if isinstance(error, RateLimitError) else 400), str(
            error
        )
    if isinstance(error, RequestDataTooBig):
        return 413, _("The request is larger than the limit of 16 MB.")
    if isinstance(error, TooManyFieldsSent):
        return 400, _("The form has more than the limit of 5,000 fields.")
    if _disk_is_full(error):
        logger.error("The disk is full: %s", error)
        return 507, _("The server's disk is full, so nothing was saved. Try again when space has been freed.")
    if isinstance(error, OperationalError | InterfaceError):
        logger.error("The database failed: %s", error)
        return 503, _("The database is busy or unavailable. Try again in a moment.")
    if _is_storage_error(error):
        logger.error("The file storage is unavailable: %s", error)
        return 503, _("The site's file storage is unavailable. Try again in a moment.")
    return None


def _is_storage_error(error: Exception) -> bool:
    if not settings.S3_BUCKET:
        return isinstance(error, ServiceUnavailableError)
    from blogsite.s3 import CLIENT_ERRORS  # `common.serving` reads ranges through boto3, so these reach a request

    return isinstance(error, (ServiceUnavailableError, *CLIENT_ERRORS))


def _disk_is_full(error: Exception) -> bool:
    cause = error.__cause__
    return (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(cause, "sqlite_errorname", None) == "SQLITE_FULL"
        or getattr(cause, "sqlstate", None) == "53100"
    )


def error_response(request: HttpRequest, status: int, message: str) -> HttpResponse:
    if (
        request.path.startswith("/api/")
        or request.headers.get("Accept") == "application/json"
        or "HX-Request" in request.headers
    ):
        return JsonResponse({"detail": message}, status=status)
    if status >= 500:  # the usual frame reads the database
        return HttpResponse(render_to_string("500.html", {"message": message}), status=status)
    return render(request, "error.html", {"status": status, "message": message}, status=status)


class ErrorMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):  # PostgreSQL cannot compare it
            return error_response(request, 400, _("The address holds a null character."))
        return self.get_response(request)

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        known = explain(exception)
        return error_response(request, *known) if known else None


def api_error(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, AmbiguousInputError):
        choices = [asdict(choice) for choice in error.choices]
        return Response({"detail": str(error), "option": error.option, "choices": choices}, status=400)
    response = exception_handler(error, context)
    if response is not None and isinstance(response.data, list):
        response.data = {"detail": " ".join(map(str, response.data))}
    return response


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    status, message = explain(exception) or (
        400,
        _("The request is malformed, or is for a host that this site does not serve."),
    )
    return HttpResponse(message, status=status, content_type="text/plain; charset=utf-8")


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, 403, _("Your role does not allow this. An admin can change it."))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = _("There is nothing at this address. It may have moved, or may not be published yet.")
    return redirect_old_address(request) or error_response(request, 404, message)


def server_error(request: HttpRequest) -> HttpResponse:
    """Middleware reads the database too, and its errors do not pass through `process_exception`."""
    error = sys.exception()
    known = explain(error) if isinstance(error, Exception) else None
    return error_response(
        request, *known or (500, _("The fault is ours, and it has been logged. Go back and try again."))
    )


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    return error_response(
        request, 403, _("This form has expired, or cookies are blocked. Go back, reload and try again.")
    )
