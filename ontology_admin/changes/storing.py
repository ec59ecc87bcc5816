"""Applying a patch to the database, and recording it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import F

from ontology_admin.bulk import batches, insert, select
from ontology_admin.changes.addresses import settle_slugs
from ontology_admin.changes.closure import ancestry_after, store_ancestry
from ontology_admin.changes.tables import delete_facts, insert_facts, load_facts
from ontology_admin.engine.facts import FLAG, LABELS, LINKS, PARENT, SLUG, URI, Fact, Patch, by_concept
from ontology_admin.engine.records import FLAGS, PREFERRED, Term, display_name
from ontology_admin.models import Change, Concept, Mention, Revision
from ontology_admin.signals import ontology_changed
from ontology_admin.usage import Receipt, registry

CONCEPT_COLUMNS = ("uri", "slug", "name", "name_th", *FLAGS)


@contextmanager
def taking_turns() -> Iterator[None]:
    """A transaction in which nobody else writes to the ontology."""
    with transaction.atomic():
        while not Revision.objects.update(number=F("number") + 1):
            Revision.objects.get_or_create(pk=1)
        yield


def store(patch: Patch) -> tuple[dict[int, int], dict[str, Receipt]]:
    """Returns the ids given to new concepts, which the patch then holds too, and each usage's receipt."""
    ancestry = ancestry_after(patch)
    settle_slugs(patch)
    successors, created = patch.successors(), patch.created
    receipts = _move_usages(patch, successors)
    delete_facts({fact for fact in patch.removed if fact.concept not in successors})
    for batch in batches(successors):
        Concept.objects.filter(pk__in=batch).delete()
    ids = _insert_concepts(patch, created)
    if ids:
        new = ids.get
        patch.added = {Fact(new(c, c), kind, key, new(v, v) if kind in LINKS else v) for c, kind, key, v in patch.added}
        ancestry = {new(below, below): {new(a, a): far for a, far in row.items()} for below, row in ancestry.items()}
    insert_facts(patch.added)
    store_ancestry(ancestry)
    _update_concepts(patch, patch.concepts(SLUG, FLAG, PREFERRED) - {*successors, *created, *ids.values()})
    return ids, {name: receipt for name, receipt in receipts.items() if receipt}


def _move_usages(patch: Patch, successors: dict[int, int | None]) -> dict[str, Receipt]:
    disabled = (f.concept for f in patch.added if f.kind == FLAG and f.key in ("is_barred", "is_retired"))
    affected = dict.fromkeys(concept for concept in disabled if concept > 0) | successors
    if not affected:
        return {}
    snapshots = {name: usage.create_snapshot(affected) for name, usage in registry.usages.items()}
    return {name: snapshots[name] | usage.move(successors) for name, usage in registry.usages.items()}


def _restore_usages(receipts: dict[str, Receipt]) -> None:
    """In the registry's order, as a JSON column does not keep the order of its keys."""
    usages = [(usage, receipts[name]) for name, usage in registry.usages.items() if name in receipts]
    for usage, receipt in usages:
        usage.restore(receipt)
    for usage, receipt in usages:
        usage.restore_snapshot(receipt)


def _columns(facts: set[Fact]) -> dict[str, Any]:
    columns: dict[str, Any] = dict.fromkeys(CONCEPT_COLUMNS, False)
    names = []
    for _, kind, key, value in facts:
        if kind == PREFERRED:
            names.append(Term(kind, key, value))
        elif kind in (URI, SLUG, FLAG):
            columns[key or kind] = value or True
    thai = [term for term in names if term.language.partition("-")[0] == "th"]
    return columns | {"name": display_name(names), "name_th": display_name(thai, "th")}


def _insert_concepts(patch: Patch, created: dict[int, str]) -> dict[int, int]:
    """A concept that an undo brings back keeps its id, as the history names it by that."""
    facts = by_concept(fact for fact in patch.added if fact.concept in created)
    rows = {concept: [*_columns(facts[concept]).values()] for concept in sorted(created, key=abs)}
    insert(Concept, ("id", *CONCEPT_COLUMNS), ([concept, *row] for concept, row in rows.items() if concept > 0))
    insert(Concept, CONCEPT_COLUMNS, (row for concept, row in rows.items() if concept < 0))
    waiting = {uri: concept for concept, uri in created.items() if concept < 0}
    return {waiting[uri]: pk for uri, pk in select(Concept.objects.all(), "uri", waiting, "uri", "pk")}


def _update_concepts(patch: Patch, concepts: set[int]) -> None:
    facts = {*load_facts(concepts), *(fact for fact in patch.added if fact.concept in concepts)} - patch.removed
    for concept, own in by_concept(facts).items():
        Concept.objects.filter(pk=concept).update(**_columns(own))


def commit(patch: Patch, change: Change) -> dict[int, int]:
    """Store the patch, save the change that describes it, and tell the other apps. Call it while taking turns."""
    names = dict(select(Concept.objects.all(), "pk", patch.deleted, "pk", "name"))
    ids, receipts = store(patch)
    change.receipts |= receipts
    change.patch = patch.as_json()
    change.save()
    touched = patch.concepts()
    names.update(select(Concept.objects.all(), "pk", touched | patch.linked(), "pk", "name"))
    insert(Mention, ("change_id", "concept", "name"), ((change.pk, *mention) for mention in names.items()))
    if change.undoes:
        _restore_usages(change.undoes.receipts)
    wording, placement = patch.concepts(URI, FLAG, *LABELS), patch.concepts(PARENT)
    ontology_changed.send(Change, concepts=touched, wording=wording, placement=placement)
    return ids
