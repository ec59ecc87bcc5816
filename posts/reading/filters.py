"""The choices that a reader makes in a list's address, and the links that change them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from urllib.parse import quote, urlencode

from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.utils.translation import gettext as _

from common.errors import InputError
from common.prepared import Param, prepared
from ontology_admin.linked_data import find_by_slug
from ontology_admin.models import Concept
from posts.models import Post
from posts.reading.conditions import check_tag_count
from posts.reading.listing import Place

KINDS = (Post.Kind.ARTICLE.value, Post.Kind.VIDEO.value)
MAX_PAGE_NUMBER = 10_000


@prepared
def _concept() -> QuerySet[Concept]:
    return Concept.objects.public().filter(slug=Param("slug"))


def public_concept(slug: str) -> Concept:
    """The concept at this address, now or before it was renamed or merged."""
    if concept := _concept().first(slug=slug) or find_by_slug(slug):
        return concept
    raise Http404


def page_number(request: HttpRequest, name: str = "page") -> int:
    text = request.GET.get(name) or "1"
    if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= MAX_PAGE_NUMBER):
        raise Http404
    return int(text)


@dataclass(frozen=True)
class Link:
    label: str
    url: str
    is_current: bool = False
    count: int = 0


@dataclass(frozen=True)
class Filters:
    path: str
    tags: dict[str, Concept]  # by slug
    kind: str = ""
    query: str = ""

    @classmethod
    def read(cls, request: HttpRequest) -> Filters:
        slugs = [slug for slug in dict.fromkeys(request.GET.getlist("tag")) if slug]
        check_tag_count(len(slugs))
        kind = request.GET.get("kind", "")
        if kind and kind not in KINDS:
            raise InputError(_("The kind must be article or video."))
        return cls(quote(request.path), {slug: public_concept(slug) for slug in slugs}, kind)

    @property
    def concept_ids(self) -> tuple[int, ...]:
        return tuple(concept.pk for concept in self.tags.values())

    def url(self, tags: Iterable[str] | None = None, **places: Place | None) -> str:
        chosen = {"q": self.query, "tag": list(self.tags if tags is None else tags), "kind": self.kind}
        chosen |= {side: str(place) for side, place in places.items() if place}
        query = urlencode({name: value for name, value in chosen.items() if value}, doseq=True)
        return f"{self.path}?{query}" if query else self.path

    def with_tag(self, slug: str) -> str:
        url = self.url()
        return f"{url}{'&' if '?' in url else '?'}tag={quote(slug)}"

    def kind_links(self) -> list[Link]:
        labels = zip(("", *KINDS), (_("All"), _("Articles"), _("Videos")), strict=True)
        return [Link(label, replace(self, kind=kind).url(), kind == self.kind) for kind, label in labels]

    def removal_links(self) -> list[Link]:
        return [
            Link(concept.label, self.url(tags=[other for other in self.tags if other != slug]))
            for slug, concept in self.tags.items()
        ]
