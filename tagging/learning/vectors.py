"""Each post's vector, kept until its wording or the encoder changes."""

from collections.abc import Sequence

from django.db import transaction

from ontology_admin.bulk import select
from tagging import documents, engine
from tagging.documents import Content
from tagging.models import Vector


def vectors_of(contents: Sequence[Content], keep: bool = True) -> dict[int, bytes]:
    """By post id, and empty with no encoder. Call it outside any transaction, as encoding is slow."""
    if (encoder := engine.encoder_name()) is None:
        return {}
    digests = {content.id: content.digest(encoder) for content in contents}
    stored = select(Vector.objects.all(), "pk", digests, "pk", "digest", "values")
    vectors = {pk: bytes(values) for pk, digest, values in stored if digest == digests[pk]}
    missing = {content.id: content for content in contents if content.id not in vectors}
    if missing:
        encoded = engine.encode([engine.Document(content.title, content.body) for content in missing.values()]) or []
        vectors.update(zip(missing, encoded, strict=True))
        if keep:
            _store([Vector(document_id=pk, digest=digests[pk], values=vectors[pk]) for pk in missing])
    return vectors


@transaction.atomic
def _store(rows: list[Vector]) -> None:
    alive = documents.source.lock([row.pk for row in rows])
    Vector.objects.bulk_create(
        [row for row in rows if row.pk in alive],
        update_conflicts=True,
        unique_fields=["document"],
        update_fields=["digest", "values"],
    )
