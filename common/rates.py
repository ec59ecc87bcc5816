"""Rate limits, counted in the cache."""

import time

from django.core.cache import cache
from django.http import HttpRequest
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from common.errors import RateLimitError


def client_key(request: HttpRequest | Request) -> str:
    """The account, or else a keyed hash of the address, so that no address is stored."""
    if request.user.is_authenticated:
        return f"user{request.user.pk}"
    address = BaseThrottle().get_ident(request)  # type: ignore[arg-type]
    return salted_hmac("rates", address or "", algorithm="sha256").hexdigest()


def is_within_rate(request: HttpRequest | Request, scope: str, limit: int, seconds: int) -> bool:
    """Count this request, and say whether its sender has made at most `limit` in the current window."""
    key = f"rate:{scope}:{client_key(request)}:{int(time.time() // seconds)}"
    if cache.add(key, 1, seconds):
        return True
    try:
        return cache.incr(key) <= limit
    except ValueError:  # it expired just now
        return True


def limit_rate(request: HttpRequest | Request, scope: str, limit: int, seconds: int) -> None:
    if not is_within_rate(request, scope, limit, seconds):
        message = _("That is too often: the limit is %(limit)d in %(seconds)d seconds. Wait a little and try again.")
        raise RateLimitError(message % {"limit": limit, "seconds": seconds})
