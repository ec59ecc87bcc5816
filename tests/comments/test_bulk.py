import random
from datetime import UTC, datetime

import pytest
from django.db import connection

from comments.bulk import export_comments, import_comments
from comments.engine.records import Remark, remark_to_json, remarks_from_json
from comments.jobs import mine_post
from comments.models import Comment
from common.models import Job


def by_key(post):
    return {comment.key: comment for comment in post.comments.all()}


def test_it_imports_threads_dates_guests_and_statuses(make_post):
    post, day = make_post(), datetime(2020, 5, 1, tzinfo=UTC)
    remarks = [
        Remark("A reply to the reply", "c", "b"),
        Remark("First", "a", author="Guest one", url="https://example.org/", date=day),
        Remark("A reply", "b", "a", url="javascript:alert(1)"),
        Remark("Waits", "d", "a", status="pending"),
        Remark("Linked to this", "e", is_pingback=True),
        Remark("  "),
    ]
    assert import_comments({post.pk: remarks}) == 5
    a, b, c, d, e = (by_key(post)[key] for key in "abcde")
    assert (a.author_name, a.guest_url, a.created_at, a.reply_count) == ("Guest one", "https://example.org/", day, 2)
    assert (b.parent, b.root, b.guest_url, c.parent, c.root) == (a, a, "", b, a)
    assert (d.status, e.is_pingback) == ("pending", True)
    post.refresh_from_db()
    assert post.comment_count == 4
    assert mine_post.rows(post.pk).count() == 1


def test_a_large_import_does_not_flood_the_queue(make_post, monkeypatch):
    monkeypatch.setattr("comments.bulk.POSTS_MINED", 3)
    for _ in range(3):
        import_comments({make_post().pk: [Remark("Hello")] for _ in range(2)})
    assert Job.objects.filter(name=mine_post.name).count() == 3


def test_importing_twice_adds_nothing_and_keeps_twins(make_post):
    post, remarks = make_post(), [Remark("Same"), Remark("Same"), Remark("One", "1"), Remark("Another", "1")]
    assert [import_comments({post.pk: remarks}) for _ in range(2)] == [4, 0]


def test_a_later_import_can_answer_an_earlier_one(make_post):
    post = make_post()
    import_comments({post.pk: [Remark("First", "a"), Remark("Second", "b", "a")]})
    import_comments({post.pk: [Remark("Third", "c", "b")]})
    assert by_key(post)["c"].root == by_key(post)["a"]


def test_any_tangle_of_parents_becomes_a_forest(make_post):
    chance = random.Random(0)
    for _ in range(20):
        post = make_post()
        import_comments({post.pk: [Remark(f"Text {n}", str(n), str(chance.randrange(14))) for n in range(12)]})
        comments = post.comments.in_bulk()
        assert len(comments) == 12
        for comment in comments.values():
            top = comment
            for _ in comments:
                top = comments.get(top.parent_id, top)
            assert (top.parent_id, top.pk) == (None, comment.root_id or comment.pk)


def test_a_very_deep_chain_is_one_thread(make_post):
    post = make_post()
    import_comments({post.pk: [Remark("Again", str(n), str(n + 1)) for n in range(3000)]})
    assert post.comments.get(root=None).reply_count == 2999
    post.delete()
    assert not Comment.objects.exists()


def test_an_export_reads_back_the_same(make_post, reader):
    first, second = make_post(), make_post()
    remarks = [Remark("", "a", status="deleted"), Remark("Still here", "b", "a", "Guest", "g@example.org")]
    import_comments({first.pk: [*remarks, Remark("", "c", status="deleted")]})
    Comment.objects.create(post=first, author=reader, text="Mine", status="approved")
    exported = export_comments([first.pk])[first.pk]
    lines = remarks_from_json([remark_to_json(remark) for remark in exported])
    assert import_comments({first.pk: lines, second.pk: lines}) == 3
    assert export_comments([second.pk])[second.pk] == exported
    assert second.comments.get(text="Mine").author == reader


def test_a_username_alone_does_not_claim_an_account(make_post, reader):
    post = make_post()
    import_comments({post.pk: [Remark("Hello", author="Someone", username="reader", email="other@example.org")]})
    assert post.comments.get().author is None


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL plans by its statistics")
def test_counting_a_threads_replies_does_not_read_other_threads(db):
    assert "comment_by_root (root_id=?)" in Comment.objects.approved().filter(root=1).explain()


def test_deleted_and_empty_comments_are_stored_without_content_and_keep_their_replies(make_post):
    post = make_post()
    remarks = [
        Remark("Regretted", "a", author="Someone", status="deleted"),
        Remark(" ", "b", "a"),
        Remark("Yes", "c", "b"),
    ]
    import_comments({post.pk: remarks})
    assert list(post.comments.order_by("key").values_list("text", "guest_name", "status", "parent__key")) == [
        ("", "", "deleted", None),
        ("", "", "deleted", "a"),
        ("Yes", "", "approved", "b"),
    ]
