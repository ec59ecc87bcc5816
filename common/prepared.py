"""Queries that are built once. Building a queryset costs Django several times what running it costs the database.

@prepared
def titles() -> QuerySet:
    return Post.objects.filter(author=Param("author")).values_list("title")

titles().rows(author=7)
"""

from collections.abc import Callable, Iterable
from datetime import datetime
from functools import lru_cache
from typing import Any

import orjson
from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models.expressions import RawSQL

SHAPES_KEPT = 256


class Param(models.Expression):
    """Stands in a filter for a value that is given when the query runs."""

    def __init__(self, name: str) -> None:
        super().__init__(output_field=models.Field())
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)

    def adapt(self, value: Any, connection: Any) -> Any:
        return connection.ops.adapt_datetimefield_value(value) if isinstance(value, datetime) else value


class Ids(Param):
    """Stands for a list of ids, after `__in`."""

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        is_sqlite = connection.vendor == "sqlite"
        return "SELECT value FROM json_each(%s)" if is_sqlite else "SELECT unnest(%s::bigint[])", (self,)

    def adapt(self, value: Any, connection: Any) -> Any:
        listed = orjson.dumps(list(value)).decode()
        return listed if connection.vendor == "sqlite" else f"{{{listed[1:-1]}}}"


def id_list(ids: Iterable[int]) -> RawSQL:
    """Any number of ids as one parameter, after `__in`, in a query that is not prepared."""
    connection, stand_in = connections[DEFAULT_DB_ALIAS], Ids("")
    return RawSQL(stand_in.as_sql(None, connection)[0], [stand_in.adapt(sorted(ids), connection)])


class Prepared:
    def __init__(self, queryset: models.QuerySet[Any, Any]) -> None:
        self.model = queryset.model
        self.compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self.sql, self.params = self.compiler.as_sql()
        self.columns = [column for column, _sql, _alias in self.compiler.select]
        self.converters = self.compiler.get_converters(self.columns)

    def _run(self, sql: str, values: dict[str, Any]) -> list[Any]:
        connection = connections[DEFAULT_DB_ALIAS]
        params = [p.adapt(values[p.name], connection) if isinstance(p, Param) else p for p in self.params]
        with connection.cursor() as cursor:
            cursor.execute(sql, params)
            return cursor.fetchall()

    def raw_rows(self, **values: Any) -> list[Any]:
        """As the driver gives them: dates and JSON may still be text."""
        return self._run(self.sql, values)

    def rows(self, **values: Any) -> list[Any]:
        """The rows of a `values_list` query."""
        rows = self.raw_rows(**values)
        return list(self.compiler.apply_converters(rows, self.converters)) if self.converters else rows

    def count(self, **values: Any) -> int:
        return self._run(f"SELECT count(*) FROM ({self.sql}) counted", values)[0][0]

    def ids(self, **values: Any) -> list[int]:
        """The numbers in a query's one column. They come as one text: a row for each would take five times as long."""
        if connections[DEFAULT_DB_ALIAS].vendor == "sqlite":
            sql = f"WITH found(id) AS ({self.sql}) SELECT json_group_array(id) FROM found"
        else:
            sql = f"SELECT ARRAY({self.sql})::text"
        return orjson.loads(f"[{self._run(sql, values)[0][0][1:-1]}]")

    def lists(self, **values: Any) -> list[list[Any]]:
        """A list for each column of numbers or text. They come as `ids` do."""
        names = [f"column{number}" for number in range(len(self.columns))]
        gather = "json_group_array({})" if connections[DEFAULT_DB_ALIAS].vendor == "sqlite" else "json_agg({})::text"
        sql = f"WITH found({', '.join(names)}) AS ({self.sql}) SELECT {', '.join(map(gather.format, names))} FROM found"
        return [orjson.loads(column or "[]") for column in self._run(sql, values)[0]]

    def objects(self, **values: Any) -> list[Any]:
        """The model instances of a query with no annotation and no `select_related`."""
        names = [column.target.attname for column in self.columns]
        return [self.model.from_db(DEFAULT_DB_ALIAS, names, row) for row in self.rows(**values)]

    def first(self, **values: Any) -> Any:
        return next(iter(self.objects(**values)), None)


def prepared(build: Callable[..., models.QuerySet[Any, Any]]) -> Callable[..., Prepared]:
    """Compile `build`'s queryset once for each set of arguments, which choose the query's shape."""
    return lru_cache(SHAPES_KEPT)(lambda *shape: Prepared(build(*shape)))
