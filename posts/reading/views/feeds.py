"""Atom feeds of the site, an author, and a tag with its narrower concepts."""

import re
from html import escape
from typing import Any
from urllib.parse import quote

from django.http import HttpRequest, HttpResponse
from django.utils.feedgenerator import Atom1Feed

from common.site import get_site_settings
from posts.models import Post
from posts.reading.cards import load_cards
from posts.reading.conditions import Selection
from posts.reading.filters import Filters, public_concept
from posts.reading.listing import page_before
from posts.reading.metadata import site_root
from posts.reading.views.frame import readers_page
from posts.reading.views.lists import public_author

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
LOCAL_ADDRESS = re.compile(r'(<[^<>]*?\s(?:href|src|poster)=")(?=/(?!/))')


def _xml_text(text: str) -> str:
    return NOT_IN_XML.sub(" ", text)


class FullTextFeed(Atom1Feed):
    def add_item_elements(self, handler: Any, item: dict[str, Any]) -> None:
        super().add_item_elements(handler, item)
        handler.addQuickElement("content", item["content"], {"type": "html", "xml:base": item["link"]})


def _feed(
    request: HttpRequest, subject: str = "", tags: tuple[int, ...] = (), author: int | None = None
) -> HttpResponse:
    site, root, filters = get_site_settings(request), site_root(request), Filters.read(request)
    feed = FullTextFeed(
        title=_xml_text(f"{subject} · {site.name}" if subject else site.name),
        link=root + filters.path.removesuffix("feed/"),
        description="",
        subtitle=_xml_text(site.tagline) or None,
        author_name=_xml_text(site.name),
        feed_url=root + filters.url(),
        feed_guid=root + filters.url(),
    )
    ids = page_before(Selection(tags + filters.concept_ids, filters.kind, author)).ids
    posts = Post.objects.only("uid", "updated_at", "html").in_bulk(ids)
    for card in load_cards(list(filter(posts.__contains__, ids))):
        post = posts[card.id]
        feed.add_item(
            title=_xml_text(card.title),
            link=root + card.url,
            description=_xml_text(escape(card.excerpt)),
            content=_xml_text(LOCAL_ADDRESS.sub(lambda found: found[1] + root, post.html)),
            unique_id=f"urn:tagvine:post:{quote(post.uid, safe='')}",  # a new address must not look like a new post
            author_name=_xml_text(card.author) or None,
            pubdate=card.published_at,
            updateddate=max(post.updated_at, card.published_at),
            categories=[_xml_text(tag.label) for tag in card.tags],
        )
    return HttpResponse(feed.writeString("utf-8"), content_type=feed.content_type)


@readers_page
def of_site(request: HttpRequest) -> HttpResponse:
    return _feed(request)


@readers_page
def of_author(request: HttpRequest, slug: str) -> HttpResponse:
    author = public_author(slug)
    return _feed(request, str(author), author=author.pk)


@readers_page
def of_tag(request: HttpRequest, slug: str) -> HttpResponse:
    concept = public_concept(slug)
    return _feed(request, concept.label, tags=(concept.pk,))
