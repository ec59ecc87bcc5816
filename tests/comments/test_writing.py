import pytest
from django.test import Client

from comments.jobs import mine_post
from comments.models import MAX_TEXT_LENGTH, Comment, Report
from common.models import Job


def send(client, post, text="Lovely galangal", **fields):
    return client.post(f"/comments/on/{post.pk}/", {"text": text, **fields})


def page(client, post, query=""):
    return client.get(post.get_absolute_url() + query).text


@pytest.fixture
def one_window(monkeypatch):
    """Keeps a test's requests in one window of the rate limit."""
    monkeypatch.setattr("common.rates.time", type("Clock", (), {"time": staticmethod(lambda: 1e9)}))


def test_a_newcomers_first_comment_waits_and_only_they_see_it(client_for, post, reader):
    send(client_for(reader), post)
    assert post.comments.get().status == "pending"
    assert "Waiting for approval" in page(client_for(reader), post)
    assert "galangal" not in page(client_for(None), post)
    assert not mine_post.rows(post.pk).exists()


def test_a_regulars_comment_shows_at_once_even_on_a_cached_page(client_for, post, regular):
    page(client_for(None), post)
    send(client_for(regular), post)
    assert "Lovely galangal" in page(client_for(None), post)
    assert "1 comment<" in page(client_for(None), post)


def test_many_links_or_a_record_of_spam_make_a_regular_wait(client_for, post, regular, say):
    send(client_for(regular), post, "https://a.example https://b.example https://c.example")
    say("Junk", user=regular, status="spam")
    send(client_for(regular), post)
    assert post.comments.filter(status="pending").count() == 2


def test_a_guest_needs_no_token_and_always_waits(post):
    client = Client(enforce_csrf_checks=True)
    shown = client.get(post.get_absolute_url())
    assert "csrfmiddlewaretoken" not in shown.text
    assert not shown.cookies
    assert "once it is approved" in client.get(send(client, post, name="A guest").url).text
    assert (post.comments.get().status, post.comments.get().guest_name) == ("pending", "A guest")


def test_a_guests_form_comes_back_with_its_text_after_signing_in(post, regular):
    client = Client(enforce_csrf_checks=True)
    client.force_login(regular)
    url, fields = f"/comments/on/{post.pk}/", {"text": "Typed as a guest"}
    page = client.post(url, fields | {"name": "A guest"})
    assert "You have signed in as" in page.text and "Typed as a guest</textarea>" in page.text
    assert not post.comments.exists()
    client.post(url, fields | {"csrfmiddlewaretoken": page.cookies["csrftoken"].value})
    assert post.comments.get().author == regular


def test_another_site_cannot_comment_for_a_visitor(post, regular):
    client = Client(enforce_csrf_checks=True, headers={"Sec-Fetch-Site": "cross-site"})
    assert send(client, post, name="A guest").status_code == 403
    client.force_login(regular)
    assert send(client, post).status_code == 403
    assert not post.comments.exists()


def test_the_honeypot_drops_a_comment_quietly(client_for, post):
    assert send(client_for(None), post, name="Robot", subject="Offer").status_code == 302
    assert not post.comments.exists()


def test_the_rate_limit_keeps_what_was_typed(client_for, post, regular, author, one_window):
    client = client_for(regular)
    answers = [send(client, post, f"Thought number {n}") for n in range(7)]
    assert [answer.status_code for answer in answers] == [302] * 6 + [429]
    assert "Thought number 6</textarea>" in answers[-1].text
    assert {send(client_for(author), post, f"Answer {n}").status_code for n in range(8)} == {302}


@pytest.mark.parametrize(("length", "status"), [(0, 400), (MAX_TEXT_LENGTH, 302), (100 * MAX_TEXT_LENGTH, 400)])
def test_length_is_limited(client_for, post, regular, length, status):
    assert send(client_for(regular), post, "x" * length).status_code == status


def test_a_double_click_posts_once(client_for, post, regular):
    assert send(client_for(regular), post).url == send(client_for(regular), post).url
    assert post.comments.count() == 1


def test_closed_and_unpublished_posts_take_no_comments(client_for, make_post, regular):
    assert send(client_for(regular), make_post(comments_open=False)).status_code == 400
    assert send(client_for(regular), make_post(status="draft")).status_code == 404
    assert Comment.objects.count() == 1


def test_a_reply_joins_its_parents_thread_on_the_same_post(client_for, post, regular, say):
    first = say()
    second = say(parent=first)
    send(client_for(regular), post, parent=second.pk)
    reply = post.comments.get(author=regular)
    assert (reply.parent, reply.root, reply.root.reply_count) == (second, first, 2)
    for wrong in (regular.comments.exclude(post=post).get(), say(status="pending")):
        assert send(client_for(regular), post, "Again", parent=wrong.pk).status_code == 400


def test_only_its_writer_can_edit_a_comment(client_for, regular, reader, editor, say):
    comment = say("Frist", user=regular)
    for other in (reader, editor):
        assert client_for(other).post(f"/comments/{comment.pk}/edit/", {"text": "Mine now"}).status_code == 403
    client_for(regular).post(f"/comments/{comment.pk}/edit/", {"text": "First"})
    comment.refresh_from_db()
    assert (comment.text, comment.status, bool(comment.edited_at)) == ("First", "approved", True)


def test_editing_does_not_release_a_held_comment(client_for, regular, say):
    comment = say(user=regular, status="pending")
    client_for(regular).post(f"/comments/{comment.pk}/edit/", {"text": "Changed"})
    comment.refresh_from_db()
    assert (comment.text, comment.status) == ("Changed", "pending")


def test_deleting_keeps_other_peoples_replies(client_for, post, regular, reader, say):
    comment = say("My secret", user=regular)
    say("An answer", parent=comment)
    assert client_for(reader).post(f"/comments/{comment.pk}/delete/").status_code == 403
    client_for(regular).post(f"/comments/{comment.pk}/delete/")
    shown = page(client_for(None), post)
    assert ("My secret" in shown, "An answer" in shown, "was removed" in shown) == (False, True, True)


def test_deleting_an_account_erases_its_comments_and_reports_but_not_the_replies(client_for, post, regular, say):
    answer = say("An answer", parent=say("My secret", user=regular))
    Report.objects.create(comment=answer, reporter=regular, reason="Rude")
    regular.delete()
    post.refresh_from_db()
    assert set(Comment.objects.values_list("text", "author")) == {("", None), ("An answer", None)}
    assert (post.comment_count, Report.objects.count()) == (1, 0)
    assert "An answer" in page(client_for(None), post)


def test_approving_editing_and_removing_each_queue_one_shared_job(client_for, post, regular, author, say):
    comment = say(user=regular, status="pending")
    changes = [
        lambda: client_for(author).post("/studio/posts/comments/", {"approve": comment.pk}),
        lambda: client_for(regular).post(f"/comments/{comment.pk}/edit/", {"text": "Changed"}),
        lambda: client_for(regular).post(f"/comments/{comment.pk}/delete/"),
    ]
    for change in changes:
        Job.objects.all().delete()
        change()
        assert mine_post.rows(post.pk).count() == 1
    send(client_for(regular), post)
    assert mine_post.rows(post.pk).count() == 1
