"""The event loop's side of the front: receive a whole request, lend it a thread, and send the answer."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import IO, Any
from wsgiref.types import WSGIApplication

import orjson
from django.conf import settings

from blogsite.bulkhead import call_with_storage_limit
from blogsite.errors import explain
from blogsite.front import limits, wsgi
from blogsite.front.threads import Threads

DJANGO_THREADS = 8
HEAD_START_SECONDS = 0.003  # enough for most readers' pages
FILE_THREADS = 16
STORAGE_PATHS = ("/media/", "/readyz")

logger = logging.getLogger("tagvine.requests")

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]


class RefusedError(Exception):
    def __init__(self, status: int, message: str) -> None:
        self.status, self.message = status, message

    def answer(self, environ: dict[str, Any]) -> wsgi.Answer:
        if environ["PATH_INFO"].startswith("/api/") or "HTTP_HX_REQUEST" in environ:
            kind, body = b"application/json", orjson.dumps({"detail": self.message})
        else:
            kind, body = b"text/plain; charset=utf-8", self.message.encode()
        return wsgi.Answer(self.status, [(b"content-type", kind), (b"connection", b"close")], body)


class Front:
    def __init__(self, django: WSGIApplication) -> None:
        self._django = django
        self._django_threads = Threads(DJANGO_THREADS, HEAD_START_SECONDS)
        self._file_threads = Threads(FILE_THREADS)
        # Requests that depend on S3 have their own threads, so that pages never queue behind them.
        self._uses_s3 = bool(settings.S3_BUCKET)
        self._s3_request_threads = Threads(DJANGO_THREADS)
        self._download_threads = Threads(FILE_THREADS) if self._uses_s3 else self._file_threads
        self._receiving = 0
        # The server's backpressure counts only the requests that it has yet to hand over.
        self._turns = asyncio.Semaphore(settings.MAX_REQUESTS_AT_ONCE)

    async def __call__(self, scope: wsgi.Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            async with self._turns:
                await self._serve(scope, receive, send)

    async def _serve(self, scope: wsgi.Scope, receive: Receive, send: Send) -> None:
        environ = wsgi.environ_for(scope)
        if scope["method"] in ("GET", "HEAD"):
            environ.pop("CONTENT_LENGTH", None)  # nothing reads their bodies
            answer = await self._call_django(environ)
        else:
            answer = await self._answer_with_body(environ, receive)
        if isinstance(answer.body, bytes):
            await _send_buffered_response(answer, send)
        else:
            await self._send_file(environ, answer, answer.body, receive, send)

    async def _call_django(self, environ: dict[str, Any], body_size: int = 0) -> wsgi.Answer:
        try:
            if not self._uses_s3:
                return await self._django_threads.run(wsgi.call, self._django, environ)
            if body_size > wsgi.BLOCK_BYTES or environ["PATH_INFO"].startswith(STORAGE_PATHS):
                return await self._s3_request_threads.run(wsgi.call, self._django, environ)
            return await self._django_threads.run(call_with_storage_limit, wsgi.call, self._django, environ)
        except Exception as error:  # from reading a streamed body, which happens after Django's own error handling
            return _build_error_response(environ, error)

    async def _answer_with_body(self, environ: dict[str, Any], receive: Receive) -> wsgi.Answer:
        with SpooledTemporaryFile(wsgi.BLOCK_BYTES) as body:
            self._receiving += 1
            try:
                await self._spool(environ, receive, body)
            except RefusedError as refusal:
                return refusal.answer(environ)
            finally:
                self._receiving -= 1
            body_size = body.tell()
            environ |= {"wsgi.input": body, "CONTENT_LENGTH": str(body_size)}
            body.seek(0)
            return await self._call_django(environ, body_size)

    async def _spool(self, environ: dict[str, Any], receive: Receive, body: IO[bytes]) -> None:
        stated = int(environ.get("CONTENT_LENGTH") or 0)
        limit = limits.public_limit() if self._receiving <= limits.CROWD else wsgi.BLOCK_BYTES
        if stated > limit:
            limit = await self._raised_limit(environ, stated)
        more = True
        while more:
            chunk, more = await _next_chunk(receive)
            if (size := body.tell() + len(chunk)) > limit:  # a chunked request states no length
                limit = await self._raised_limit(environ, size)
            if size <= wsgi.BLOCK_BYTES:
                body.write(chunk)
            else:
                await self._file_threads.run(_write, body, chunk)
        if body.tell() < stated:
            raise RefusedError(400, "The request ended before its body did.")

    async def _raised_limit(self, environ: dict[str, Any], size: int) -> int:
        limit = await self._django_threads.run(limits.limit_for_sender, environ)
        if size > limit:
            raise RefusedError(413, f"The request is larger than the limit of {limit // 2**20:,} MB.")
        if limit == limits.public_limit():  # so it was the crowd that stopped it
            raise RefusedError(503, "Too many uploads are arriving at once. Try again in a moment.")
        return limit

    async def _send_file(
        self, environ: dict[str, Any], response: wsgi.Answer, file: IO[bytes], receive: Receive, send: Send
    ) -> None:
        """The server's `send` waits for a slow client, but goes on accepting blocks once the client has left."""
        threads = self._file_threads if environ["PATH_INFO"].startswith(settings.STATIC_URL) else self._download_threads
        gone = asyncio.create_task(_disconnection(receive))
        has_started = False
        try:
            block = await threads.run(file.read, wsgi.BLOCK_BYTES)  # before the status, so that a failure can be a 503
            has_started = True
            await send({"type": "http.response.start", "status": response.status, "headers": response.headers})
            while block and not gone.done():
                await send({"type": "http.response.body", "body": block, "more_body": True})
                block = await threads.run(file.read, wsgi.BLOCK_BYTES)
            await send({"type": "http.response.body"})
        except Exception as error:
            error_response = _build_error_response(environ, error)
            if has_started:  # a body shorter than its Content-Length closes the connection, so the client sees an error
                await send({"type": "http.response.body"})
            else:
                await _send_buffered_response(error_response, send)
        finally:
            gone.cancel()
            await threads.run(file.close)


async def _send_buffered_response(response: wsgi.Answer, send: Send) -> None:
    await send({"type": "http.response.start", "status": response.status, "headers": response.headers})
    await send({"type": "http.response.body", "body": response.body})


def _build_error_response(environ: dict[str, Any], error: Exception) -> wsgi.Answer:
    """Log `error` here, as the server's own log is not redacted."""
    if (status_and_message := explain(error)) is None:
        logger.error("Reading a response body failed.", exc_info=error)
    return RefusedError(*status_and_message or (500, "The response could not be read.")).answer(environ)


async def _next_chunk(receive: Receive) -> tuple[bytes, bool]:
    try:
        async with asyncio.timeout(limits.STALL_SECONDS):
            message = await receive()
    except TimeoutError:
        raise RefusedError(408, f"Nothing arrived for {limits.STALL_SECONDS} seconds.") from None
    if message["type"] == "http.disconnect":
        raise RefusedError(400, "The request ended before its body did.")
    return message.get("body", b""), message.get("more_body", False)


def _write(body: IO[bytes], chunk: bytes) -> None:
    try:
        body.write(chunk)
        body.flush()
    except OSError as error:
        with suppress(OSError):
            body.close()  # or closing it later would try the same write again
        if known := explain(error):  # such as a full disk
            raise RefusedError(*known) from error
        raise


async def _disconnection(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
