"""Keeping the closure table true, and refusing hierarchies that are not allowed."""

from collections import defaultdict

from django.utils.translation import gettext as _

from common.errors import InputError
from ontology_admin.bulk import batches, insert, select
from ontology_admin.engine.facts import PARENT, URI, Patch, terms
from ontology_admin.engine.hierarchy import CycleError, inherit, top_down
from ontology_admin.engine.records import MAX_DEPTH, display_name
from ontology_admin.models import Closure, Concept, Edge

MAX_ANCESTORS = 1000

Ancestry = dict[int, dict[int, int]]


class CycleRefusedError(InputError):
    def __init__(self, path: list[int], patch: Patch) -> None:
        names = " → ".join(_name(concept, patch) for concept in path[: MAX_DEPTH + 1])
        super().__init__(_("That would make a cycle, with each of these under the next: %(path)s.") % {"path": names})
        self.path = path


def _name(concept: int, patch: Patch) -> str:
    stored = Concept.objects.filter(pk=concept).first()
    return stored.label if stored else display_name(terms(fact for fact in patch.added if fact.concept == concept))


def ancestry_after(patch: Patch) -> Ancestry:
    """The new closure rows of every concept whose ancestors the patch may change. Writes nothing."""
    changed = patch.concepts(PARENT, URI)
    moved = {*changed, *select(Closure.objects.all(), "ancestor", changed, "descendant")} - patch.deleted.keys()
    parents: dict[int, set[int]] = {concept: set() for concept in sorted(moved)}
    for child, parent in select(Edge.objects.all(), "child", moved, "child", "parent"):
        if (child, PARENT, "", parent) not in patch.removed:
            parents[child].add(parent)
    for fact in patch.added:
        if fact.kind == PARENT:
            parents[fact.concept].add(fact.value)
    rows: Ancestry = defaultdict(dict)
    unmoved = {parent for above in parents.values() for parent in above} - moved
    for below, above, distance in select(
        Closure.objects.all(), "descendant", unmoved, "descendant", "ancestor", "distance"
    ):
        rows[below][above] = distance
    try:
        order = [concept for concept in top_down(parents) if concept in moved]
    except CycleError as cycle:
        raise CycleRefusedError(cycle.path, patch) from cycle
    for concept in order:
        rows[concept] = row = inherit(concept, (rows[parent] for parent in parents[concept]))
        if len(row) > MAX_ANCESTORS + 1 or max(row.values()) > MAX_DEPTH:
            message = _("“%(name)s” would be past the limit of %(depth)d levels, or of %(count)d ancestors.")
            raise InputError(message % {"name": _name(concept, patch), "depth": MAX_DEPTH, "count": MAX_ANCESTORS})
    return {concept: rows[concept] for concept in order}


def store_ancestry(ancestry: Ancestry) -> None:
    for batch in batches(ancestry):
        Closure.objects.filter(descendant__in=batch).delete()
    rows = ((above, below, distance) for below, row in ancestry.items() for above, distance in row.items())
    insert(Closure, ("ancestor_id", "descendant_id", "distance"), rows)
