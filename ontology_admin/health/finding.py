"""What each health check looks for."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import repeat, starmap
from typing import TYPE_CHECKING, Any, NamedTuple

from django.db.models import Count, Exists, F, OuterRef, QuerySet, Subquery

from common.plans import EachOf
from common.prepared import Ids, prepared
from ontology_admin.engine.records import PREFERRED
from ontology_admin.following import Followed
from ontology_admin.models import Closure, Concept, ConceptQuerySet, Edge, Label
from ontology_admin.usage import registry

if TYPE_CHECKING:
    from ontology_admin.engine.likeness import Likenesses

# A site that names less than this share of its concepts in a language is not trying to cover it.
LANGUAGE_SHARE = 0.1


class Finding(NamedTuple):
    concept: int
    other: int = 0
    note: str = ""
    label: int = 0

    @property
    def key(self) -> str:
        return f"{self.concept}-{self.other}-{self.label or self.note}"


def _active() -> ConceptQuerySet:
    return Concept.objects.filter(is_retired=False)


@cache
def _likenesses() -> Likenesses:
    from ontology_admin.engine.likeness import Likenesses

    return Likenesses()


@prepared
def _names_of(only_some: bool) -> QuerySet[Any, Any]:
    return (_active().filter(pk__in=Ids("ids")) if only_some else _active()).values_list("pk", "name", "name_th")


def _repeated(rows: QuerySet[Any], column: str) -> QuerySet[Any, Any]:
    return rows.values(column).annotate(uses=Count("*")).filter(uses__gt=1).values_list(column, flat=True)


class Grounds(NamedTuple):
    """What the checks start from: each concept's names, and the only concepts that can have a certain fault."""

    names: list[tuple[int, str, str]]
    sharing_a_label: set[int]
    with_several_parents: set[int]
    at_the_top: set[int]

    @classmethod
    def read(cls) -> Grounds:
        shared = Label.objects.filter(key__in=_repeated(Label.objects.all(), "key")).values_list("concept", flat=True)
        several, tops = _repeated(Edge.objects.all(), "child"), Concept.objects.tops().values_list("pk", flat=True)
        return cls(_names_of(False).raw_rows(), set(shared), set(several), set(tops))

    @classmethod
    def now(cls) -> Grounds:
        (names, *suspects), changed = _grounds.with_changes()
        names = [row for row in names if row[0] not in changed] + _names_of(True).raw_rows(ids=changed)
        return cls(names, *(ids | changed for ids in suspects))


_grounds = Followed(Grounds.read)


def duplicates(grounds: Grounds) -> Iterator[Finding]:
    found = sorted(_likenesses().among(grounds.names))
    uses = registry.post_counts({pk for pair in found for pk in pair})
    for older, newer in found:
        yield Finding(older, newer) if uses.get(newer, 0) > uses.get(older, 0) else Finding(newer, older)


@prepared
def _shared_labels() -> QuerySet[Any, Any]:
    keys = Label.objects.filter(EachOf(F("concept"), Ids("ids"))).values("key")
    rows = Label.objects.filter(EachOf(F("key"), Subquery(keys)), concept__is_retired=False).order_by("concept", "pk")
    return rows.values_list("key", "pk", "concept", "kind", "language", "text")


def clashes(grounds: Grounds) -> Iterator[Finding]:
    """A synonym that is also another concept's label, in the same language."""
    groups: dict[str, list[Any]] = defaultdict(list)
    for key, *label in _shared_labels().rows(ids=grounds.sharing_a_label):
        groups[key].append(label)
    for group in groups.values():
        group.sort(key=lambda label: label[2] != PREFERRED)
        for position, (pk, concept, kind, language, text) in enumerate(group):
            earlier = (
                c for _pk, c, _kind, tag, _text in group[:position] if tag[:2] == language[:2] or not (tag and language)
            )
            if kind != PREFERRED and (other := next((c for c in earlier if c != concept), None)):
                yield Finding(concept, other, text, pk)


@prepared
def _unplaced() -> QuerySet[Any, Any]:
    return Concept.objects.unplaced().filter(EachOf(F("pk"), Ids("ids"))).values_list("pk")


def unplaced(grounds: Grounds) -> Iterator[Finding]:
    return map(Finding, sorted(_unplaced().ids(ids=grounds.at_the_top)))


@prepared
def _unused() -> QuerySet[Any, Any]:
    concepts = _active().filter(is_domain=False).leaves()
    if usage := registry.tags:
        concepts = concepts.exclude(Exists(usage.rows.filter(**{usage.column: OuterRef("pk")})))
    return concepts.values_list("pk")


def unused(grounds: Grounds) -> Iterator[Finding]:
    return map(Finding, sorted(_unused().ids()))


def untranslated(grounds: Grounds) -> Iterator[Finding]:
    lacking = {
        "th": [pk for pk, _name, thai in grounds.names if not thai],
        "en": [pk for pk, name, thai in grounds.names if name == thai],
    }
    for language, concepts in lacking.items():
        if len(concepts) <= (1 - LANGUAGE_SHARE) * len(grounds.names):
            yield from map(Finding, sorted(concepts), repeat(0), repeat(language))


@prepared
def _redundant() -> QuerySet[Any, Any]:
    longer_way = Closure.objects.filter(ancestor=OuterRef("parent"), descendant=OuterRef("child"), distance__gt=1)
    edges = Edge.objects.filter(EachOf(F("child"), Ids("ids")), Exists(longer_way))
    return edges.order_by("pk").values_list("child", "parent")


def redundant(grounds: Grounds) -> Iterator[Finding]:
    return starmap(Finding, _redundant().rows(ids=grounds.with_several_parents))
