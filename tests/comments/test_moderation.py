import pytest

from comments.models import Comment, Report

QUEUE = "/studio/posts/comments/"


def test_authors_see_their_own_posts_comments_and_editors_all(client_for, say, author, other_author, editor, reader):
    say("Please let me in", status="pending")
    seen = [user for user in (author, other_author, editor) if "let me in" in client_for(user).get(QUEUE).text]
    assert seen == [author, editor]
    assert client_for(reader).get(QUEUE).status_code == 403


@pytest.mark.parametrize(
    ("action", "status", "count"),
    [("approve", "approved", 3), ("hold", "pending", 1), ("spam", "spam", 1), ("delete", "deleted", 1)],
)
def test_a_bulk_action_changes_the_ticked_comments(client_for, post, say, author, action, status, count):
    root = say()
    ticked = [say(parent=root, status="pending").pk, say(parent=root).pk]
    client_for(author).post(QUEUE, {"action": action, "ids": ticked})
    post.refresh_from_db()
    root.refresh_from_db()
    assert {comment.status for comment in Comment.objects.filter(pk__in=ticked)} == {status}
    assert (post.comment_count, root.reply_count, root.status) == (count, count - 1, "approved")


def test_another_author_cannot_moderate(client_for, post, say, other_author):
    comment, client = say(status="pending"), client_for(other_author)
    client.post(QUEUE, {"approve": comment.pk})
    assert post.comments.get().status == "pending"
    for path in ("comments/", "comments/open/", "comments/import/", "viewers/"):
        assert client.post(f"/studio/posts/{post.pk}/{path}").status_code == 404


def test_a_deleted_comment_cannot_be_approved(client_for, post, say, author):
    comment = say()
    for action in ("delete", "approve"):
        client_for(author).post(QUEUE, {action: comment.pk})
    assert post.comments.get().status == "deleted"


def test_ticking_nothing_says_so(client_for, author):
    assert "Choose from 1" in client_for(author).post(QUEUE, {"action": "approve"}, follow=True).text


def test_a_report_reaches_the_queue_once_and_a_decision_clears_it(client_for, say, author, reader):
    comment = say("Borderline")
    for reason in ("Rude", "Very rude"):
        client_for(reader).post(f"/comments/{comment.pk}/report/", {"reason": reason})
    assert "Reported by reader: Very rude" in client_for(author).get(QUEUE).text
    assert Report.objects.count() == 1
    client_for(author).post(QUEUE, {"approve": comment.pk})
    assert not Report.objects.exists()


def test_the_queue_can_be_searched(client_for, say, author):
    say("About mango")
    say("About durian")
    found = client_for(author).get(QUEUE, {"q": "MANGO"}).text
    assert ("About mango" in found, "About durian" in found) == (True, False)


def test_closing_keeps_the_comments_and_removes_the_form(client_for, post, say, author):
    say("Still here")
    for choice, has_form in (("no", False), ("yes", True)):
        client_for(author).post(f"/studio/posts/{post.pk}/comments/open/", {"open": choice})
        shown = client_for(None).get(post.get_absolute_url()).text
        assert ("Still here" in shown, "Post comment" in shown) == (True, has_form)


def test_the_queues_cost_does_not_grow_with_its_length(client_for, say, author, regular, django_assert_max_num_queries):
    for _ in range(30):
        say(user=regular, parent=say(), status="pending")
    client = client_for(author)
    with django_assert_max_num_queries(22):
        assert client.get(QUEUE).text.count('name="approve"') == 30
