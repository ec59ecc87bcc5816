"""Lists of posts: the home page, videos, an author, a date."""

from dataclasses import replace
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from common.models import User
from common.site import get_site_settings
from posts.models import Post
from posts.reading import months
from posts.reading.cards import commonest_tags, load_cards
from posts.reading.conditions import MAX_TAGS, Selection
from posts.reading.filters import Filters, Link
from posts.reading.listing import Place, page_after, page_before
from posts.reading.metadata import Metadata, site_root
from posts.reading.views import moved
from posts.reading.views.frame import readers_page, render_page

TAGS_BESIDE_A_LIST = 14


def list_context(request: HttpRequest, selection: Selection, title: str, description: str = "") -> dict[str, Any]:
    """A page of the selection, narrowed by the filters in the address."""
    filters = Filters.read(request)
    selection = replace(selection, tags=selection.tags + filters.concept_ids, kind=selection.kind or filters.kind)
    before, after = (Place.parse(text) if (text := request.GET.get(name)) else None for name in ("before", "after"))
    page = page_after(selection, after) if after else page_before(selection, before)
    cards = load_cards(page.ids)
    beside = commonest_tags(cards, TAGS_BESIDE_A_LIST, without=selection.tags) if len(filters.tags) < MAX_TAGS else []
    is_filtered = bool(filters.tags or filters.kind)
    url = site_root(request) + filters.url(before=before, after=after)
    return {
        "meta": Metadata(title, url, description, is_indexed=bool(cards) and not is_filtered),
        "cards": cards,
        "filters": filters,
        "is_filtered": is_filtered,
        "tags_beside": beside,
        "narrowing": []
        if selection == Selection()
        else [Link(tag.label, filters.with_tag(tag.slug)) for tag in beside],
        "older": page.older and filters.url(before=page.older),
        "newer": page.newer and filters.url(after=page.newer),
    }


@readers_page
def home(request: HttpRequest) -> HttpResponse:
    if request.GET and (elsewhere := moved.by_query(request)):
        return elsewhere
    site = get_site_settings(request)
    return render_page(request, "home", list_context(request, Selection(), site.name, site.tagline))


@readers_page
def videos(request: HttpRequest) -> HttpResponse:
    return render_page(request, "videos", list_context(request, Selection(kind=Post.Kind.VIDEO), _("Videos")))


def public_author(username: str) -> User:
    """An account is shown only once it has a public post."""
    author = get_object_or_404(User, username=username)
    if not Post.objects.public().filter(author=author).exists():
        raise Http404
    return author


@readers_page
def author(request: HttpRequest, slug: str) -> HttpResponse:
    person = public_author(slug)
    context = list_context(request, Selection(author=person.pk), str(person), person.bio)
    return render_page(request, "author", context | {"author": person})


@readers_page
def archive(request: HttpRequest) -> HttpResponse:
    meta = Metadata(_("Archive"), site_root(request) + request.path)
    return render_page(request, "archive", {"meta": meta, "years": months.years_with_posts()})


@readers_page
def period(request: HttpRequest, year: int, month: int | None = None) -> HttpResponse:
    if year not in months.YEARS or month not in (None, *range(1, 13)):
        raise Http404
    since, until = months.span(year, month)
    title = date_format(since, "F Y") if month else str(year)
    context = list_context(request, Selection(since=since, until=until), title)
    return render_page(request, "period", context | {"year": str(year), "month": month})
