"""The front, with the real server before it."""

import random
import socket
from contextlib import ExitStack

import httpx
import psutil
import pytest
from django.core.files.base import ContentFile
from knox.models import AuthToken

from posts.uploads.storing import store_attachment
from posts.video.models import Transfer
from tests.support.processes import database_under_test, running_site, wait_for

MEGABYTE = 2**20
VIDEO_START = b"\0\0\0\x18ftypisom"


@pytest.fixture
def site(transactional_db):
    with (
        running_site(command="serve", DATABASE_URL=database_under_test()) as site,
        httpx.Client(base_url=site.url, trust_env=False, timeout=60) as site.client,
    ):
        yield site


def start_request(site, line, *headers):
    connection = socket.create_connection(("127.0.0.1", httpx.URL(site.url).port), timeout=60)
    connection.sendall("\r\n".join([f"{line} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode())
    return connection


def web_process(site):
    return max(psutil.Process(site.pid).children(), key=lambda child: child.memory_info().rss)


def publish_file(make_post, author, content):
    address = store_attachment(ContentFile(content), "file.mp4", author).get_absolute_url()
    make_post(text=f"[file]({address})")
    return address


def begin_upload(site, make_post, author, size):
    site.client.headers["Authorization"] = f"Bearer {AuthToken.objects.create(author)[1]}"
    uploads = f"/api/v1/posts/{make_post(kind='video').pk}/video/upload/"
    return f"{uploads}{site.client.post(uploads, json={'name': 'a.mp4', 'size': size}).json()['id']}/bytes"


def test_pages_and_files_pass_through_whole(site, make_post, author):
    assert "ข้าวซอย" in site.client.get(make_post("ข้าวซอย").get_absolute_url()).text
    content = random.Random(1).randbytes(3 * MEGABYTE + 1)
    address = publish_file(make_post, author, content)
    assert site.client.get(address).content == content
    for first, last in ((0, 1), (5, 2 * MEGABYTE)):
        answer = site.client.get(address, headers={"Range": f"bytes={first}-{last}"})
        assert (answer.status_code, answer.content) == (206, content[first : last + 1])
    head = site.client.head(address)
    assert (head.content, int(head.headers["Content-Length"])) == (b"", len(content))


def test_stalled_transfers_hold_no_thread_and_leave_nothing_open(site, make_post, author):
    address = publish_file(make_post, author, bytes(64 * MEGABYTE))
    piece = begin_upload(site, make_post, author, MEGABYTE)
    token = f"Authorization: {site.client.headers['Authorization']}"
    with ExitStack() as stalled:
        for _ in range(20):  # more than there are threads of either kind
            assert stalled.enter_context(start_request(site, f"GET {address}")).recv(12) == b"HTTP/1.1 200"
            upload = stalled.enter_context(start_request(site, f"PUT {piece}", token, f"Content-Length: {MEGABYTE}"))
            upload.sendall(VIDEO_START.ljust(MEGABYTE // 2))
        assert site.client.get("/").status_code == 200
        assert len(site.client.get(address, headers={"Range": f"bytes=-{MEGABYTE}"}).content) == MEGABYTE
    wait_for(lambda: not any("/uploads/" in file.path for file in web_process(site).open_files()))
    assert Transfer.objects.get().received == 0


def test_large_bodies_are_for_staff_and_stay_out_of_memory(site, make_post, author, reader):
    def megabytes(count):
        return (VIDEO_START.ljust(MEGABYTE) for _ in range(count))

    def refusal(size, *headers):
        with start_request(site, "POST /api/v1/posts/", f"Content-Length: {size}", *headers) as connection:
            return connection.makefile("rb").read().decode()

    assert site.client.post("/accounts/login/", content=megabytes(16)).status_code == 403  # by Django, for its token
    assert "limit of 16 MB" in refusal(17 * MEGABYTE)
    assert "limit of 16 MB" in refusal(17 * MEGABYTE, "Authorization: Bearer wrong")
    assert "limit of 16 MB" in refusal(17 * MEGABYTE, f"Authorization: Bearer {AuthToken.objects.create(reader)[1]}")
    piece = begin_upload(site, make_post, author, 200 * MEGABYTE)
    assert "limit of 4,097 MB" in refusal(2**40, f"Authorization: {site.client.headers['Authorization']}")
    before = web_process(site).memory_info().rss
    assert site.client.put(piece, content=megabytes(200)).json()["received"] == 200 * MEGABYTE
    assert web_process(site).memory_info().rss - before < 100 * MEGABYTE
