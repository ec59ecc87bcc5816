from datetime import timedelta

import pytest
from django.utils import timezone

from posts.models import Post
from tests.posts.editor_tab import EditorTab


@pytest.fixture
def submit(client_for, author):
    def submit(post=None, action="publish", user=author, **fields):
        url = f"/studio/posts/{post.pk}/" if post else "/studio/posts/new/"
        form = {"title": "Rice", "text": "Rinse it.", "version": post.version if post else 1, "action": action}
        return client_for(user).post(url, form | fields)

    return submit


def test_publishing_leads_to_the_post(submit):
    assert submit().headers["Location"] == "/posts/rice/"


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"action": "draft"}, "draft"),
        ({"action": "autosave"}, "draft"),
        ({"is_private": "on"}, "private"),
        ({"action": "draft", "is_private": "on"}, "private"),
        ({"published_at": f"{timezone.now() + timedelta(days=2):%Y-%m-%dT%H:%M}"}, "scheduled"),
    ],
)
def test_other_saves_are_not_public(submit, fields, status):
    submit(**fields)
    assert Post.objects.get().status == status


def test_a_drafts_address_follows_its_title(submit, client_for, author):
    submit(action="autosave", title="Ri")
    post = Post.objects.get()
    assert client_for(author).get(f"/studio/posts/{post.pk}/").context["form"]["slug"].value() == ""
    assert submit(post, title="Rice at home").headers["Location"] == "/posts/rice-at-home/"


def test_autosave_keeps_typing_on_a_public_post_aside(submit, make_post, client_for, author):
    post = make_post(text="Finished.")
    submit(post, "autosave", text="Half a sen")
    assert Post.objects.get().text == "Finished."
    client = client_for(author)
    tab = EditorTab(client, post)
    assert tab.fields["text"] == "Half a sen"
    client.post(f"{tab.url}discard/", {"autosave": tab.fields["loaded_autosave"]})
    assert "Half a sen" not in tab.load().page
    assert "Half a sen" in client.get(f"{tab.url}revisions/").text


def test_a_conflict_shows_both_versions_and_loses_neither(submit, make_post, editor):
    post = make_post(text="Rinse it.")
    submit(post, user=editor, text="Soak it.")
    refused = submit(post, text="Steam it.")
    assert refused.status_code == 409
    assert "<del>Soak </del><ins>Steam </ins>" in refused.text
    assert "data-autosave" not in refused.text
    assert Post.objects.get().text == "Soak it."

    submit(post, text="Steam it.", version=refused.context["form"]["version"].value())
    history = list(post.revisions.order_by("pk").values_list("text", "is_applied"))
    assert history == [("Rinse it.", True), ("Soak it.", True), ("Steam it.", False), ("Steam it.", True)]


def test_kept_typing_cannot_later_overwrite_a_colleague_unseen(submit, make_post, editor, client_for, author):
    post = make_post(status="draft")
    submit(post, "draft", user=editor, text="Theirs.")
    assert submit(post, "autosave", text="Mine.").status_code == 409
    form = client_for(author).get(f"/studio/posts/{post.pk}/?autosave={post.autosaves.get().pk}").context["form"]
    assert form["text"].value() == "Mine."
    assert submit(post, "draft", text="Mine.", version=form["version"].value()).status_code == 409


def test_a_stale_tab_is_told_that_its_draft_was_published(submit, make_post):
    post = make_post(status="draft")
    submit(post, text="Finished.")
    assert submit(post, "autosave", text="Old tab.").status_code == 409
    assert post.autosaves.get().text == "Old tab."


def test_a_refused_save_keeps_the_typing(submit):
    refused = submit(text="Keep me. " + "<div>" * 500)
    assert refused.status_code == 400
    assert "more than 200 deep" in refused.text
    assert "Keep me." in refused.text


def test_autosaves_share_a_revision_and_an_old_one_can_be_restored(submit, client_for, author):
    submit(action="draft", text="One.")
    for text in ("Two.", "Three."):
        submit(Post.objects.get(), "autosave", text=text)
    post = Post.objects.get()
    first, _second = post.revisions.order_by("pk")
    client = client_for(author)
    assert "<del>One.</del><ins>Three.</ins>" in client.get(f"/studio/posts/{post.pk}/revisions/").text
    client.post(f"/studio/posts/{post.pk}/revisions/{first.pk}/")
    assert list(post.revisions.order_by("pk").values_list("text", flat=True)) == ["One.", "Three.", "One."]


def test_a_restored_revision_is_not_hidden_by_kept_typing(submit, make_post, client_for, author):
    post = make_post(text="One.")
    submit(post, text="Two.")
    submit(Post.objects.get(), "autosave", text="Typed.")
    first = post.revisions.earliest("pk")
    editor = client_for(author).post(f"/studio/posts/{post.pk}/revisions/{first.pk}/", follow=True)
    assert editor.context["form"]["text"].value() == "One."
    assert post.revisions.filter(text="Typed.").exists()


def test_only_editors_make_pages(client_for, author, editor):
    for user in (author, editor):
        client_for(user).post("/studio/posts/new/?kind=page", {"title": "About", "version": 1, "action": "publish"})
    assert dict(Post.objects.values_list("author__username", "kind")) == {"author": "article", "editor": "page"}
