"""The site's ontology as a taxonomy. A process reads it once, and after that only the concepts that changed since."""

from collections import ChainMap
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, Model, OuterRef, QuerySet

from common.prepared import Ids, prepared
from ontology_admin.following import Followed
from ontology_admin.models import Concept, Edge, Label
from surveys.engine.grouping import Grouped
from surveys.engine.taxonomy import Labels, Ontology


@prepared
def _rows(model: type[Model], only_some: bool, *columns: str) -> QuerySet[Any, Any]:
    rows = model._default_manager.values_list(*columns)
    return rows.filter(**{f"{columns[0]}__in": Ids("ids")}) if only_some else rows


@dataclass
class _Reading:
    names: dict[int, str]
    parents: Grouped[int]
    labels: Labels

    @classmethod
    def of(cls, ids: Collection[int] | None) -> _Reading:
        names = dict(zip(*_rows(Concept, ids is not None, "pk", "name").lists(ids=ids), strict=True))
        parents = Grouped(*_rows(Edge, ids is not None, "child", "parent").lists(ids=ids))
        concepts, keys = _rows(Label, ids is not None, "concept", "key").lists(ids=ids)
        return cls(names, parents, Labels(keys, concepts))


_whole = Followed(lambda: _Reading.of(None))


@prepared
def _retired() -> QuerySet[Any, Any]:
    return Concept.objects.filter(is_retired=True).values_list("pk")


@prepared
def _hidden() -> QuerySet[Any, Any]:
    is_public = Exists(Concept.objects.public().filter(pk=OuterRef("pk")))
    return Concept.objects.filter(~is_public, is_invented=True).values_list("pk")


def site_ontology() -> Ontology:
    """Analysts may not see drafts, so a tag that only a draft carries is left out."""
    old, changed = _whole.with_changes()
    new, hidden = _Reading.of(changed), set(_hidden().ids())
    return Ontology(
        ChainMap(new.names, old.names),
        ChainMap({concept: new.parents.get(concept, []) for concept in changed}, old.parents),  # type: ignore[arg-type]
        {old.labels: hidden | changed, new.labels: hidden},
        set(_retired().ids()),
    )
