"""Running SPARQL queries in a child process, as nothing less can stop one that runs away."""

import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

import orjson

from common.errors import InputError, RateLimitError

MAX_QUERY_LENGTH = 20_000
TABLE_TYPES = (
    "application/sparql-results+json",
    "application/sparql-results+xml",
    "text/csv",
    "text/tab-separated-values",
)
GRAPH_TYPES = ("text/turtle", "application/n-triples", "application/rdf+xml", "application/ld+json")
IMPORT_ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Limits:
    seconds: float = 5
    memory: int = 2**30
    rows: int = 100_000


class Answer(NamedTuple):
    media_type: str
    content: bytes


class Sandbox:
    """Keeps one child, with the data loaded, until the data changes, a query kills it or it has long been idle."""

    def __init__(self, limits: Limits | None = None) -> None:
        self.limits = limits or Limits()
        self._turn = threading.Lock()
        self._child: tuple[subprocess.Popen[bytes], Connection] | None = None
        self._version: Hashable = None

    def query(
        self,
        query: str,
        version: Hashable,
        n_triples: Callable[[], bytes],
        table_type: str = TABLE_TYPES[0],
        graph_type: str = GRAPH_TYPES[0],
    ) -> Answer:
        """`n_triples` is called only when `version` is not the one already loaded."""
        if len(query) > MAX_QUERY_LENGTH:
            raise InputError(f"The query is longer than the limit of {MAX_QUERY_LENGTH:,} characters.")
        request = {"query": query.encode(errors="replace").decode(), "table_type": table_type, "graph_type": graph_type}
        request_bytes = orjson.dumps(request | {"seconds": self.limits.seconds, "max_rows": self.limits.rows})
        if not self._turn.acquire(timeout=self.limits.seconds + 1):
            raise RateLimitError("Other queries are running. Try again in a moment.")
        try:
            connection = self._connect(version, n_triples)
            connection.send_bytes(request_bytes)
            media_type, _, content = connection.recv_bytes().partition(b"\n")
        except (EOFError, OSError) as error:
            raise InputError(self._cause_of_death()) from error
        finally:
            self._turn.release()
        if not media_type:
            raise InputError(content.decode())
        return Answer(media_type.decode(), content)

    def _connect(self, version: Hashable, n_triples: Callable[[], bytes]) -> Connection:
        if self._child and self._version == version and self._child[0].poll() is None:
            return self._child[1]
        self.close()
        ours, theirs = Pipe()
        with theirs:
            # The child gets none of the environment, which holds the database's password.
            process = subprocess.Popen(
                [sys.executable, "-m", f"{__package__}.sparql_worker", str(theirs.fileno()), str(self.limits.memory)],
                pass_fds=[theirs.fileno()],
                cwd=IMPORT_ROOT,
                env={},
                stdin=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        self._child, self._version = (process, ours), None
        ours.send_bytes(n_triples())
        ours.recv_bytes()
        self._version = version
        return ours

    def _cause_of_death(self) -> str:
        status = self._child[0].wait() if self._child else 0
        self.close()
        if status == -signal.SIGALRM:
            return f"The query ran longer than the limit of {self.limits.seconds:g} seconds."
        if status == -signal.SIGSEGV:
            return "The query is nested too deeply."
        return f"The query needed more memory than the limit of {self.limits.memory // 2**20:,} MB."

    def close(self) -> None:
        if self._child:
            process, connection = self._child
            process.kill()
            process.wait()
            connection.close()
            self._child = None
