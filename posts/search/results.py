"""A page of results, with highlights, and the tags that would narrow them."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.db.models.functions import Left
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language

from common.prepared import Ids, prepared
from ontology_admin.models import Closure, Concept
from ontology_admin.models.concept import label_in
from posts.models import Post
from posts.reading.cards import Card, Tag, load_cards
from posts.reading.conditions import Selection
from posts.reading.listing import PAGE_SIZE
from posts.search.engine.highlights import best_passage, marked
from posts.search.finding import Found, find
from posts.search.indexing import searched_text
from tagging.models import Assignment

FACETS_SHOWN = 14
CHARACTERS_READ_FOR_A_PASSAGE = 100_000


@dataclass
class Hit:
    card: Card
    title: SafeString
    passage: SafeString


@dataclass
class Facet:
    tag: Tag
    count: int


@dataclass
class Results:
    hits: list[Hit]
    count: int
    is_capped: bool
    has_more: bool
    facets: list[Facet]
    concepts: list[Tag]  # those that the query names


def search(query: str, selection: Selection, page: int = 1, size: int = PAGE_SIZE) -> Results:
    found = find(query, selection)
    hits = _hits(found, found.ids[(page - 1) * size : page * size])
    counts = _count_tags(found.ids, without=[*selection.tags, *found.concepts])
    tags = _tags([*counts, *found.concepts])
    facets = [Facet(tags[concept], count) for concept, count in counts.items() if concept in tags]
    concepts = [tags[concept] for concept in found.concepts if concept in tags]
    return Results(hits, len(found.ids), found.is_capped, len(found.ids) > page * size, facets, concepts)


@prepared
def _texts() -> QuerySet[Any, Any]:
    html, transcript = (Left(field, CHARACTERS_READ_FOR_A_PASSAGE) for field in ("html", "transcript"))
    return Post.objects.filter(pk__in=Ids("ids")).values_list("pk", "summary", html, transcript)


def _hits(found: Found, ids: list[int]) -> list[Hit]:
    passages = {pk: best_passage(searched_text(*text), found.terms) for pk, *text in _texts().rows(ids=ids)}
    return [
        Hit(
            card,
            *(mark_safe(marked(text, found.terms)) for text in (card.title, passages.get(card.id) or card.excerpt)),
        )
        for card in load_cards(ids)
    ]


@prepared
def _carried() -> QuerySet[Any, Any]:
    return Assignment.objects.filter(content_object__in=Ids("ids")).values_list("tag", "content_object")


@prepared
def _above() -> QuerySet[Any, Any]:
    return Closure.objects.filter(descendant__in=Ids("ids")).values_list("ancestor", "descendant")


def _count_tags(ids: list[int], without: list[int]) -> dict[int, int]:
    """The results' commonest tags, counted as a filter would count them: with their narrower concepts."""
    carriers: dict[int, set[int]] = defaultdict(set)
    for concept, post in _carried().rows(ids=ids):
        carriers[concept].add(post)
    uses = Counter({concept: len(posts) for concept, posts in sorted(carriers.items()) if concept not in without})
    under: dict[int, set[int]] = {concept: set() for concept, _uses in uses.most_common(FACETS_SHOWN)}
    for ancestor, concept in _above().rows(ids=carriers):
        if ancestor in under:
            under[ancestor] |= carriers[concept]
    return dict(Counter({concept: len(posts) for concept, posts in under.items()}).most_common())


def _tags(ids: list[int]) -> dict[int, Tag]:
    rows = Concept.objects.public().filter(pk__in=ids).values_list("pk", "name", "name_th", "slug", "uri")
    return {pk: Tag(pk, label_in(get_language(), name, thai), slug, uri) for pk, name, thai, slug, uri in rows}
