"""Any model's rows as JSON Lines, and back, in a form that is the same on every database."""

import json
from base64 import b64encode
from collections.abc import Callable, Iterable
from datetime import timedelta
from itertools import islice
from typing import IO, Any

from django.db import connection, models
from django.db.migrations.state import ProjectState
from django.utils.duration import duration_iso_string

BATCH = 200
# Their rows are short-lived, and would let the reader of a backup sign in: session keys, and mail with password links.
OMITTED_MODELS = ("sessions.Session", "common.OutgoingEmail", "common.Submission")
_PLAIN = (models.IntegerField, models.FloatField, models.BooleanField, models.FileField)


def stored_models(state: ProjectState) -> list[type[models.Model]]:
    every = state.apps.get_models(include_auto_created=True)
    kept = (model for model in every if model._meta.managed and not model._meta.proxy)
    return sorted(kept, key=lambda model: model._meta.db_table)


def _fields(model: type[models.Model]) -> dict[str, models.Field]:
    return {field.attname: field for field in model._meta.local_concrete_fields if not field.generated}


def _encode(value: Any) -> str:
    if isinstance(value, bytes | memoryview):
        return b64encode(value).decode()
    return duration_iso_string(value) if isinstance(value, timedelta) else str(value)


def dump(model: type[models.Model], stream: IO[bytes]) -> int:
    """A line of column names, then a line per row. Returns the number of rows."""
    names = sorted(_fields(model))
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_encode).encode
    stream.write(f"{encode(names)}\n".encode())
    if model._meta.label in OMITTED_MODELS:
        return 0
    rows = model._base_manager.order_by("pk").values_list(*names).iterator(BATCH)
    count = 0
    while batch := list(islice(rows, BATCH)):
        stream.write("".join([f"{encode(row)}\n" for row in batch]).encode())
        count += len(batch)
    return count


def load(model: type[models.Model], lines: Iterable[bytes]) -> int:
    """Plain INSERTs, so that no signal fires and no `auto_now` changes a date. Returns the number of rows."""
    rows = map(json.loads, lines)
    known = _fields(model)
    fields = [known[name] for name in next(rows)]
    decoders = [_decoder(field) for field in fields]
    quote = connection.ops.quote_name
    columns = ", ".join(quote(str(field.column)) for field in fields)
    insert = f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
    count = 0
    with connection.cursor() as cursor:
        while batch := list(islice(rows, BATCH)):
            cursor.executemany(
                insert, [[decode(value) for decode, value in zip(decoders, row, strict=True)] for row in batch]
            )
            count += len(batch)
    return count


def _decoder(field: Any) -> Callable[[Any], Any]:
    database = connection.ops.connection  # the wrapper itself, not the slow proxy
    kind = field.target_field if field.is_relation else field
    if isinstance(kind, _PLAIN):
        return lambda value: value
    if isinstance(kind, models.CharField | models.TextField):
        return lambda value: value and value.replace("\0", "")  # SQLite stores NUL; PostgreSQL cannot
    if isinstance(kind, models.JSONField) and not field.null:
        return lambda value: field.get_db_prep_value(value, database)
    return lambda value: None if value is None else field.get_db_prep_save(field.to_python(value), database)
