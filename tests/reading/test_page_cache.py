"""The cache stands aside inside a transaction, so these tests commit."""

import gzip
import re
import threading

import pytest
from django.db import connection, connections, transaction
from django.test.utils import CaptureQueriesContext

from common.models import Job
from common.pagecache import Page, PageStore
from common.pageversion import current_version, watched_tables
from posts.models import Post
from posts.reading.views import lists
from tests.support.processes import database_under_test, manage
from tests.support.taxonomy import select, titles

pytestmark = pytest.mark.django_db(transaction=True)

PAGES = (
    "/ /posts/a/ /posts/v/ /tags/ /tags/food/ /authors/author/ /videos/ /archive/ /feed/ /sitemap.xml /search/?q=mango"
)


def in_another_connection(work):
    thread = threading.Thread(target=lambda: (work(), connections.close_all()))
    thread.start()
    thread.join()


def test_every_readers_page_is_stored_and_reads_only_watched_tables(get, make_post, django_assert_num_queries):
    make_post("A", tags=["Mango"], comment_count=1)
    make_post("V", kind="video")
    for path in PAGES.split():
        with CaptureQueriesContext(connection) as queries:
            first = get(path)
        read = set(re.findall(r'(?:FROM|JOIN) "(\w+)"', " ".join(query["sql"] for query in queries)))
        assert read <= watched_tables(), path
        with django_assert_num_queries(1):
            again = get(path)
        assert (again.status_code, again.content, again.headers) == (200, first.content, first.headers), path


def test_a_bulk_write_by_another_process_shows_at_once(get, make_post):
    make_post("Before")
    assert titles(get("/")) == ["Before"]
    manage("shell", "-c", "Post.objects.update(title='After')", DATABASE_URL=database_under_test())
    assert titles(get("/")) == ["After"]


def test_a_write_during_rendering_is_not_hidden(get, make_post, monkeypatch):
    make_post("Before")
    load_cards = lists.load_cards

    def load_then_write(ids):
        cards = load_cards(ids)
        in_another_connection(lambda: Post.objects.update(title="After"))
        return cards

    with monkeypatch.context() as patch:
        patch.setattr(lists, "load_cards", load_then_write)
        assert titles(get("/")) == ["Before"]
    assert titles(get("/")) == ["After"]


def test_the_version_moves_at_commit_and_not_for_rollbacks_or_jobs(make_post):
    make_post()
    seen = [current_version()]
    with transaction.atomic():
        Post.objects.update(title="Never")
        transaction.set_rollback(True)
    Job.objects.all().delete()
    with transaction.atomic():
        Post.objects.update(title="Soon")
        in_another_connection(lambda: seen.append(current_version()))
    assert seen[0] == seen[1] != current_version()


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer at a time.")
def test_writers_do_not_wait_for_one_another_on_postgresql(make_post):
    first, second = make_post(), make_post()
    with transaction.atomic():
        Post.objects.filter(pk=first.pk).update(title="Slow")
        seen = []
        in_another_connection(
            lambda: (Post.objects.filter(pk=second.pk).update(title="x"), seen.append(current_version()))
        )
    assert seen[0] != current_version()


def test_a_signed_in_page_is_neither_stored_nor_served_from_the_store(get, make_post, author):
    make_post("Public")
    make_post("Plans", status="draft")
    client = get.__self__  # one client is one web process, with one store
    assert not select(get("/posts/public/"), "//a[.='Edit']")
    client.force_login(author)
    assert select(get("/posts/public/"), "//a[.='Edit']")
    assert get("/posts/plans/").status_code == 200
    client.cookies.clear()
    assert get("/posts/plans/").status_code == 404
    assert not select(get("/posts/public/"), "//a[.='Edit']")


def test_each_language_syntax_and_host_gets_its_own_page(get):
    for _twice in range(2):
        assert select(get("/tags/mango/"), "//h1") == ["Mango"]
        assert select(get("/tags/mango/", headers={"Accept-Language": "th"}), "//h1") == ["มะม่วง"]
        assert get("/tags/mango/", headers={"Accept": "text/turtle"})["Content-Type"].startswith("text/turtle")
        assert b"http://localhost/tags/mango/" in get("/tags/mango/", headers={"Host": "localhost"}).content
    assert {"Accept", "Accept-Language", "Accept-Encoding", "Cookie"} <= set(get("/tags/mango/")["Vary"].split(", "))


@pytest.mark.parametrize("path", ["/", "/feed/", "/api/v1/posts/"])
def test_answers_are_compressed_and_conditional(get, make_post, path):
    make_post("Before")
    zipped = get(path, headers={"Accept-Encoding": "gzip"})
    assert gzip.decompress(zipped.content) == get(path).content
    asking = {"Accept-Encoding": "gzip", "If-None-Match": zipped["ETag"]}
    assert get(path, headers=asking).status_code == 304
    Post.objects.update(title="After")
    assert get(path, headers=asking).status_code == 200


def test_the_store_keeps_the_pages_read_last_within_its_size():
    store = PageStore(max_bytes=100)
    store.get(1, "home")
    store.put(1, "home", Page({}, b"", 20))
    store.put(1, "huge", Page({}, b"", 90))
    for key in range(50):
        store.put(1, key, Page({}, b"", 20))
        assert store.get(1, "home")
    assert [key for key in ["huge", *range(50)] if store.get(1, key)] == [46, 47, 48, 49]
