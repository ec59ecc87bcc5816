"""How higher apps tell the ontology who uses a concept, so that counts, merges, deletions and undo reach their rows."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, Protocol

from django.db import models

from ontology_admin.bulk import batches, chunks, select

Row = dict[str, Any]  # a row's columns, as `values()` gives them
Receipt = dict[str, Any]


class Usage:
    """The rows of a model that point at a concept. Subclass it to override `rank` or `settle`.

    `unique_with` names the columns that may not repeat for one concept. `description` is a plural noun for previews,
    or `None` for rows that jobs derive, which previews leave out.
    """

    def __init__(
        self, model: type[models.Model], field: str, description: Any, unique_with: Iterable[str] = ()
    ) -> None:
        self.model, self.description, self.unique_with = model, description, tuple(unique_with)
        self.name, self.column = f"{model._meta.label_lower}.{field}", f"{field}_id"
        self.rows = model._base_manager
        # A row that can do without a concept, such as a post, outlives it.
        self.outlives_concept = any(f.null for f in model._meta.concrete_fields if f.name == field)

    def rank(self, row: Row) -> Any:
        """When a merge makes two rows repeat, the one that ranks higher stays; in a tie, the surviving concept's."""
        return 0

    def settle(self, rows: list[Row]) -> None:
        """Called with the rows that were just moved, removed or put back, to bring copies and indexes up to date."""

    def counts(self, concepts: Collection[int]) -> dict[int, int]:
        found = (self.of(batch).values_list(self.column).annotate(n=models.Count("*")) for batch in batches(concepts))
        return {concept: count for rows in found for concept, count in rows}

    def of(self, concepts: Any) -> models.QuerySet[Any]:
        return self.rows.filter(**{f"{self.column}__in": concepts}).order_by()

    def move(self, successors: Mapping[int, int | None]) -> Receipt:
        """Point each concept's rows at its successor, or at nothing. The receipt is what `restore` needs."""
        leaving = [row for batch in batches(successors) for row in self._values(self.of(batch))]
        targets = {successors[row[self.column]] for row in leaving} - {None}
        staying = (row for batch in batches(targets) if self.unique_with for row in self._values(self.of(batch)))
        holders = {self._identity(row, row[self.column]): row for row in staying}
        removed = []
        for row in leaving:
            target = successors[row[self.column]]
            if target is None and not self.outlives_concept:
                removed.append(row)
            elif target and (holder := holders.setdefault(identity := self._identity(row, target), row)) is not row:
                holders[identity], loser = (row, holder) if self.rank(row) > self.rank(holder) else (holder, row)
                removed.append(loser)
        gone = {row[self._pk] for row in removed}
        for chunk in chunks(gone):
            self.rows.filter(pk__in=chunk).delete()
        kept = [row for row in leaving if row[self._pk] not in gone]
        moved = [(row[self._pk], row[self.column], successors[row[self.column]]) for row in kept]
        for source in {source for _, source, _ in moved}:
            self.of([source]).update(**{self.column: successors[source]})
        if leaving:
            self.settle(leaving)
        return {"moved": moved, "removed": removed} if leaving else {}

    def restore(self, receipt: Receipt) -> None:
        """Take a move back. Rows that someone has since changed or deleted are left as they are."""
        groups: dict[tuple[int, int | None], list[Any]] = {}
        for pk, source, target in receipt.get("moved", ()):
            groups.setdefault((source, target), []).append(pk)
        for (source, target), pks in groups.items():
            for chunk in chunks(pks):
                self.rows.filter(pk__in=chunk, **{self.column: target}).update(**{self.column: source})
        self._insert_missing(receipt.get("removed", []))
        self._settle_ids([*(pk for pks in groups.values() for pk in pks), *self._get_ids(receipt.get("removed", []))])

    def create_snapshot(self, successors: Mapping[int, int | None]) -> Receipt:
        """Copy, under the key "snapshot", the rows that side effects or later jobs may delete because of a change.

        It is called before any usage moves. `successors` also maps concepts that become barred or retired to `None`.
        """
        return {}

    def restore_snapshot(self, receipt: Receipt) -> None:
        """Insert the snapshot's rows that no longer exist. It is called after every usage's `restore`."""
        if rows := receipt.get("snapshot"):
            self._insert_missing(rows)
            self._settle_ids(self._get_ids(rows))

    def has_rows_outside(self, receipt: Receipt, concepts: Collection[int]) -> bool:
        """Whether `concepts` have a row that `receipt` does not list."""
        known_ids = {pk for pk, _, _ in receipt.get("moved", ())}.union(self._get_ids(receipt.get("removed", [])))
        return not known_ids.issuperset(select(self.rows.all(), self.column, concepts, "pk"))

    def _get_ids(self, rows: list[Row]) -> list[Any]:
        return [row[self._pk] for row in rows]

    def _insert_missing(self, rows: list[Row]) -> None:
        fields = self.model._meta.concrete_fields
        instances = (
            self.model(
                **{field.attname: field.to_python(row[field.attname]) for field in fields if field.attname in row}
            )
            for row in self._still_possible(rows)
        )
        self.rows.bulk_create(instances, batch_size=500, ignore_conflicts=True)

    def _settle_ids(self, pks: list[Any]) -> None:
        if pks:
            self.settle([row for chunk in chunks(pks) for row in self._values(self.rows.filter(pk__in=chunk))])

    def _still_possible(self, rows: list[Row]) -> list[Row]:
        """Without the rows whose post, say, is gone by now."""
        for field in self.model._meta.concrete_fields:
            if isinstance(field, models.ForeignKey):
                others, column = field.remote_field.model._base_manager, field.attname
                wanted = {row.get(column) for row in rows} - {None}
                alive = set(select(others.all(), "pk", wanted, "pk"))
                rows = [
                    r if r.get(column) in alive else r | {column: None}
                    for r in rows
                    if field.null or r[column] in alive
                ]
        return rows

    @property
    def _pk(self) -> str:
        return self.model._meta.pk.attname

    def _values(self, rows: models.QuerySet[Any]) -> list[Row]:
        """A row that is never removed need not be copied whole."""
        is_kept = self.outlives_concept and not self.unique_with
        return list(rows.values(self._pk, self.column) if is_kept else rows.values())

    def _identity(self, row: Row, concept: int) -> tuple[Any, ...]:
        return (concept, *(row[column] for column in self.unique_with or [self._pk]))


