"""The embedded Celery broker: a kombu transport on a SQLite file of its own.

It need not be durable, because the job table is: the sweeper sends again whatever is lost here.
"""

import sqlite3
from functools import cached_property
from queue import Empty
from typing import Any

from kombu.transport import virtual
from kombu.utils.json import dumps, loads


class Channel(virtual.Channel):
    do_restore = False

    @cached_property
    def database(self) -> sqlite3.Connection:
        options = self.connection.client.transport_options
        database = sqlite3.connect(options["path"], timeout=2, isolation_level=None, check_same_thread=False)
        database.executescript(
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;"
            "CREATE TABLE IF NOT EXISTS message (id INTEGER PRIMARY KEY, queue TEXT, body TEXT);"
            "CREATE INDEX IF NOT EXISTS message_queue ON message (queue, id);"
        )
        return database

    def _put(self, queue: str, message: dict[str, Any], **kwargs: Any) -> None:
        self.database.execute("INSERT INTO message (queue, body) VALUES (?, ?)", (queue, dumps(message)))

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        # Look before deleting, so that an idle worker takes no write lock.
        oldest = "SELECT id, body FROM message WHERE queue = ? ORDER BY id LIMIT 1"
        while row := self.database.execute(oldest, (queue,)).fetchone():
            if self.database.execute("DELETE FROM message WHERE id = ? AND body = ?", row).rowcount:
                return loads(row[1])
        raise Empty

    def _size(self, queue: str) -> int:
        return int(self.database.execute("SELECT count(*) FROM message WHERE queue = ?", (queue,)).fetchone()[0])

    def _purge(self, queue: str) -> int:
        return self.database.execute("DELETE FROM message WHERE queue = ?", (queue,)).rowcount


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "sqlite"
    polling_interval = 0.1
    connection_errors = (*virtual.Transport.connection_errors, sqlite3.OperationalError)  # type: ignore[assignment]
