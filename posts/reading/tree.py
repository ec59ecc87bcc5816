"""The part of the ontology that readers can walk: concepts with a public post at or below them."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Case, Exists, OuterRef, QuerySet, Subquery, When
from django.db.models.lookups import IsNull
from django.utils.translation import get_language

from common.prepared import Ids, Param, prepared
from ontology_admin.models import Closure, Concept, Definition, Edge
from ontology_admin.models.concept import label_in
from posts.reading.cards import Tag
from posts.reading.conditions import listed_under
from tagging.models import Assignment

ROOTS_ON_A_PAGE = 200
BRANCHES_ON_A_PAGE = 400
LEVELS_ON_A_PAGE = 4
NARROWER_ON_A_PAGE = 100
ASSIGNMENTS_COUNTED = 2000


@dataclass(slots=True)
class Branch:
    tag: Tag
    children: list[Branch] = field(default_factory=list)


def has_posts(concept: str) -> IsNull:
    """Asked as a value and not with EXISTS, which PostgreSQL would answer for all concepts at once."""
    used = Assignment.objects.filter(tag=OuterRef("descendant"), listed_at__isnull=False).values("tag")[:1]
    below = Closure.objects.filter(IsNull(Subquery(used), False), ancestor=OuterRef(concept))
    return IsNull(Subquery(below.values("descendant")[:1]), False)


def _tag_columns(prefix: str = "") -> list[str]:
    return [f"{prefix}{name}" for name in ("id", "name", "name_th", "slug")]


def _tag(language: str | None, pk: int, name: str, name_th: str, slug: str) -> Tag:
    return Tag(pk, label_in(language, name, name_th), slug)


def _by_label(tag: Tag) -> str:
    return tag.label.casefold()


@prepared
def _children(limit: int) -> QuerySet[Any, Any]:
    edges = Edge.objects.filter(has_posts("child"), parent__in=Ids("parents"))
    return edges.order_by("child__slug").values_list("parent", *_tag_columns("child__"))[:limit]


def narrower(concept: int, page: int) -> tuple[list[Tag], bool]:
    """A page of a concept's children, and whether more follow."""
    language, end = get_language(), page * NARROWER_ON_A_PAGE
    rows = _children(end + 1).rows(parents=[concept])
    tags = [_tag(language, *row[1:]) for row in rows[end - NARROWER_ON_A_PAGE : end]]
    return sorted(tags, key=_by_label), len(rows) > end


@prepared
def _edges_above() -> QuerySet[Any, Any]:
    above = Closure.objects.filter(descendant=Param("concept")).values("ancestor")
    return Edge.objects.filter(child__in=above).order_by("pk").values_list("child", *_tag_columns("parent__"))


def trails(concept: int) -> list[list[Tag]]:
    """For each of a concept's parents, a path down to that parent from the top."""
    language = get_language()
    parents: dict[int, list[Tag]] = defaultdict(list)
    for child, *parent in _edges_above().rows(concept=concept):
        parents[child].append(_tag(language, *parent))
    found = [[parent] for parent in parents[concept]]
    for trail in found:
        while above := parents[trail[0].id]:
            trail.insert(0, above[0])
    return found


@prepared
def _definitions() -> QuerySet[Any, Any]:
    return Definition.objects.filter(concept=Param("concept")).order_by("language").values_list("language", "text")


def definition(concept: int) -> str:
    """What a concept means, in the reader's language or else in English."""
    texts = {language.partition("-")[0]: text for language, text in reversed(_definitions().rows(concept=concept))}
    return texts.get(get_language()) or texts.get("en") or texts.get("", "")


@prepared
def _posts_under() -> QuerySet[Any, Any]:
    return listed_under(Param("concept")).values_list("content_object")[: ASSIGNMENTS_COUNTED + 1]


def count_posts(concept: int) -> tuple[int, bool]:
    """How many public posts are under a concept, and whether the count stopped early."""
    rows = _posts_under().rows(concept=concept)
    return len(set(rows[:ASSIGNMENTS_COUNTED])), len(rows) > ASSIGNMENTS_COUNTED


def top_of_tree(page: int) -> tuple[list[Branch], bool]:
    """A page of the top concepts, with as many whole levels below them as fit, and whether more follow."""
    language, start = get_language(), (page - 1) * ROOTS_ON_A_PAGE
    is_branch = Exists(Edge.objects.filter(parent=OuterRef("pk")))
    # A concept with a public post below it is public. CASE keeps that question to the tops.
    is_top = ~Exists(Edge.objects.filter(child=OuterRef("pk")))
    tops = Concept.objects.filter(Case(When(is_top, then=has_posts("pk")), default=False))
    rows = list(tops.order_by(~is_branch, "slug").values_list(*_tag_columns())[start : start + ROOTS_ON_A_PAGE + 1])
    roots = [Branch(_tag(language, *row)) for row in rows[:ROOTS_ON_A_PAGE]]
    level, room = roots, BRANCHES_ON_A_PAGE
    for _depth in range(LEVELS_ON_A_PAGE):
        level = _grow(level, room)
        room -= len(level)
    return sorted(roots, key=lambda root: _by_label(root.tag)), len(rows) > ROOTS_ON_A_PAGE


def _grow(level: list[Branch], room: int) -> list[Branch]:
    """Add the next level, and return it. One that does not fit is left to the concepts' own pages."""
    if not level:
        return []
    language = get_language()
    rows = _children(BRANCHES_ON_A_PAGE + 1).rows(parents={branch.tag.id for branch in level})
    children: dict[int, list[Tag]] = defaultdict(list)
    for parent, *child in rows:
        children[parent].append(_tag(language, *child))
    if sum(len(children[branch.tag.id]) for branch in level) > room:
        return []
    for branch in level:
        branch.children = [Branch(tag) for tag in sorted(children[branch.tag.id], key=_by_label)]
    return [child for branch in level for child in branch.children]
