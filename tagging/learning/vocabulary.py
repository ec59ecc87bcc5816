"""The ontology in the engine's terms."""

from collections import defaultdict
from collections.abc import Hashable

from ontology_admin.concepts import current_revision
from ontology_admin.models import Concept, Edge, Label
from tagging import engine


def read_concepts() -> list[engine.Concept]:
    labels: dict[int, list[str]] = defaultdict(list)
    # "preferred" is last in the alphabet.
    for concept, text in Label.objects.order_by("-kind", "pk").values_list("concept_id", "text"):
        labels[concept].append(text)
    parents: dict[int, list[int]] = defaultdict(list)
    for child, parent in Edge.objects.values_list("child_id", "parent_id"):
        parents[child].append(parent)
    rows = Concept.objects.order_by("pk").values_list("pk", "name", "is_domain", "is_barred", "is_retired")
    return [
        engine.Concept(pk, list(dict.fromkeys([name, *labels[pk]])), parents[pk], is_domain, not (barred or retired))
        for pk, name, is_domain, barred, retired in rows
    ]


def edition() -> Hashable:
    """Changes whenever `read_concepts` would. The last concept tells apart databases whose revision numbers meet."""
    return current_revision(), Concept.objects.order_by("-pk").values_list("pk", "uri").first()
