"""Posts on the same subjects: first those that share tags, then those nearby in the hierarchy."""

from collections import defaultdict
from math import log2
from typing import Any

from django.db.models import Field, QuerySet, Value

from common.prepared import Param, prepared
from ontology_admin.models import Closure, Edge
from posts.reading.cards import Card, Tag, load_cards
from tagging.models import Assignment

SHOWN = 3
TAGS_FOLLOWED = 6
POSTS_PER_TAG = 20
SAME, NARROWER, UNDER_A_PARENT, UNDER_A_GRANDPARENT = RINGS = range(4)


def _ring(ring: int, tag: Param) -> QuerySet[Assignment]:
    listed = Assignment.objects.filter(listed_at__isnull=False)
    if ring == SAME:
        return listed.filter(tag=tag).order_by("-listed_at")
    links = Closure.objects.filter(ancestor=tag)
    if ring != NARROWER:
        above = Edge.objects.filter(child=tag).values("parent")
        if ring == UNDER_A_GRANDPARENT:
            above = Edge.objects.filter(child__in=above).values("parent")
        links = Closure.objects.filter(ancestor__in=above)
    return listed.filter(tag__in=links.values("descendant"))


@prepared
def _neighbours(ring: int, tags: int) -> QuerySet[Any, Any]:
    """Pairs of a tag's number and a post in that ring around it."""
    parts = [
        Assignment.objects.filter(pk__in=_ring(ring, Param(f"tag{number}")).values("pk")[:POSTS_PER_TAG]).values_list(
            Value(number, Field()), "content_object"
        )
        for number in range(tags)
    ]
    return parts[0].union(*parts[1:], all=True)


def related_posts(post: int, tags: list[Tag]) -> list[Card]:
    followed = {f"tag{number}": tag.id for number, tag in enumerate(tags[:TAGS_FOLLOWED])}
    chosen: list[int] = []
    for ring in RINGS:
        if followed and len(chosen) < SHOWN:
            ranked = _rank(_neighbours(ring, len(followed)).rows(**followed))
            chosen += [other for other in ranked if other != post and other not in chosen]
    return load_cards(chosen[:SHOWN], with_tags=False)


def _rank(pairs: list[tuple[int, int]]) -> list[int]:
    """Posts that are reached from more tags, and from rarer ones, come first."""
    reached: dict[int, set[int]] = defaultdict(set)
    for tag, post in pairs:
        reached[tag].add(post)
    scores: dict[int, float] = defaultdict(float)
    for posts in reached.values():
        weight = 1 / log2(1 + len(posts))
        for post in posts:
            scores[post] += weight
    return sorted(sorted(scores, reverse=True), key=scores.__getitem__, reverse=True)
