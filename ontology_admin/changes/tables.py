"""Where each kind of fact is stored."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from django.db import models

from common.language.normalise import fold
from ontology_admin.bulk import batches, insert, select
from ontology_admin.engine.facts import DEFINITION, FLAG, LABELS, OLD_ADDRESS, PARENT, RELATED, SLUG, URI, Fact
from ontology_admin.engine.records import FLAGS
from ontology_admin.models import Concept, Definition, Edge, Label, OldAddress, Relation
from ontology_admin.models.concept import MAX_KEY_LENGTH

# The columns hold a fact's concept, its key if it has one, and its value.
TABLES: dict[str, tuple[type[models.Model], tuple[str, ...]]] = {
    DEFINITION: (Definition, ("concept_id", "language", "text")),
    PARENT: (Edge, ("child_id", "parent_id")),
    RELATED: (Relation, ("concept_id", "other_id")),
    OLD_ADDRESS: (OldAddress, ("concept_id", "kind", "address")),
}
LABEL_COLUMNS = ("concept_id", "kind", "language", "text")


def label_key(text: str) -> str:
    return fold(text)[:MAX_KEY_LENGTH]


def _rows(model: type[models.Model], columns: tuple[str, ...], concepts: Collection[int] | None) -> Iterable[Any]:
    everything = model._base_manager.all()
    return everything.values_list(*columns) if concepts is None else select(everything, columns[0], concepts, *columns)


def _fact(kind: str, row: Any) -> Fact:
    return Fact(row[0], kind, row[1], row[2]) if len(row) == 3 else Fact(row[0], kind, "", row[1])


def load_facts(concepts: Collection[int] | None = None) -> Iterator[Fact]:
    """All that is stored about these concepts, or about every one."""
    for pk, uri, slug, *flags in _rows(Concept, ("pk", "uri", "slug", *FLAGS), concepts):
        yield from (Fact(pk, URI, "", uri), Fact(pk, SLUG, "", slug))
        yield from (Fact(pk, FLAG, flag) for flag, is_set in zip(FLAGS, flags, strict=True) if is_set)
    yield from map(Fact._make, _rows(Label, LABEL_COLUMNS, concepts))
    for kind, (model, columns) in TABLES.items():
        yield from (_fact(kind, row) for row in _rows(model, columns, concepts))


def insert_facts(facts: Iterable[Fact]) -> None:
    """Those that have a table of their own. The rest are columns of the concept."""
    ordered = sorted(facts)
    insert(Label, (*LABEL_COLUMNS, "key"), ((*f, label_key(f.value)) for f in ordered if f.kind in LABELS))
    for kind, (model, columns) in TABLES.items():
        rows = (
            (f.concept, f.key, f.value) if len(columns) == 3 else (f.concept, f.value)
            for f in ordered
            if f.kind == kind
        )
        insert(model, columns, rows)


def delete_facts(facts: set[Fact]) -> None:
    labelled = {fact.concept for fact in facts if fact.kind in LABELS}
    _delete(Label, [row[-1] for row in _rows(Label, (*LABEL_COLUMNS, "pk"), labelled) if row[:-1] in facts])
    for kind, (model, columns) in TABLES.items():
        rows = _rows(model, (*columns, "pk"), {fact.concept for fact in facts if fact.kind == kind})
        _delete(model, [row[-1] for row in rows if _fact(kind, row[:-1]) in facts])


def _delete(model: type[models.Model], pks: list[int]) -> None:
    for batch in batches(pks):
        model._base_manager.filter(pk__in=batch).delete()
