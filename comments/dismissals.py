"""Storing and matching the suggestions that a post's author has dismissed."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from comments.engine.keys import compute_keys
from comments.models import Dismissal
from ontology_admin.bulk import select
from ontology_admin.concepts import ids_by_uri
from ontology_admin.models import Concept, Label


class DismissalIndex:
    """A post's dismissals, by key and by the concept that each one's URI now resolves to."""

    def __init__(self, post_id: int) -> None:
        self.rows = list(Dismissal.objects.filter(post_id=post_id))
        concept_ids = ids_by_uri({row.uri for row in self.rows if row.uri})
        self._by_key: dict[str, list[Dismissal]] = defaultdict(list)
        self._by_concept: dict[int | None, list[Dismissal]] = defaultdict(list)
        for row in self.rows:
            self._by_key[row.key].append(row)
            if row.uri in concept_ids:
                self._by_concept[concept_ids[row.uri]].append(row)

    def find_matches(self, labels: Iterable[str], concept_id: int | None) -> list[Dismissal]:
        """The dismissals that hide a suggestion. `labels` are its spellings and all the labels of its concept."""
        if not self.rows:
            return []
        matches = [row for key in compute_keys(labels) for row in self._by_key.get(key, ())]
        return matches + self._by_concept.get(concept_id, [])


def add_dismissal(post_id: int, labels: Iterable[str], concept: Concept | None) -> None:
    rows = [Dismissal(post_id=post_id, key=key, uri=concept.uri if concept else "") for key in compute_keys(labels)]
    Dismissal.objects.bulk_create(rows, ignore_conflicts=True)


def link_dismissals(concept_ids: Collection[int], post_id: int | None = None) -> None:
    """Give dismissed words the URI of the concept that they have become, so that they survive its next renaming."""
    unlinked = Dismissal.objects.filter(uri="", **({"post_id": post_id} if post_id else {}))
    post_ids = defaultdict(list)
    for key, dismissed_on in unlinked.values_list("key", "post_id"):
        post_ids[key].append(dismissed_on)
    if not post_ids:
        return
    links = [
        Dismissal(post_id=dismissed_on, key=key, uri=uri)
        for text, uri in select(
            Label.objects.filter(kind=Label.Kind.PREFERRED), "concept", concept_ids, "text", "concept__uri"
        )
        for key in compute_keys([text])
        for dismissed_on in post_ids.get(key, ())
    ]
    Dismissal.objects.bulk_create(links, batch_size=500, ignore_conflicts=True)
