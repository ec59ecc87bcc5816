"""Rows that join a post to a concept, many at a time."""

from collections.abc import Collection
from typing import Any

from ontology_admin.bulk import chunks, select
from tagging.documents import Standing
from tagging.models import Assignment, Feedback, Suggestion

Pair = tuple[int, int]  # a post and a concept
Joining = type[Assignment] | type[Feedback] | type[Suggestion]


def rows_for(model: Joining, pairs: Collection[Pair], **filters: Any) -> dict[Pair, int]:
    """The id of each pair's row, where it has one."""
    post, concept = ("content_object", "tag") if model is Assignment else ("document", "concept")
    wanted = set(pairs)
    rows = select(model.objects.filter(**filters), post, {pair[0] for pair in wanted}, post, concept, "pk")
    return {row[:2]: row[2] for row in rows if row[:2] in wanted}


def delete_pairs(model: Joining, pairs: Collection[Pair], **filters: Any) -> None:
    for chunk in chunks(rows_for(model, pairs, **filters).values()):
        model.objects.filter(pk__in=chunk).delete()


def new_assignment(pair: Pair, post: Standing, source: str, is_confirmed: bool) -> Assignment:
    return Assignment(
        content_object_id=pair[0],
        tag_id=pair[1],
        source=source,
        is_confirmed=is_confirmed,
        listed_at=post.listed_at,
        is_video=post.is_video,
    )
