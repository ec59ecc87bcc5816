"""How tags, feedback and suggestions follow a merge or a deletion in the ontology, and its undo."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from ontology_admin.bulk import chunks, select
from ontology_admin.models import Concept
from ontology_admin.usage import Receipt, Row, Usage
from tagging import catalogue, documents
from tagging.documents import tags_changed
from tagging.learning.examples import tags_of
from tagging.learning.store import retrain_soon
from tagging.models import Assignment, CatalogueRun, Change, Feedback, Suggestion
from tagging.pairs import delete_pairs


class PostsFirstUsage(Usage):
    """A save locks its post and then the post's rows, so this does too. The opposite order would deadlock."""

    def move(self, successors: Mapping[int, int | None]) -> Receipt:
        self._lock_posts(self.column, successors)
        return super().move(successors)

    def restore(self, receipt: Receipt) -> None:
        self._lock_posts("pk", [pk for pk, _source, _target in receipt.get("moved", ())])
        super().restore(receipt)

    def _lock_posts(self, column: str, values: Collection[int]) -> None:
        documents.source.lock(set(select(self.rows.all(), column, values, *self.unique_with)))


class AdviceUsage(PostsFirstUsage):
    """For tables with the tagger's output, which conflicts and retagging delete after a change to the ontology."""

    def get_advice_rows(self) -> QuerySet[Any]:
        return self.rows.all()

    def create_snapshot(self, successors: Mapping[int, int | None]) -> Receipt:
        advice, (post_column,) = self.get_advice_rows(), self.unique_with
        rows = [row for chunk in chunks(successors) for row in advice.filter(**{f"{self.column}__in": chunk}).values()]
        if survivors := set(successors.values()) - {None}:
            # A survivor's row can only conflict on a post that has a row for a merged concept.
            post_ids = {
                *select(Assignment.objects.all(), "tag", successors, "content_object"),
                *select(Feedback.objects.all(), "concept", successors, "document"),
                *select(Suggestion.objects.all(), "concept", successors, "document"),
            }
            candidates = (
                r for chunk in chunks(post_ids) for r in advice.filter(**{f"{post_column}__in": chunk}).values()
            )
            rows += [row for row in candidates if row[self.column] in survivors]
        return {"snapshot": rows, "snapshot_at": timezone.now().isoformat()} if rows else {}

    def restore_snapshot(self, receipt: Receipt) -> None:
        rows, (post_column,) = receipt.get("snapshot", []), self.unique_with
        documents.source.lock({row[post_column] for row in rows})
        enabled = Concept.objects.filter(is_barred=False, is_retired=False)
        concept_ids = set(select(enabled, "pk", {row[self.column] for row in rows}, "pk"))
        super().restore_snapshot({"snapshot": [row for row in rows if row[self.column] in concept_ids]})


class TagUsage(AdviceUsage):
    def get_advice_rows(self) -> QuerySet[Any]:
        return self.rows.filter(is_confirmed=False)

    def move(self, successors: Mapping[int, int | None]) -> Receipt:
        if receipt := super().move(successors):
            retrain_soon(at_once=True)  # Retagging must not use a model that knows these posts by other concepts.
        return receipt

    def restore(self, receipt: Receipt) -> None:
        super().restore(receipt)
        if "moved" in receipt:
            retrain_soon(at_once=True)

    def restore_snapshot(self, receipt: Receipt) -> None:
        """Skip the posts that a person has saved, or rejected a tag on, since the snapshot. Retagging updates them."""
        if rows := receipt.get("snapshot"):
            since = datetime.fromisoformat(receipt["snapshot_at"])
            post_ids = {row["content_object_id"] for row in rows}
            rejections = Feedback.objects.filter(is_accepted=False, given_at__gt=since)
            post_ids -= {
                *select(documents.source.saved_since(since), "pk", post_ids, "pk"),
                *select(rejections, "document", post_ids, "document"),
            }
            super().restore_snapshot({"snapshot": [row for row in rows if row["content_object_id"] in post_ids]})

    def rank(self, row: Row) -> Any:
        return row["is_confirmed"]

    def settle(self, rows: list[Row]) -> None:
        standings = documents.source.lock({row["content_object_id"] for row in rows})
        # A row that is put back carries the date that its post had when it left.
        stale = defaultdict(list)
        for row in rows:
            post = standings.get(row["content_object_id"])
            if post and (row["listed_at"], row["is_video"]) != (post.listed_at, post.is_video):
                stale[post.listed_at, post.is_video].append(row["id"])
        for (listed_at, is_video), pks in stale.items():
            for chunk in chunks(pks):
                Assignment.objects.filter(pk__in=chunk).update(listed_at=listed_at, is_video=is_video)
        _let_people_win(standings)


class FeedbackUsage(PostsFirstUsage):
    def rank(self, row: Row) -> Any:
        return row["given_at"]

    def settle(self, rows: list[Row]) -> None:
        _let_people_win(documents.source.lock({row["document_id"] for row in rows}))


class SuggestionUsage(AdviceUsage):
    def rank(self, row: Row) -> Any:
        return row["score"]

    def settle(self, rows: list[Row]) -> None:
        _let_people_win(documents.source.lock({row["document_id"] for row in rows}))


class RunChangeUsage(Usage):
    """Register it after the others: it removes what they restore for a run that has been undone meanwhile."""

    def create_snapshot(self, successors: Mapping[int, int | None]) -> Receipt:
        applied = self.rows.filter(run__state__in=catalogue.APPLIED_STATES).order_by().distinct()
        run_ids = sorted(set(select(applied, self.column, successors, "run")))
        return {"applied_runs": run_ids, "concepts": list(successors)} if run_ids else {}

    def restore_snapshot(self, receipt: Receipt) -> None:
        runs = CatalogueRun.objects.filter(pk__in=receipt.get("applied_runs", ()))
        for run in runs.exclude(state__in=catalogue.APPLIED_STATES):
            additions = run.changes.filter(kind__in=[Change.Kind.ADD, Change.Kind.SUGGEST])
            changes = [
                change for chunk in chunks(receipt["concepts"]) for change in additions.filter(concept__in=chunk)
            ]
            catalogue.revert_changes(run, changes)


def _let_people_win(ids: Collection[int]) -> None:
    """A merge can bring a rejection and an automatic tag together. A person's tag outranks both: see `tags_of`."""
    tags = tags_of(ids)
    delete_pairs(Assignment, [(pk, concept) for pk in ids for concept in tags[pk].unconfirmed & tags[pk].rejected])
    delete_pairs(Suggestion, [(pk, concept) for pk in ids for concept in tags[pk].decided])
    tags_changed.send(Assignment, post_ids=list(ids))
