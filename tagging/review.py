"""The review queue: what the tagger has said and no person has answered."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet, Subquery
from django.utils.translation import gettext as _

from common.errors import ConflictError
from common.models import User
from common.plans import EachOf
from ontology_admin.bulk import chunks
from ontology_admin.models import Concept
from tagging import documents, engine
from tagging.advice import WORTH_REVIEWING
from tagging.assignments import decide
from tagging.documents import Link
from tagging.explaining import Explained, as_suggestions, explain
from tagging.models import Assignment, Change, Suggestion
from tagging.pairs import Pair, rows_for

AUTOMATIC, SUGGESTED = QUEUES = "automatic", "suggested"
MAX_ANSWERS = 10_000
ANSWERS_PER_TRANSACTION = 500
SMALL_RUN = 5000  # changes


@dataclass(frozen=True)
class Item:
    post: Link
    advice: Explained


def waiting(queue: str, concept: int | None = None, run: int | None = None) -> QuerySet[Any, dict[str, Any]]:
    """Rows of `pk`, `post` and `subject`, a concept's id: the newest automatic tags, or the likeliest suggestions."""
    rows: QuerySet[Any]
    if queue == AUTOMATIC:
        rows = Assignment.objects.filter(is_confirmed=False).order_by("-pk")
        rows = rows.annotate(post=F("content_object_id"), subject=F("tag_id"))
    else:
        assigned = Assignment.objects.filter(content_object=OuterRef("document"), tag=OuterRef("concept"))
        rows = Suggestion.objects.filter(~Exists(assigned), score__gte=WORTH_REVIEWING).order_by("-score", "-pk")
        rows = rows.annotate(post=F("document_id"), subject=F("concept_id"))
    if concept:
        rows = rows.filter(subject=concept)
    if run:
        rows = _of_run(rows, run)
    taggable: QuerySet[Any] = rows.filter(Exists(documents.source.taggable().filter(pk=OuterRef("post"))))
    return taggable.values("pk", "post", "subject")


def _of_run(rows: QuerySet[Any], run: int) -> QuerySet[Any]:
    """A small run leads to its rows. A large one has so many that walking the queue soon meets them."""
    changes = Change.objects.filter(run=run, kind__in=[Change.Kind.ADD, Change.Kind.SUGGEST])
    if changes.values("document")[SMALL_RUN:].exists():
        return rows.filter(Exists(changes.filter(document=OuterRef("post"), concept=OuterRef("subject"))))
    row = rows.filter(post=OuterRef("document"), subject=OuterRef("concept")).order_by().values("pk")
    return rows.filter(EachOf(F("pk"), Subquery(changes.values(row=Subquery(row)))))


def compute_version(rows: Sequence[dict[str, Any]]) -> str:
    """Identify rows of `waiting` as "highest pk-digest", so that a request can name them without listing them."""
    pairs = sorted((row["post"], row["subject"]) for row in rows)
    return f"{max((row['pk'] for row in rows), default=0)}-{hashlib.sha256(repr(pairs).encode()).hexdigest()[:32]}"


def get_listed_pairs(queue: QuerySet[Any, dict[str, Any]], version: str | None) -> list[Pair]:
    """Return the pairs that `version` identifies, without rows added since. With `None`, return the current head."""
    if version is not None:
        max_pk = version.partition("-")[0]
        queue = queue.filter(pk__lte=int(max_pk) if max_pk.isdecimal() and len(max_pk) < 19 else 0)
    rows = list(queue[:MAX_ANSWERS])
    if version not in (None, compute_version(rows)):
        raise ConflictError(_("The list has changed since you opened it, so nothing was done. Check it again."))
    return [(row["post"], row["subject"]) for row in rows]


def commonest(ids: Iterable[int], limit: int) -> list[tuple[Concept, int]]:
    """The concepts that are named most often, with their counts."""
    counts = Counter(ids).most_common(limit)
    concepts = Concept.objects.in_bulk([concept for concept, _count in counts])
    return [(concepts[concept], count) for concept, count in counts if concept in concepts]


def items(rows: Iterable[dict[str, Any]], editor: User) -> list[Item]:
    pairs = [(row["post"], row["subject"]) for row in rows]
    stored = list(Suggestion.objects.filter(pk__in=rows_for(Suggestion, pairs).values()))
    reasons = dict(zip(((row.document_id, row.concept_id) for row in stored), as_suggestions(stored), strict=True))
    explained = explain([reasons.get(pair) or engine.Suggestion(pair[1], 0) for pair in pairs], editor)
    links = documents.source.links({post for post, _concept in pairs}, editor)
    alive = {advice.concept.pk for advice in explained}
    posts = [post for post, concept in pairs if concept in alive]
    return [Item(links[post], advice) for post, advice in zip(posts, explained, strict=True) if post in links]


def answer(pairs: Iterable[Pair], accept: bool, editor: User) -> int:
    """Pairs that are no longer waiting are passed over, so a stale page never overrules a colleague."""
    answered = 0
    for batch in chunks(pairs, ANSWERS_PER_TRANSACTION):
        with transaction.atomic():
            documents.source.lock({post for post, _concept in batch})
            open_pairs = rows_for(Suggestion, batch) | rows_for(Assignment, batch, is_confirmed=False)
            answered += decide(dict.fromkeys(open_pairs, accept), editor)
    return answered
