"""Requests at once, the largest bodies, and the time for a rendition."""

import asyncio
from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.handlers.wsgi import WSGIHandler
from django.db import connection
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from knox.models import AuthToken

from blogsite import celery
from blogsite.front import limits
from blogsite.front.bridge import Front
from common.errors import InputError
from common.models import Job
from posts.video.engine import convert, ffmpeg
from posts.video.engine.probe import probe
from tests.front.test_bridge import Streamed, exchange, piece
from tests.video import clips

MEGABYTE = 2**20


@pytest.fixture
def threaded_db(transactional_db, monkeypatch):
    """The front's threads outlive the test, and must not keep its database open."""
    monkeypatch.setitem(connection.settings_dict, "CONN_MAX_AGE", 0)


@pytest.mark.parametrize("count", [4096, 12_000])
def test_requests_past_the_limit_wait_for_their_turn(count):
    async def receive():
        started.append(True)
        await leave.wait()
        return {"type": "http.disconnect"}

    async def send(_message):
        pass

    async def crowd():
        requests = asyncio.gather(*(front(scope, receive, send) for _ in range(count)))
        await asyncio.sleep(0)  # each runs until it must wait
        at_once = len(started)
        leave.set()
        await requests
        return at_once, len(started)

    front, started, leave = Front(None), [], asyncio.Event()
    scope = {"type": "http", "method": "POST", "raw_path": b"/", "query_string": b"", "headers": []}
    scope |= {"server": ("localhost", 80), "client": ("127.0.0.1", 1), "scheme": "http", "http_version": "1.1"}
    assert asyncio.run(crowd()) == (4096, count)


@pytest.mark.parametrize(("stated", "status"), [(4097 * MEGABYTE, 400), (4097 * MEGABYTE + 1, 413), (2**40, 413)])
def test_the_stated_length_of_an_authors_body_is_limited(threaded_db, author, stated, status):
    """The 400 is for ending early: the length was taken."""
    token = f"Bearer {AuthToken.objects.create(author)[1]}".encode()
    headers = [(b"authorization", token), (b"content-length", b"%d" % stated)]
    assert exchange(None, [piece(b"a", more=False)], headers=headers)[0] == status


@pytest.mark.parametrize(("size", "status"), [(MEGABYTE - 1000, 201), (10 * MEGABYTE, 413)])
def test_an_uploaded_blog_is_limited(threaded_db, admin, settings, monkeypatch, size, status):
    def upload(environ):
        environ["PATH_INFO"] = "/api/v1/imports/"
        WSGIHandler()(environ, lambda line, _: statuses.append(int(line[:3]))).close()
        return Streamed()

    monkeypatch.setattr(limits, "STAFF_BYTES", MEGABYTE)
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE, statuses = 1000, []
    file = SimpleUploadedFile("a.jsonl", b'{"id": 1, "title": "Rice"}'.ljust(size))
    token = f"Bearer {AuthToken.objects.create(admin)[1]}".encode()
    headers = [(b"authorization", token), (b"content-type", MULTIPART_CONTENT.encode())]
    front = exchange(upload, [piece(encode_multipart(BOUNDARY, {"file": file}), more=False)], headers=headers)[0]
    assert (front, statuses) == ((200, [status]) if status == 201 else (413, []))


def test_a_rendition_has_ten_minutes_and_twenty_times_its_length(tmp_path, monkeypatch):
    def endless(source, _output, time_limit, **_):
        allowed.append(time_limit)
        return run(source, ["-f", "null", "-"], before=["-re", "-stream_loop", "-1"], time_limit=0.2)

    video, run, allowed = probe(source := clips.make(tmp_path / "a.mp4")), ffmpeg.run, []
    target, output = convert.best_target(video), tmp_path / "b.mp4"
    assert convert.make_rendition(source, video, target, output).width == video.width
    monkeypatch.setattr(ffmpeg, "run", endless)
    with pytest.raises(InputError, match="longer than the limit"):
        convert.make_rendition(source, replace(video, seconds=3600), target, output)
    assert allowed == [600 + 20 * 3600]


@pytest.mark.parametrize("name", ["video.prepare", "video.add_rendition"])
def test_a_video_job_is_sent_with_a_day_to_run(name, monkeypatch):
    """That a worker stops a job at the limit that it was sent with is among the tests of jobs."""
    sent = []
    monkeypatch.setattr(celery.run_job, "apply_async", lambda arguments, **options: sent.append(arguments))
    celery.send(Job(pk=1, name=name, queue="video"))
    assert sent == [(1, 24 * 3600)]
