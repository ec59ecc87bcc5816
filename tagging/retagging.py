"""Keeping posts' suggestions and automatic tags up to date, after a save or a change to the ontology."""

from collections.abc import Collection, Sequence

from ontology_admin.bulk import chunks, select
from ontology_admin.models import Closure, Label
from tagging import documents
from tagging.automatic import carry_out
from tagging.documents import Content
from tagging.learning.examples import BATCH, tags_of
from tagging.learning.store import retrain_soon
from tagging.models import Analysis, Assignment, Change, Suggestion


def write_if_current(read: Sequence[Content], changes: Sequence[Change]) -> list[Content]:
    """Carry out the changes to those posts that still say what was read. A newer save has queued its own job."""
    ids = [content.id for content in read]
    documents.source.lock(ids)
    digests = {content.id: content.digest() for content in documents.source.contents(ids)}
    current = {content.id: content for content in read if digests.get(content.id) == content.digest()}
    Suggestion.objects.filter(document__in=current).delete()
    carry_out([change for change in changes if change.document_id in current])
    return list(current.values())


def note_analysed(content: Content) -> None:
    """Record that a saved post was tagged. If it teaches the tagger, so does its new wording, once it is dated.

    Retraining at each autosave of a draft would cost much and teach little.
    """
    pk, digest = content.id, content.digest(str(content.published_at))
    if not Analysis.objects.filter(pk=pk, digest=digest).exists():
        Analysis.objects.update_or_create(document_id=pk, defaults={"digest": digest})
        if content.published_at and (content.chosen_domain or tags_of([pk])[pk].decided):
            retrain_soon()


def affected_by(changed: Collection[int], reworded: Collection[int]) -> list[int]:
    """The posts that were advised about these concepts or narrower ones, and the analysed posts that name them."""
    concepts = set(select(Closure.objects.all(), "ancestor", changed, "descendant"))
    advised = set(select(Assignment.objects.filter(is_confirmed=False), "tag", concepts, "content_object"))
    analysed = set(Analysis.objects.values_list("pk", flat=True))
    advised |= analysed.intersection(select(Suggestion.objects.all(), "concept", concepts, "document"))
    return sorted(advised | _naming(reworded, analysed - advised), reverse=True)


def _naming(concepts: Collection[int], ids: Collection[int]) -> set[int]:
    from common.language.matching import LabelMatcher
    from common.language.words import tokens

    if not (concepts and ids):
        return set()
    matcher = LabelMatcher(select(Label.objects.all(), "concept", concepts, "concept", "text"))
    contents = (content for batch in chunks(ids, BATCH) for content in documents.source.contents(batch))
    return {c.id for c in contents if matcher.find(tokens(f"{c.title}\n\n{c.body}"))}
