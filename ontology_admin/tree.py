"""Reading the hierarchy: a level of the tree, the way down to a concept, and its figures."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypedDict

from django.db.models import Count, Max, QuerySet
from django.db.models.functions import Lower
from django.utils.translation import get_language

from ontology_admin.bulk import select
from ontology_admin.engine.hierarchy import onto_weight
from ontology_admin.models import Closure, Concept, Edge
from ontology_admin.models.concept import label_in
from ontology_admin.usage import registry

LEVEL_SIZE = 200


class Brief(TypedDict):
    """Enough to tell a concept from its namesakes."""

    id: int
    label: str
    path: list[str]


@dataclass
class Branch:
    concept: Concept
    posts: int
    child_count: int
    below: Level | None = None


@dataclass
class Level:
    parent: int | None
    branches: list[Branch] = field(default_factory=list)
    next_start: int | None = None


def read_level(parent: int | None, start: int = 0, including: int | None = None) -> Level:
    """A page of a concept's children, or of the top concepts. `including` is listed even if it is on a later page."""
    siblings = Concept.objects.filter(parent_edges__parent=parent) if parent else Concept.objects.tops()
    ids = list(
        siblings.order_by("-is_domain", Lower("name"), "pk").values_list("pk", flat=True)[
            start : start + LEVEL_SIZE + 1
        ]
    )
    next_start = start + LEVEL_SIZE if len(ids) > LEVEL_SIZE else None
    ids = list(dict.fromkeys([*ids[:LEVEL_SIZE], *filter(None, [including])]))
    concepts, posts = Concept.objects.in_bulk(ids), registry.post_counts(ids)
    children = dict(Edge.objects.filter(parent__in=ids).values_list("parent").annotate(Count("pk")))
    return Level(
        parent,
        [Branch(concepts[pk], posts.get(pk, 0), children.get(pk, 0)) for pk in ids if pk in concepts],
        next_start,
    )


def read_tree(opened: Iterable[int], path: list[int]) -> Level:
    """The top level with these branches open, each once, and with the way down along `path` open too."""
    waiting = set(opened)

    def grow(parent: int | None, way: list[int]) -> Level:
        level = read_level(parent, including=way[0] if way else None)
        for branch in level.branches:
            pk = branch.concept.pk
            rest = way[1:] if way[:1] == [pk] else []
            if branch.child_count and (rest or pk in waiting):
                waiting.discard(pk)
                branch.below = grow(pk, rest)
        return level

    return grow(None, path)


def paths_to(concepts: Iterable[int], preferring: Iterable[int] = ()) -> dict[int, list[int]]:
    """For each concept, one way down to it from the top: through preferred parents if it can, else the oldest."""
    paths, preferred = {concept: [concept] for concept in concepts}, set(preferring)
    climbing = list(paths.values())
    while climbing:
        edges = select(Edge.objects.all(), "child", {path[0] for path in climbing}, "child", "parent")
        parents = dict(sorted(edges, key=lambda edge: (edge[1] in preferred, -edge[1])))
        climbing = [path for path in climbing if path[0] in parents and parents[path[0]] not in path]
        for path in climbing:
            path.insert(0, parents[path[0]])
    return paths


def briefs(concepts: Iterable[int]) -> dict[int, Brief]:
    paths = paths_to(concepts)
    named = select(Concept.objects.all(), "pk", {pk for path in paths.values() for pk in path}, "pk", "name", "name_th")
    language = get_language()
    labels = {pk: label_in(language, name, name_th) for pk, name, name_th in named}
    return {
        pk: Brief(id=pk, label=labels[pk], path=[labels.get(above, "") for above in path[:-1]])
        for pk, path in paths.items()
        if pk in labels
    }


def depth_and_weight(concept: Concept) -> tuple[int, float]:
    """Edges below the top on the longest path, and OntoWeight."""
    depth, height = (
        Closure.objects.filter(**{end: concept}).aggregate(far=Max("distance"))["far"] or 0
        for end in ("descendant", "ancestor")
    )
    return depth, onto_weight(depth, height)


def domains_of(concept: Concept) -> QuerySet[Concept]:
    return Concept.objects.filter(is_domain=True, descendant_links__descendant=concept).by_name()