class Corpus(Protocol):
    """The site's public posts, as the builder reads them."""

    def texts(self, limit: int) -> Iterable[tuple[int, str, str]]:
        """The id, title and plain text of the newest."""

    def links(self, ids: Collection[int]) -> Mapping[int, tuple[str, str]]:
        """The title and address of each of these that is still public."""


class Registry:
    def __init__(self) -> None:
        self.usages: dict[str, Usage] = {}
        self.tags: Usage | None = None
        self.corpus: Corpus | None = None

    def add(self, usage: Usage, *, are_tags: bool = False) -> None:
        """`are_tags` marks the one usage whose rows are tags on posts; its `unique_with` names the post's column."""
        self.usages[usage.name] = usage
        if are_tags:
            self.tags = usage

    def get_reported_usages(self) -> list[Usage]:
        return [usage for usage in self.usages.values() if usage.description is not None]

    def post_counts(self, concepts: Collection[int]) -> dict[int, int]:
        """Drafts count too, so this is for editors only."""
        return self.tags.counts(concepts) if self.tags else {}

    def count_posts(self, concepts: Any, limit: int) -> int:
        """The posts that have any of these concepts, counted no further than the limit."""
        return self.tags.of(concepts).values(*self.tags.unique_with).distinct()[:limit].count() if self.tags else 0

    def tagged(self, concepts: Any) -> Iterable[tuple[int, int]]:
        """Pairs of concept and post."""
        return self.tags.of(concepts).values_list(self.tags.column, *self.tags.unique_with) if self.tags else ()


registry = Registry()
