"""The child process that answers SPARQL queries. It can open no file or socket, and dies when it takes too long."""

import itertools
import re
import resource
import signal
import sys
from multiprocessing.connection import Connection
from typing import Any

import orjson
import pyoxigraph
from pyoxigraph import QueryResultsFormat, RdfFormat
from rdflib.plugins.sparql.parser import parseQuery
from rdflib.plugins.sparql.parserutils import CompValue

from common.errors import InputError
from ontology_admin.engine.namespaces import PREFIXES

IDLE_SECONDS = 300
MAX_RESULT_BYTES = 32 * 2**20
# Only a query that holds one of these, perhaps in a label, needs rdflib's slow parser to tell what it is.
MIGHT_FETCH = re.compile(r"service|from|\\u", re.IGNORECASE)
FETCHING_CLAUSES = {"ServiceGraphPattern": "SERVICE", "DatasetClause": "FROM"}
UPDATE = re.compile(r"^\s*(insert|delete|load|clear|drop|create|copy|move|add|with)\b", re.IGNORECASE | re.MULTILINE)


def refuse_fetching(query: str) -> None:
    if not MIGHT_FETCH.search(query):
        return
    try:
        pending: list[Any] = [parseQuery(query)]
    except Exception as error:  # pyparsing's own errors, RecursionError, and a bare Exception for a bad escape
        raise SyntaxError(str(error)) from error
    while pending:
        node = pending.pop()
        if isinstance(node, CompValue):
            if clause := FETCHING_CLAUSES.get(node.name):
                raise InputError(f"{clause} is not allowed: a query reads this site's ontology and nothing else.")
            pending.extend(node.values())
        elif hasattr(node, "__iter__") and not isinstance(node, str):
            pending.extend(node)


class _Rows:
    """Collects tab-separated results, in which every line after the first is a row, up to the limits."""

    def __init__(self, max_rows: int) -> None:
        self.content, self.lines, self.max_rows = bytearray(), 0, max_rows

    def write(self, chunk: bytes) -> int:
        self.content += chunk
        self.lines += chunk.count(b"\n")
        _check_size(self.lines - 1, len(self.content), self.max_rows)
        return len(chunk)

    def flush(self) -> None:
        """Nothing is buffered."""


def _check_size(rows: int, size: int, max_rows: int) -> None:
    if rows > max_rows:
        raise InputError(f"The query gives more than the limit of {max_rows:,} rows. Add LIMIT and OFFSET.")
    if size > MAX_RESULT_BYTES:
        raise InputError(f"The result is larger than the limit of {MAX_RESULT_BYTES // 2**20} MB. Add LIMIT.")


def answer(store: pyoxigraph.Store, request: dict[str, Any]) -> tuple[str, bytes]:
    refuse_fetching(request["query"])
    result: Any = store.query(request["query"], prefixes=PREFIXES)
    if isinstance(result, pyoxigraph.QueryTriples):
        triples = list(itertools.islice(result, request["max_rows"] + 1))
        syntax = RdfFormat.from_media_type(request["graph_type"])
        content = pyoxigraph.serialize(triples, format=syntax, prefixes=PREFIXES) or b""
        _check_size(len(triples), len(content), request["max_rows"])
        return request["graph_type"], content
    if isinstance(result, pyoxigraph.QuerySolutions):
        rows: Any = _Rows(request["max_rows"])
        result.serialize(rows, QueryResultsFormat.TSV)
        result = pyoxigraph.parse_query_results(bytes(rows.content), QueryResultsFormat.TSV)
    return request["table_type"], result.serialize(format=QueryResultsFormat.from_media_type(request["table_type"]))


def _explain(error: SyntaxError, query: str) -> str:
    """The parser lists every character that could have come next, which helps less than the place does."""
    if not (found := re.match(r"error at (\d+):(\d+): (.*)", str(error), re.DOTALL)):
        return str(error)[:300]
    line, column = int(found[1]), int(found[2])
    near = "".join(query.split("\n")[line - 1 : line])[max(column - 30, 0) : column + 10].strip()
    cause = " A prefix is not declared." if "Prefix not found" in found[3] else ""
    return f"see line {line}, column {column}, near “{near}”.{cause}"


def _reply(store: pyoxigraph.Store, request: dict[str, Any]) -> tuple[str, bytes]:
    """A media type and content, or no media type and a message."""
    try:
        return answer(store, request)
    except InputError as error:
        return "", str(error).encode()
    except SyntaxError as error:
        if UPDATE.search(request["query"]):
            return "", b"The endpoint is read-only: use SELECT, ASK, CONSTRUCT or DESCRIBE."
        return "", f"The query is not valid SPARQL: {_explain(error, request['query'])}".encode()
    except (OSError, RuntimeError, ValueError) as error:
        return "", f"The query could not be run: {str(error)[:300]}".encode()


def serve(connection: Connection, max_memory: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_DATA, (max_memory, max_memory))
    store = pyoxigraph.Store()
    store.load(connection.recv_bytes(), RdfFormat.N_TRIPLES, lenient=True)
    # Should a query slip past refuse_fetching, there is no descriptor left for it to connect or read with.
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, 0))
    connection.send_bytes(b"ready")
    while True:
        # With no handler, the timer ends the process even inside the engine's native code.
        signal.setitimer(signal.ITIMER_REAL, IDLE_SECONDS)
        request = orjson.loads(connection.recv_bytes())
        signal.setitimer(signal.ITIMER_REAL, request["seconds"])
        media_type, content = _reply(store, request)
        signal.setitimer(signal.ITIMER_REAL, IDLE_SECONDS)
        connection.send_bytes(media_type.encode() + b"\n" + content)


if __name__ == "__main__":
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    serve(Connection(int(sys.argv[1])), int(sys.argv[2]))
