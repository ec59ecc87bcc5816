"""Posts, with what people have said about them, in the engine's terms."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field

from django.db.models import Exists, OuterRef, Q

from ontology_admin.bulk import chunks, select
from tagging import documents, engine
from tagging.documents import Content
from tagging.learning.vectors import vectors_of
from tagging.models import Assignment, Feedback

BATCH = 200
Progress = Callable[[int, int], object]


@dataclass(slots=True)
class Tags:
    """The concepts that stand on one post, or were refused for it."""

    confirmed: set[int] = field(default_factory=set)
    unconfirmed: set[int] = field(default_factory=set)
    rejected: set[int] = field(default_factory=set)

    @property
    def decided(self) -> set[int]:
        return self.confirmed | self.rejected


def tags_of(ids: Collection[int]) -> dict[int, Tags]:
    """An entry for any post that is asked for, tagged or not."""
    found: dict[int, Tags] = defaultdict(Tags)
    assigned = select(Assignment.objects.all(), "content_object", ids, "content_object", "tag", "is_confirmed")
    for document, concept, is_confirmed in assigned:
        (found[document].confirmed if is_confirmed else found[document].unconfirmed).add(concept)
    for document, concept in select(Feedback.objects.filter(is_accepted=False), "document", ids, "document", "concept"):
        # After a merge a post can have both. The rejection's row stays, in case the merge is undone.
        if concept not in found[document].confirmed:
            found[document].rejected.add(concept)
    return found


def as_document(content: Content, tags: Tags, vector: bytes | None = None) -> engine.Document:
    return engine.Document(
        title=content.title,
        text=content.body,
        id=content.id or None,
        tags=tags.confirmed,
        rejected=tags.rejected,
        unconfirmed=tags.unconfirmed,
        domain=content.chosen_domain,
        vector=vector,
        date=content.published_at,
    )


def as_documents(contents: Sequence[Content], with_vectors: bool, keep_vectors: bool = True) -> list[engine.Document]:
    """For saved posts."""
    tags = tags_of([content.id for content in contents])
    vectors = vectors_of(contents, keep_vectors) if with_vectors else {}
    return [as_document(content, tags[content.id], vectors.get(content.id)) for content in contents]


def is_learned(method: str) -> bool:
    """A learned method reads vectors and scores by probability. The paper's methods do neither."""
    return not method.startswith("paper")


def example_ids() -> list[int]:
    """The posts on which a person has decided something, newest first."""
    confirmed = Assignment.objects.filter(content_object=OuterRef("pk"), is_confirmed=True)
    answered = Feedback.objects.filter(document=OuterRef("pk"))
    classified = Q(pk__in=documents.source.with_chosen_domain().values("pk"))
    posts = documents.source.taggable().filter(Exists(confirmed) | Exists(answered) | classified)
    return list(posts.values_list("pk", flat=True))


def read_examples(
    ids: Sequence[int], method: str, progress: Progress | None = None, keep_vectors: bool = True
) -> Iterator[engine.Document]:
    for number, batch in enumerate(chunks(ids, BATCH)):
        with_vectors = is_learned(method) and number * BATCH < engine.VECTORS_USED
        yield from as_documents(documents.source.contents(batch), with_vectors, keep_vectors)
        if progress:
            progress(number * BATCH + len(batch), len(ids))
