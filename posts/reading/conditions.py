"""What a post must meet to be in a list, in forms that both databases answer from their indexes."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.utils.translation import gettext as _

from common.errors import InputError
from common.plans import AsFilter, EachOf
from common.prepared import Ids, Param, prepared
from ontology_admin.models import Closure
from posts.models import Post
from tagging.models import Assignment

MAX_TAGS = 5
MANY = 5000  # rows; sizes are not counted beyond it


@dataclass(frozen=True)
class Selection:
    """Posts must meet every condition that is given. A tag stands for its narrower concepts too."""

    tags: tuple[int, ...] = ()
    kind: str = ""
    author: int | None = None
    since: datetime | None = None
    until: datetime | None = None  # the first moment that is left out

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name in ("author", "since", "until") if (value := getattr(self, name))}

    @property
    def rules(self) -> list[Rule]:
        return [*map(Under, dict.fromkeys(self.tags)), *([By(self.author)] if self.author else [])]

    @property
    def span(self) -> Selection:
        """Its kind and period, which every index of posts can answer."""
        return replace(self, tags=(), author=None)


def check_tag_count(count: int) -> None:
    if count > MAX_TAGS:
        raise InputError(_("Combine at most %(limit)d tags.") % {"limit": MAX_TAGS})


def _under(concept: Any) -> QuerySet[Assignment]:
    narrower = Closure.objects.filter(ancestor=concept).values("descendant")
    return Assignment.objects.filter(EachOf(F("tag"), Subquery(narrower)))


def listed_under(concept: Any) -> QuerySet[Assignment]:
    """The assignments that put a public post under a concept."""
    return _under(concept).filter(listed_at__isnull=False)


def _is_below(concept: Any) -> Exists:
    return Exists(Closure.objects.filter(ancestor=concept, descendant=OuterRef("tag")))


def listing_under(concept: Any, post: Any) -> QuerySet[Assignment]:
    """The part of `listed_under` that is about one post, found from the post's side."""
    return Assignment.objects.filter(AsFilter(_is_below(concept)), content_object=post, listed_at__isnull=False)


def within(rows: QuerySet[Any], kind: str, given: frozenset[str]) -> QuerySet[Any]:
    """The listed posts, or assignments, that meet a selection's `kind` and `given`."""
    if rows.model is Assignment:
        date, rows = "listed_at", rows.filter(is_video=kind == Post.Kind.VIDEO) if kind else rows
    else:
        date, rows = "published_at", rows.filter(kind=kind) if kind else rows
    lookups = {"author": "author", "since": f"{date}__gte", "until": f"{date}__lt"}
    return rows.filter(**{lookups[name]: Param(name) for name in given})


@prepared
def _posts_under(kind: str, given: frozenset[str], cap: int | None = None) -> QuerySet[Any, Any]:
    return within(listed_under(Param("tag")), kind, given).values_list("content_object")[:cap]


@prepared
def _posts_by(kind: str, given: frozenset[str], cap: int | None = None) -> QuerySet[Any, Any]:
    return within(Post.objects.listed().order_by(), kind, given).values_list("pk")[:cap]


@prepared
def _any_under() -> QuerySet[Any, Any]:
    return _under(Param("tag")).values_list("content_object")


@prepared
def _those_under() -> QuerySet[Any, Any]:
    carried = Assignment.objects.filter(EachOf(F("content_object"), Ids("ids")), AsFilter(_is_below(Param("tag"))))
    return carried.values_list("content_object")


@prepared
def _those_by() -> QuerySet[Any, Any]:
    return Post.objects.filter(AsFilter(Q(author=Param("author"))), pk__in=Ids("ids")).values_list("pk")


@dataclass(frozen=True)
class Under:
    """The rule that a post carries a concept or a narrower one."""

    tag: int

    def size(self) -> int:
        return _posts_under("", frozenset(), MANY).count(tag=self.tag)

    def kept(self, ids: Collection[int]) -> set[int]:
        return set(_those_under().ids(tag=self.tag, ids=sorted(ids)))

    def posts(self, span: Selection | None) -> list[int]:
        """The listed posts of a kind and period; with no span, posts of any status."""
        if span is None:
            return _any_under().ids(tag=self.tag)
        return _posts_under(span.kind, frozenset(span.given)).ids(tag=self.tag, **span.given)

    def as_source(self, span: Selection) -> Selection:
        return replace(span, tags=(self.tag,))


@dataclass(frozen=True)
class By:
    """The rule that a post has an author."""

    author: int

    def size(self) -> int:
        return _posts_by("", frozenset({"author"}), MANY).count(author=self.author)

    def kept(self, ids: Collection[int]) -> set[int]:
        return set(_those_by().ids(author=self.author, ids=sorted(ids)))

    def posts(self, span: Selection | None) -> list[int]:
        source = self.as_source(span or Selection())
        return _posts_by(source.kind, frozenset(source.given)).ids(**source.given)

    def as_source(self, span: Selection) -> Selection:
        return replace(span, author=self.author)


Rule = Under | By


def sift(ids: set[int], rules: Iterable[Rule]) -> set[int]:
    """Those posts that meet every rule, looked up one by one."""
    for rule in rules:
        ids = ids and rule.kept(ids)
    return ids
