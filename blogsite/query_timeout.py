"""A client-side timeout for PostgreSQL queries. `statement_timeout` has no effect when the server itself hangs."""

from contextlib import suppress
from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created

QUERY_TIMEOUT_SECONDS = 30


def enable_query_timeout() -> None:
    """Apply the timeout to this process's future connections. Jobs have time limits instead, and migrations none."""
    connection_created.connect(set_query_timeout)


def set_query_timeout(connection: BaseDatabaseWrapper, **kwargs: Any) -> None:
    if connection.vendor != "postgresql":
        return
    import psycopg

    client = connection.connection
    wait = client.wait

    def wait_with_timeout(*args: Any, timeout: float | None = None, **kwargs: Any) -> Any:
        try:
            return wait(*args, timeout=timeout or QUERY_TIMEOUT_SECONDS, **kwargs)
        except psycopg.errors._WaitTimeout as error:
            with suppress(psycopg.Error):
                client.cancel_safe(timeout=1)  # or a write that waits for a lock would still run later
            client.close()
            raise psycopg.OperationalError(f"No response within {QUERY_TIMEOUT_SECONDS} seconds.") from error

    client.wait = wait_with_timeout
