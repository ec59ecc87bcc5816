"""Conditions that tell the database which way to answer, where its own guess is sometimes a hundred times slower."""

from typing import Any

from django.db.models import BooleanField, Func, Lookup, QuerySet, Subquery
from django.db.models.lookups import IContains, IsNull


class EachOf(Lookup):
    """`column IN (subquery)`, answered by looking each value up in the column's index."""

    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        column, before = self.process_lhs(compiler, connection)
        values, after = self.process_rhs(compiler, connection)
        sql = f"{column} IN {values}" if connection.vendor == "sqlite" else f"{column} = ANY(ARRAY{values})"
        return sql, (*before, *after)


class AsFilter(Func):
    """A condition that is tried on each row that the rest of the query finds. It chooses no index and makes no join."""

    template = "(%(expressions)s) IS TRUE"
    output_field = BooleanField()


class Mentions(IContains):
    """`icontains`. Where the only letters with a case are ASCII, PostgreSQL need not decode every row's text."""

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        if not all(letter.isascii() or letter.lower() == letter.upper() for letter in self.rhs):
            return self.as_sql(compiler, connection)
        column, params = compiler.compile(self.lhs)
        return f'strpos(lower({column} COLLATE "C"), %s) > 0', [*params, self.rhs.lower()]


def looked_up(rows: QuerySet[Any]) -> IsNull:
    """`Exists`, asked for each outer row. PostgreSQL would often gather the answer for the whole table first."""
    return IsNull(Subquery(rows.values("pk")[:1]), False)


def along_its_order(rows: QuerySet[Any]) -> QuerySet[Any]:
    """The same rows of one table, found by walking the index of their order, which should hold what they filter on."""
    return rows.model._default_manager.filter(AsFilter(rows.query.where)).order_by(*rows.query.order_by)
