"""The site's own name, address and time zone, for pages, jobs and commands."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone
from django.utils.functional import SimpleLazyObject

from common.models import SiteSettings
from common.prepared import prepared

# These paths show no local time, and the health checks must respond without the database.
PATHS_WITHOUT_TIME_ZONE = ("/static/", "/media/", "/healthz", "/readyz", "/metrics")


@prepared
def _site_settings() -> QuerySet[SiteSettings]:
    return SiteSettings.objects.filter(pk=1)


def get_site_settings(request: HttpRequest) -> SiteSettings:
    """Return the settings row, which is read once per request."""
    if "site_settings" not in request.__dict__:
        request.__dict__["site_settings"] = _site_settings().first() or SiteSettings(pk=1)
    return request.__dict__["site_settings"]


def context(request: HttpRequest) -> dict[str, Any]:
    loaded = request.__dict__.get("site_settings")
    return {"site_settings": loaded or SimpleLazyObject(lambda: get_site_settings(request))}


def absolute_url(request: HttpRequest, path: str) -> str:
    return settings.SITE_URL + path if settings.SITE_URL else request.build_absolute_uri(path)


def use_site_time_zone() -> AbstractContextManager[None]:
    """Make the site's zone the current one in a job or command."""
    return timezone.override(SiteSettings.load().tzinfo)


class TimeZoneMiddleware:
    """Makes the site's zone the current one. Views and templates share its query through `get_site_settings`."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if request.path.startswith(PATHS_WITHOUT_TIME_ZONE):
            return self.get_response(request)
        with timezone.override(get_site_settings(request).tzinfo):
            return self.get_response(request)
