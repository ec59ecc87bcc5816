"""Django's side of the front: everything here runs in one of its threads."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from io import BytesIO
from tempfile import SpooledTemporaryFile
from typing import IO, Any
from urllib.parse import unquote_to_bytes
from wsgiref.types import WSGIApplication
from wsgiref.util import FileWrapper

from django.db import close_old_connections

BLOCK_BYTES = 256 * 1024

Scope = dict[str, Any]
Headers = list[tuple[bytes, bytes]]


@dataclass(slots=True)
class Answer:
    """A whole response. The body is bytes if it is small, or else a file for the event loop to send and close."""

    status: int
    headers: Headers
    body: bytes | IO[bytes]


def environ_for(scope: Scope) -> dict[str, Any]:
    host, port = scope["server"]
    environ = {
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote_to_bytes(scope["raw_path"]).decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": host,
        "SERVER_PORT": str(port),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "REMOTE_ADDR": scope["client"][0],
        "wsgi.url_scheme": scope["scheme"],
        "wsgi.input": BytesIO(),
        "wsgi.errors": sys.stderr,
        "wsgi.file_wrapper": FileWrapper,
    }
    for name, raw in scope["headers"]:
        if b"_" in name:  # X_Forwarded_For would pass for the proxy's X-Forwarded-For
            continue
        key, value = name.decode("latin-1").upper().replace("-", "_"), raw.decode("latin-1")
        if key not in ("CONTENT_TYPE", "CONTENT_LENGTH"):
            key = f"HTTP_{key}"
            if key in environ:
                value = f"{environ[key]}{'; ' if key == 'HTTP_COOKIE' else ','}{value}"
        environ[key] = value
    return environ


def call(application: WSGIApplication, environ: dict[str, Any]) -> Answer:
    answer = Answer(500, [], b"")

    def start_response(status: str, headers: list[tuple[str, str]], error: Any = None) -> Any:
        answer.status = int(status[:3])
        # Django puts a space before each cookie, which HTTP/2 forbids.
        answer.headers = [(name.lower().encode("latin-1"), value.strip().encode("latin-1")) for name, value in headers]

    response: Any = application(environ, start_response)
    wants_body = environ["REQUEST_METHOD"] != "HEAD"
    if wants_body and isinstance(response, FileWrapper) and not _is_small(answer.headers):
        answer.body = response.filelike
        close_old_connections()  # Django does this when the file is closed, which will be in another thread
        return answer
    try:
        if not getattr(response, "streaming", True):
            answer.body = response.content
        elif wants_body:
            answer.body = _gather(response, answer.headers)
    finally:
        response.close()
    return answer


def _stated_length(headers: Headers) -> bytes | None:
    return next((value for name, value in headers if name == b"content-length"), None)


def _is_small(headers: Headers) -> bool:
    length = _stated_length(headers)
    return length is not None and int(length) <= BLOCK_BYTES


def _gather(chunks: Iterable[bytes], headers: Headers) -> bytes | IO[bytes]:
    """Run a streamed response to its end here, as it may be reading from this thread's database connection."""
    if _is_small(headers):
        return b"".join(chunks)
    spool = SpooledTemporaryFile(BLOCK_BYTES)  # noqa: SIM115 - its sender closes it
    for chunk in chunks:
        spool.write(chunk)
    if _stated_length(headers) is None:
        headers.append((b"content-length", b"%d" % spool.tell()))
    spool.seek(0)
    return spool
