"""Finding concepts by any part of any label."""

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Length

from ontology_admin.changes.tables import label_key
from ontology_admin.engine.facts import LABELS
from ontology_admin.engine.records import clean_label
from ontology_admin.models import Concept, Label

LABELS_PER_RESULT = 10


def search_labels(among: QuerySet[Concept], text: str, limit: int = 20) -> list[tuple[Concept, str]]:
    """Each concept with the label that matched: the whole of it first, then its start, a word's start, and any part."""
    if not (key := label_key(clean_label(text))):
        return []
    labels = (
        Label.objects.filter(Exists(among.filter(pk=OuterRef("concept")))) if among.query.where else Label.objects.all()
    )
    rows = labels.values_list("concept", "key", "kind", "text")
    found = list(rows.filter(key__startswith=key).order_by(Length("key"))[: LABELS_PER_RESULT * limit])
    if len({row[0] for row in found}) < limit:
        found += rows.filter(key__contains=key)[: LABELS_PER_RESULT * limit]
    found.sort(
        key=lambda r: (
            r[1] != key,
            not r[1].startswith(key),
            f" {key}" not in f" {r[1]}",
            LABELS.index(r[2]),
            len(r[1]),
            r[0],
        )
    )
    matched: dict[int, str] = {}
    for concept, _, _, label in found:
        if len(matched) < limit:
            matched.setdefault(concept, label)
    concepts = {concept.pk: concept for concept in among.filter(pk__in=matched)}
    return [(concepts[pk], label) for pk, label in matched.items() if pk in concepts]


def search_concepts(among: QuerySet[Concept], text: str, limit: int = 20) -> list[Concept]:
    return [concept for concept, _ in search_labels(among, text, limit)]
