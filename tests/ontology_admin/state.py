"""The stored ontology, read straight from its tables."""

from collections import defaultdict

from ontology_admin.engine.hierarchy import closure
from ontology_admin.models import Closure, Concept, Definition, Edge, Label, OldAddress, Relation


def edges():
    return set(Edge.objects.values_list("child__name", "parent__name"))


def tags_of(post):
    return sorted(post.assignments.values_list("tag__name", flat=True))


def labels_of(concept):
    return set(Label.objects.filter(concept=concept).values_list("kind", "language", "text"))


def snapshot():
    """Everything but ids."""
    return [
        set(
            Concept.objects.values_list(
                "uri", "slug", "name", "name_th", "is_domain", "is_barred", "is_retired", "is_invented"
            )
        ),
        sorted(Label.objects.values_list("concept__uri", "kind", "language", "text", "key")),
        sorted(Definition.objects.values_list("concept__uri", "language", "text")),
        set(Edge.objects.values_list("child__uri", "parent__uri")),
        set(Relation.objects.values_list("concept__uri", "other__uri")),
        set(OldAddress.objects.values_list("concept__uri", "kind", "address")),
    ]


def assert_closure_is_true():
    """Recomputing it raises if there is a cycle."""
    parents = {pk: [] for pk in Concept.objects.values_list("pk", flat=True)}
    for child, parent in Edge.objects.values_list("child", "parent"):
        parents[child].append(parent)
    stored = defaultdict(dict)
    for below, above, distance in Closure.objects.values_list("descendant", "ancestor", "distance"):
        stored[below][above] = distance
    assert stored == closure(parents)
