"""How much a request may send. The front must know before Django sees it, as it stores the body first."""

from typing import Any

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.middleware import SessionMiddleware
from django.core.handlers.wsgi import WSGIRequest
from django.db import close_old_connections
from django.http import HttpResponse
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request
from rest_framework.settings import api_settings

from common.models import Role
from common.roles import Viewer, has_role

STAFF_BYTES = 4 * 2**30 + 2**20  # the largest video, and the form around it
STALL_SECONDS = 60
CROWD = 64  # with more bodies arriving at once, only staff may use the disk for theirs


def public_limit() -> int:
    return settings.DATA_UPLOAD_MAX_MEMORY_SIZE


def limit_for_sender(environ: dict[str, Any]) -> int:
    """Only those who upload or import may send large files. Whether they may do so here is still the view's to say."""
    try:
        sender = _sender(WSGIRequest(environ.copy()))
        return STAFF_BYTES if has_role(sender, Role.AUTHOR) or has_role(sender, Role.ANALYST) else public_limit()
    finally:
        close_old_connections()


def _sender(request: WSGIRequest) -> Viewer | None:
    if "Authorization" not in request.headers:
        SessionMiddleware(lambda _: HttpResponse()).process_request(request)
        return get_user(request)
    by_token: Any = api_settings.DEFAULT_AUTHENTICATION_CLASSES[0]
    try:
        return Request(request, authenticators=[by_token()]).user
    except AuthenticationFailed:
        return None
