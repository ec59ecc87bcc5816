"""A write is checked against the version of the comment that its sender saw."""

import re

import pytest

from comments.models import Comment, Report

QUEUE = "/studio/posts/comments/"
COMMENTS = "/api/v1/comments/"


def get_hidden_fields(client, url, **query):
    html = client.get(url, query).text
    return dict(re.findall(r'type="hidden" name="(version[-\d]*|last_report)" value="([^"]*)"', html))


@pytest.fixture
def waiting(say, reader):
    return say("Polite words", user=reader, status="pending")


@pytest.fixture
def edit(api_for, reader):
    return lambda comment, **fields: api_for(reader).put(f"{COMMENTS}{comment.pk}/", {"text": "Rude words"} | fields)


@pytest.mark.parametrize("action", ["approve", "spam", "delete"])
@pytest.mark.parametrize("is_bulk", [False, True])
def test_an_edited_comment_is_shown_again_instead_of_moderated(
    client_for, post, author, waiting, edit, action, is_bulk
):
    client, url = client_for(author), f"/studio/posts/{post.pk}/comments/" if is_bulk else QUEUE
    form = get_hidden_fields(client, url) | ({"action": action, "ids": waiting.pk} if is_bulk else {action: waiting.pk})
    edit(waiting)
    html = client.post(f"{url}?q=Polite", form, follow=True).text
    assert "Changed since you read it" in html and "Rude words" in html
    assert post.comments.get().status == "pending"
    client.post(url, form | get_hidden_fields(client, url))
    assert post.comments.get().status != "pending"


def test_a_colleagues_different_decision_is_a_conflict_and_the_same_one_is_not(client_for, author, editor, waiting):
    client = client_for(author)
    fields = get_hidden_fields(client, QUEUE)
    client_for(editor).post(QUEUE, fields | {"spam": waiting.pk})
    assert "Changed since you read it" in client.post(QUEUE, fields | {"approve": waiting.pk}, follow=True).text
    assert Comment.objects.get().status == "spam"
    assert "Done for 1 comment." in client.post(QUEUE, fields | {"spam": waiting.pk}, follow=True).text


def test_keep_clears_only_the_reports_that_were_shown(client_for, say, author, reader, other_author):
    comment, client = say("Borderline"), client_for(author)
    for user in (reader, other_author):
        client_for(user).post(f"/comments/{comment.pk}/report/", {"reason": "Dull"})
    fields = get_hidden_fields(client, QUEUE)
    client_for(reader).post(f"/comments/{comment.pk}/report/", {"reason": "It names my street"})
    client.post(QUEUE, fields | {"approve": comment.pk})
    assert Report.objects.get().reason == "It names my street"


def test_delete_under_a_post_shows_an_edited_comment_again(client_for, post, say, author, reader, edit):
    comment, client = say("Polite words", user=reader), client_for(author)
    fields = get_hidden_fields(client, post.get_absolute_url())
    edit(comment)
    html = client.post(f"/comments/{comment.pk}/delete/", fields, follow=True).text
    assert "so it was not deleted" in html and "Rude words" in html
    client.post(f"/comments/{comment.pk}/delete/", get_hidden_fields(client, post.get_absolute_url()))
    assert post.comments.get().status == "deleted"


@pytest.mark.parametrize("sends_versions", [False, True])
def test_the_api_skips_and_returns_an_edited_comment(api_for, post, say, author, waiting, edit, sends_versions):
    api, other = api_for(author), say("Other words", status="pending")
    versions = {entry["id"]: entry["version"] for entry in api.get(COMMENTS).json()["results"]}
    edit(waiting)
    body = {"ids": list(versions), "action": "approve", "versions": versions if sends_versions else {}}
    response = api.post(f"{COMMENTS}moderate/", body)
    [changed] = response.json()["changed"]
    assert (response.status_code, response.json()["count"], changed["text"]) == (409, 1, "Rude words")
    assert list(post.comments.approved()) == [other]
    body = {"ids": [waiting.pk], "action": "approve", "versions": {waiting.pk: changed["version"]}}
    assert api.post(f"{COMMENTS}moderate/", body).json() == {"count": 1}


def test_a_writer_conflicts_with_their_own_edit_but_not_with_an_approval(api_for, author, reader, waiting, edit):
    version, url = waiting.version, f"{COMMENTS}{waiting.pk}/"
    api_for(author).post(f"{COMMENTS}moderate/", {"ids": [waiting.pk], "action": "approve"})
    edited = edit(waiting, version=version).json()
    assert edit(waiting, version=version, text="From a stale tab").status_code == 409
    assert api_for(reader).delete(f"{url}?version={version}").status_code == 409
    assert Comment.objects.get().text == "Rude words"
    assert api_for(reader).delete(f"{url}?version={edited['version']}").status_code == 204
