"""Reading and writing many rows at once."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from django.db import connection, models
from django.db.models.expressions import RawSQL

# The oldest SQLite that Django supports takes 999 parameters in a statement.
MAX_PARAMETERS = 900


def chunks[T](items: Iterable[T], size: int = MAX_PARAMETERS) -> Iterator[list[T]]:
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


def batches(values: Iterable[Any]) -> Iterator[RawSQL]:
    """Numbers or text for `__in` lookups, a batch at a time. The ORM is slow to prepare each value of a list."""
    return (RawSQL(", ".join(["%s"] * len(chunk)), chunk) for chunk in chunks(values))


def insert(model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """For plain text, numbers and booleans. Building a model for each row would take most of an import's time."""
    quote = connection.ops.quote_name
    start = f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(map(quote, columns))}) VALUES "
    places = f"({', '.join(['%s'] * len(columns))})"
    with connection.cursor() as cursor:
        for chunk in chunks(rows, MAX_PARAMETERS // len(columns)):
            cursor.execute(start + ", ".join([places] * len(chunk)), list(chain.from_iterable(chunk)))


def select(rows: models.QuerySet[Any], column: str, values: Iterable[Any], *fields: str) -> Iterator[Any]:
    """`rows.filter(column__in=values).values_list(*fields)`, for any number of values."""
    for batch in batches(values):
        yield from rows.filter(**{f"{column}__in": batch}).values_list(*fields, flat=len(fields) == 1)
