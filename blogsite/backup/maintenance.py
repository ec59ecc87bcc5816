"""The lock under which one process at a time migrates or restores the database."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from django.db import Error as DatabaseError
from django.db import connection

from common.locks import lock_file

RESTORE_DIRECTORY_PREFIX = "restoring-"
ADVISORY_LOCK_ID = int.from_bytes(b"tagvine")

_is_held = ContextVar("is_held", default=False)


@contextmanager
def lock_for_maintenance() -> Iterator[None]:
    """Wait for any other `start`, `migrate` or `restore` of this database. The lock is reentrant."""
    if _is_held.get():
        yield
        return
    with _lock_postgresql() if connection.vendor == "postgresql" else _lock_sqlite(), _is_held.set(True):
        yield


def _report_wait() -> None:
    print("Waiting for another process to finish preparing the database.", file=sys.stderr, flush=True)


@contextmanager
def _lock_sqlite() -> Iterator[None]:
    directory = Path(connection.settings_dict["NAME"]).parent
    with lock_file(directory / "maintenance.lock", _report_wait):
        for abandoned in directory.glob(f"{RESTORE_DIRECTORY_PREFIX}*/"):  # left by a restore that was killed
            shutil.rmtree(abandoned, ignore_errors=True)
        yield


@contextmanager
def _lock_postgresql() -> Iterator[None]:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_lock(%s)", [ADVISORY_LOCK_ID])
        if not cursor.fetchone()[0]:
            _report_wait()
            cursor.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK_ID])
    try:
        yield
    finally:
        with suppress(DatabaseError), connection.cursor() as cursor:  # a lost connection has released it
            cursor.execute("SELECT pg_advisory_unlock(%s)", [ADVISORY_LOCK_ID])
