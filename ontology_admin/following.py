"""Keeping a reading of the whole ontology exact, by reading again only the concepts that have changed since."""

from collections.abc import Callable
from typing import Any, NamedTuple

from django.db.models import QuerySet

from common.prepared import Param, prepared
from ontology_admin.models import Change, Concept, Mention

MOST_CHANGED = 1000  # concepts; with more, all are read again


@prepared
def _changed() -> QuerySet[Any, Any]:
    """Every write is in the history, but for a tag that an author invents."""
    mentioned = Mention.objects.filter(change__gt=Param("change")).values_list("concept")
    return mentioned.union(Concept.objects.filter(pk__gt=Param("concept")).values_list("pk"))


class _Bookmark(NamedTuple):
    change: Any
    concept: Any

    @classmethod
    def here(cls) -> _Bookmark:
        last = Change.objects.values("pk", "made_at").last(), Concept.objects.values("pk", "uri").last()
        return cls(*(row or {"pk": 0} for row in last))

    def changed(self) -> set[int] | None:
        """None if this is no longer the history that was marked, as after a restore."""
        marks = ((Change, self.change), (Concept, self.concept))
        if all(model._default_manager.filter(**mark).exists() for model, mark in marks if mark["pk"]):
            return set(_changed().ids(change=self.change["pk"], concept=self.concept["pk"]))
        return None


class Followed[Reading]:
    """What `read` gave earlier in this process."""

    def __init__(self, read: Callable[[], Reading]) -> None:
        self.read = read
        self.kept: tuple[_Bookmark, Reading] | None = None

    def with_changes(self) -> tuple[Reading, set[int]]:
        """The reading, and the concepts for which it may no longer hold: new, changed, linked to or deleted."""
        if (kept := self.kept) and (changed := kept[0].changed()) is not None and len(changed) <= MOST_CHANGED:
            return kept[1], changed
        self.kept = kept = _Bookmark.here(), self.read()  # in this order, so that no write falls between them
        return kept[1], kept[0].changed() or set()
