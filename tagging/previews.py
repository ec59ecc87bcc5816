"""What a back catalogue run would change, or has changed."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from common.prepared import Param, prepared
from common.roles import Viewer
from tagging import documents
from tagging.documents import Link
from tagging.models import CatalogueRun, Change

Kind = Change.Kind


@dataclass(frozen=True)
class PostChanges:
    post: Link
    changes: list[Change]


@prepared
def _changed_posts(once_each: bool) -> QuerySet[Any, Any]:
    # The order keeps PostgreSQL to the index.
    posts = Change.objects.filter(run=Param("run"), kind=Param("kind")).order_by("document_id").values_list("document")
    return posts.distinct() if once_each else posts


def totals(run: CatalogueRun) -> dict[str, int]:
    kinds = {"added": Kind.ADD, "removed": Kind.DROP, "classified": Kind.SET_DOMAIN, "suggested": Kind.SUGGEST}
    counts = {name: _changed_posts(False).count(run=run.pk, kind=kind.value) for name, kind in kinds.items()}
    return {"tagged_posts": _changed_posts(True).count(run=run.pk, kind=Kind.ADD.value), **counts}


def by_post(run: CatalogueRun, ids: Iterable[int], viewer: Viewer) -> list[PostChanges]:
    ids = list(ids)
    links = documents.source.links(ids, viewer)
    posts = {pk: PostChanges(links[pk], []) for pk in ids if pk in links}
    for change in run.changes.filter(document__in=posts).select_related("concept").order_by("-score", "pk"):
        posts[change.document_id].changes.append(change)
    return list(posts.values())
