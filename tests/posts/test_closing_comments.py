"""Closing comments from the moderation queue, while an API client or an editor page holds the post."""

import pytest

from comments.moderation import set_open
from posts.models import Post
from tests.posts.editor_tab import EditorTab


def test_an_api_client_that_read_the_post_earlier_cannot_reopen_comments(make_post, api_for, client_for, author):
    post, api = make_post(), api_for(author)
    url = f"/api/v1/posts/{post.pk}/"

    def read_fields():
        return {name: value for name, value in api.get(url).json().items() if name in ("version", "comments_open")}

    stale_fields = read_fields()
    client_for(author).post(f"/studio/posts/{post.pk}/comments/open/", {"open": "no"})
    assert api.patch(url, stale_fields | {"text": "Changed."}).status_code == 409
    assert not Post.objects.get().comments_open
    assert api.patch(url, read_fields() | {"comments_open": True}).json()["comments_open"]


@pytest.mark.parametrize("status", ["draft", "published"])
def test_closing_and_reopening_comments_causes_no_conflict_in_the_editor(make_post, client_for, author, status):
    post = make_post(status=status)
    tab = EditorTab(client_for(author), post)
    for is_open in (False, True, False):
        set_open(post, is_open)
        assert tab.autosave(text=f"{tab.fields['text']} More.")["status_code"] == 200
    assert tab.send("publish")["is_saved"]
    assert Post.objects.values_list("text", "comments_open").get() == ("Some text. More. More. More.", False)


def test_closing_comments_hides_no_withdrawal_from_an_open_editor(make_post, client_for, author, editor):
    post = make_post()
    tab = EditorTab(client_for(author), post)
    EditorTab(client_for(editor), post).press("Back to draft")
    set_open(post, False)
    assert not tab.press("Update", text="Changed.")["is_saved"]
    assert Post.objects.get().status == "draft"
