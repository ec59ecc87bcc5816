"""What all readers' pages share."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_safe

from common.pagecache import cache_for_strangers
from common.site import get_site_settings


def readers_page(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponseBase]:
    return require_safe(cache_for_strangers(view))


def render_page(request: HttpRequest, template: str, context: dict[str, Any]) -> HttpResponse:
    """The context's `meta` describes the page."""
    head = context["meta"].as_html(get_site_settings(request).name)
    return render(request, f"reading/{template}.html", context | {"head": head})


@require_safe
def choose_language(request: HttpRequest, code: str) -> HttpResponse:
    if code not in dict(settings.LANGUAGES):
        raise Http404
    back = request.GET.get("next", "")
    is_ours = back.startswith("/") and url_has_allowed_host_and_scheme(back, allowed_hosts=None)
    response = HttpResponseRedirect(back if is_ours else "/")
    response.set_cookie(
        settings.LANGUAGE_COOKIE_NAME,
        code,
        max_age=settings.LANGUAGE_COOKIE_AGE,
        secure=settings.LANGUAGE_COOKIE_SECURE,
        samesite="Lax",
    )
    return response
