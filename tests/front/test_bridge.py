"""The front between a scripted client and a small WSGI application."""

import asyncio
import random
import threading
import time
from io import BytesIO
from pathlib import Path

import pytest

from blogsite.front import bridge, limits, wsgi
from blogsite.front.bridge import Front
from blogsite.front.threads import Threads


class Streamed(list):
    def close(self):
        self.closed_in = threading.current_thread()


def exchange(respond, messages=(), method="POST", headers=()):
    """The status, headers and body that the client gets. After its messages it falls silent."""
    sent, waiting = [], list(messages)

    def application(environ, start_response):
        start_response("200 OK", [])
        return respond(environ)

    async def receive():
        return waiting.pop(0) if waiting else await asyncio.Future()

    async def send(message):
        sent.append(message)

    scope = {"type": "http", "method": method, "raw_path": b"/", "query_string": b"", "headers": headers}
    scope |= {"server": ("localhost", 80), "client": ("127.0.0.1", 1), "scheme": "http", "http_version": "1.1"}
    asyncio.run(Front(application)(scope, receive, send))
    return sent[0]["status"], dict(sent[0]["headers"]), b"".join(message.get("body", b"") for message in sent[1:])


def piece(body, more=True):
    return {"type": "http.request", "body": body, "more_body": more}


def echo(environ):
    return Streamed([environ["wsgi.input"].read(int(environ["CONTENT_LENGTH"]))])


def test_a_body_of_unstated_length_arrives_whole():
    assert exchange(echo, [piece(b"a" * 300_000), piece(b"b", more=False)])[2] == b"a" * 300_000 + b"b"


@pytest.mark.parametrize("end", [{"type": "http.disconnect"}, piece(b"", more=False)])
def test_half_a_request_never_reaches_django(end):
    assert exchange(echo, [piece(b"half"), end], headers=[(b"content-length", b"8")])[0] == 400


def test_a_silent_sender_is_dropped(monkeypatch):
    monkeypatch.setattr(limits, "STALL_SECONDS", 0.01)
    assert exchange(echo, [piece(b"half")])[0] == 408


def test_a_strangers_endless_body_is_cut_off(db):
    assert exchange(echo, [piece(bytes(2**20))] * 1000)[0] == 413


@pytest.mark.parametrize(("crowd", "size", "status"), [(1, 2**20, 200), (0, 2**20, 503), (0, 2**10, 200)])
def test_a_crowd_of_strangers_cannot_fill_the_disk_but_their_forms_still_arrive(monkeypatch, crowd, size, status):
    monkeypatch.setattr(limits, "CROWD", crowd)
    assert exchange(echo, [piece(bytes(size), more=False)])[0] == status


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="Only Linux has a device that is always full.")
@pytest.mark.parametrize("size", [100, 2**20])
def test_a_full_disk_is_named(monkeypatch, size):
    monkeypatch.setattr(wsgi, "BLOCK_BYTES", 10)
    monkeypatch.setattr(bridge, "SpooledTemporaryFile", lambda size: Path("/dev/full").open("w+b"))  # noqa: SIM115
    status, _, body = exchange(echo, [piece(bytes(size), more=False)])
    assert (status, b"Try again when space has been freed" in body) == (507, True)


def test_a_signed_in_author_may_send_more(transactional_db, client_for, author, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 10
    cookie = f"{settings.SESSION_COOKIE_NAME}={client_for(author).cookies[settings.SESSION_COOKIE_NAME].value}"
    environ = {"REQUEST_METHOD": "POST", "wsgi.input": BytesIO(), "HTTP_COOKIE": cookie}
    assert limits.limit_for_sender(environ) == limits.STAFF_BYTES


def test_a_streamed_answer_is_finished_and_closed_in_djangos_thread():
    response = Streamed([b"row\n"] * 100_000)
    _, headers, body = exchange(lambda environ: response, method="GET")
    assert (body, headers[b"content-length"]) == (b"row\n" * 100_000, b"400000")
    assert response.closed_in is not threading.current_thread()


def test_repeated_headers_are_joined_and_look_alikes_are_dropped():
    headers = [(b"cookie", b"a=1"), (b"cookie", b"b=2"), (b"x-forwarded-for", b"real"), (b"x_forwarded_for", b"forged")]
    seen = exchange(
        lambda e: Streamed([f"{e['HTTP_COOKIE']} {e['HTTP_X_FORWARDED_FOR']}".encode()]), (), "GET", headers
    )
    assert seen[2] == b"a=1; b=2 real"


def test_threads_outlive_errors_and_keep_to_their_number():
    async def use(threads):
        with pytest.raises(ZeroDivisionError):
            await threads.run(lambda: 1 / 0)
        return set(await asyncio.gather(*(threads.run(threading.get_ident) for _ in range(50))))

    assert len(asyncio.run(use(Threads(3)))) == 3


def test_quick_calls_share_one_thread():
    async def use(threads):
        return set(await asyncio.gather(*(threads.run(threading.get_ident) for _ in range(200))))

    assert len(asyncio.run(use(Threads(8, head_start=600)))) == 1


def test_a_call_that_waits_holds_up_no_other():
    async def use(threads):
        released = threading.Event()
        slow = asyncio.create_task(threads.run(released.wait, 60))
        quick = await asyncio.gather(*(asyncio.create_task(threads.run(abs, -number)) for number in range(50)))
        released.set()
        return quick, await slow

    assert asyncio.run(use(Threads(2, head_start=0.01))) == (list(range(50)), True)


def test_calls_of_any_length_all_end_though_some_callers_leave():
    async def use(threads):
        chance = random.Random(0)
        calls = [asyncio.create_task(threads.run(time.sleep, chance.choice([0, 0, 0.003]))) for _ in range(400)]
        await asyncio.sleep(0)
        for call in calls[::7]:
            call.cancel()
        await asyncio.wait(calls, timeout=60)
        return [call.cancelled() or call.result() for call in calls]

    assert asyncio.run(use(Threads(4, head_start=0.001))) == [number % 7 == 0 or None for number in range(400)]
