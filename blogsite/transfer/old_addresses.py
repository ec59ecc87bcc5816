"""Addresses of the old site that are not a post's. `posts.addresses` redirects those."""

import re

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, re_path
from django.views.decorators.http import require_safe
from django.views.generic import RedirectView

from blogsite.transfer.models import OLD_FILES, OldFileAddress, OldTagAddress
from ontology_admin.models import Concept
from posts.addresses import address_key
from posts.models import Post, Upload

FEED = "(?:feed|rss)"
LATER_PAGE = "page/[0-9]+"


@require_safe
def old_tag(request: HttpRequest) -> HttpResponse:
    """The whole address is tried first, as a category may be called Feed."""
    if tag := _tag_at(request.path).first():
        return redirect(tag, permanent=True)
    tag = get_object_or_404(_tag_at(re.sub(f"/(?:{FEED}|{LATER_PAGE})/?$", "/", request.path)))
    is_feed = re.search(f"/{FEED}/?$", request.path)
    return redirect("reading:tag_feed" if is_feed else "reading:tag", tag.slug, permanent=True)


def _tag_at(address: str) -> QuerySet[Concept]:
    known = OldTagAddress.objects.filter(path=address_key(address)).values("concept")
    return Concept.objects.public().filter(pk__in=known)


@require_safe
def old_file(request: HttpRequest) -> HttpResponse:
    known = OldFileAddress.objects.filter(path=address_key(request.path)).values("upload")
    shown = Upload.objects.filter(pk__in=known, posts__in=Post.objects.public())[:1]
    return redirect(get_object_or_404(shown), permanent=True)


feed = RedirectView.as_view(url="/feed/", permanent=True)
author = RedirectView.as_view(pattern_name="reading:author", permanent=True)
author_feed = RedirectView.as_view(pattern_name="reading:author_feed", permanent=True)

urlpatterns = [
    re_path(r"^(?:[\w-]+/)?(?:tag|category|categories)/.", old_tag),
    re_path(rf"^(?:[\w-]+/)?{OLD_FILES.pattern}.", old_file),
    re_path(r"^(?:rss/?|feed/(?:rss2?|atom)/?|(?:index|feed|atom|rss)\.xml)$", feed),
    path("author/<str:slug>/", author),
    re_path(rf"^author/(?P<slug>[^/]+)/{LATER_PAGE}/?$", author),
    re_path(rf"^author/(?P<slug>[^/]+)/{FEED}/?$", author_feed),
]
