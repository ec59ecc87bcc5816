"""A save writes what its person changed, and all typing that reaches the server can be recovered."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given
from hypothesis import strategies as st

from comments.moderation import set_open
from posts.engine.deltas import apply_delta, compute_delta
from posts.history import get_step_wording
from posts.models import Post
from posts.saving import save_post
from tests.posts.editor_tab import EditorTab
from tests.support.pictures import picture

TEXTS = st.text("ab ก\n", max_size=40)


@pytest.fixture
def open_tab(client_for, author):
    """Each call is a separate browser."""
    return lambda post=None, user=author: EditorTab(client_for(user), post)


@given(TEXTS, TEXTS)
def test_a_delta_rebuilds_the_older_text(newer, older):
    assert apply_delta(newer, compute_delta(newer, older)) == older


@pytest.mark.parametrize("is_opened_first", [True, False])
def test_typing_in_another_browser_is_offered_back_after_an_update(open_tab, make_post, is_opened_first):
    post = make_post(text="Rinse it.")
    phone, laptop = open_tab(post), open_tab(post)
    laptop.autosave(text="Rinse it. Then soak it overnight.")
    (phone if is_opened_first else phone.load()).press("Update", text="Wash it.")
    assert laptop.load().fields["text"] == "Wash it."
    assert "Then soak it overnight." in laptop.page
    laptop.load(f"?autosave={post.autosaves.get().pk}")
    assert [laptop.press("Update")["is_saved"] for _ in range(2)] == [False, True]
    assert (Post.objects.get().text, post.autosaves.count()) == ("Rinse it. Then soak it overnight.", 0)


def test_two_tabs_keep_separate_typing(open_tab, make_post):
    post = make_post()
    first = open_tab(post)
    second = EditorTab(first.client, post)
    first.autosave(text="First tab.")
    second.autosave(text="Second tab.")
    assert first.load().fields["text"] == "Second tab."
    assert "First tab." in first.page


def test_text_that_an_autosave_replaced_can_be_restored(open_tab):
    tab = open_tab()
    for text in ("Rinse the rice three times.", "x"):
        tab.autosave(text=text)
    earlier, _newest = Post.objects.get().revisions.order_by("pk")
    tab.client.post(f"{tab.url}revisions/{earlier.pk}/")
    assert tab.load().fields["text"] == "Rinse the rice three times."


@pytest.mark.parametrize("status", ["draft", "published"])
def test_ordinary_typing_stores_one_copy_and_small_deltas(open_tab, make_post, status):
    text = "Rinse the rice until the water runs clear. " * 100
    post = make_post(text=text, status=status)
    tab, typed = open_tab(post), []
    for index in range(12):
        text = f"{text[:-3]} and again {index}"  # three backspaces, then more words
        typed.append(text)
        tab.autosave(text=text)
    revision = post.revisions.get(is_autosave=True)
    assert [get_step_wording(revision, step)["text"] for step in range(12)] == typed
    assert len(str(revision.steps)) < len(text) / 2
    assert f"revisions/{revision.pk}/?page=1&amp;step=3" in tab.client.get(f"{tab.url}revisions/").text
    tab.client.post(f"{tab.url}revisions/{revision.pk}/", {"step": 3})
    assert Post.objects.get().text == typed[3]


def test_a_conflict_keeps_the_cover_and_the_fields_that_only_the_other_person_changed(open_tab, make_post, editor):
    post = make_post("Rice", "Rinse it.")
    tab = open_tab(post)
    open_tab(post, editor).press("Update", text="Soak it.", is_private="on")
    cover = SimpleUploadedFile("pot.png", picture().read())
    conflict = tab.press("Update", title="Jasmine rice", cover_file=cover)
    assert "Private: only you" in conflict["parts"]["notices"]
    assert tab.press("Update")["is_saved"]
    assert Post.objects.values_list("title", "text", "status").get() == ("Jasmine rice", "Soak it.", "private")
    assert Post.objects.get().cover.name.startswith("pot")


def test_a_rejected_save_keeps_the_cover(open_tab):
    tab = open_tab()
    cover = SimpleUploadedFile("pot.png", picture().read())
    assert not tab.press("Publish", published_at="0027-01-05T10:00", cover_file=cover)["is_saved"]
    tab.press("Publish", published_at="")
    assert Post.objects.public().get().cover.name.startswith("pot")


@pytest.mark.parametrize("status", ["published", "draft"])
def test_touching_only_a_tag_leaves_no_typing_and_causes_no_conflict(open_tab, make_post, editor, status):
    post = make_post(text="Old text.", status=status)
    authors_tab, editors_tab = open_tab(post), open_tab(post, editor)
    editors_tab.autosave(tag_choice="add tea")
    assert authors_tab.send("publish", text="New text.")["is_saved"]
    assert editors_tab.load().fields["text"] == "New text."
    assert "Old text." not in editors_tab.page


def test_comments_closed_meanwhile_stay_closed(open_tab, make_post, author):
    post = make_post()
    tab = open_tab(post)
    set_open(post, False)
    assert tab.press("Update", text="Changed.")["is_saved"]
    save_post(Post(**Post.objects.values().get() | {"comments_open": True}), author, changes={"title": "Read before"})
    assert not Post.objects.get().comments_open


def test_a_setting_can_be_changed_back_after_an_autosave(open_tab):
    tab = open_tab()
    tab.autosave(comments_open="", is_private="on")
    assert tab.load().fields["is_private"]
    tab.autosave(comments_open="on")
    tab.autosave(comments_open="")
    tab.press("Publish", comments_open="on", is_private="")
    assert Post.objects.public().get().comments_open


def test_a_lost_response_causes_no_duplicate_and_no_conflict(open_tab):
    tab = open_tab()
    tab.send("autosave", is_response_lost=True, text="Rinse")
    tab.send("publish", is_response_lost=True, text="Rinse it.", is_private="on")
    assert tab.press("Publish")["is_saved"]
    tab.send("publish", is_response_lost=True, is_private="")
    tab.press("Update", is_private="on")
    assert Post.objects.values_list("text", "status").get() == ("Rinse it.", "private")


def test_an_invalid_date_does_not_stop_autosave(open_tab):
    assert open_tab().autosave(text="Rinse it.", published_at="incomplete")["is_applied"]
    assert Post.objects.get().text == "Rinse it."


def test_privacy_survives_the_bin_and_a_return_to_draft(open_tab, make_post):
    post = make_post(status="private")
    tab = open_tab(post)
    tab.client.post("/studio/posts/", {"ids": post.pk, "action": "bin"})
    assert tab.load().press("Restore as a draft")["status"] == "private"
    assert tab.press("Back to draft")["status"] == "draft"
    assert tab.load().press("Publish")["status"] == "private"


def test_restoring_from_a_stale_page_is_rejected(open_tab, make_post, editor):
    post = make_post(text="One.")
    tab = open_tab(post)
    open_tab(post, editor).press("Update", text="Two.")
    url = f"{tab.url}revisions/{post.revisions.earliest('pk').pk}/"
    assert "Not restored" in tab.client.post(url, {"version": 1}, follow=True).text
    assert Post.objects.get().text == "Two."


def test_a_conflict_names_a_withdrawal_and_a_new_cover(open_tab, make_post, editor):
    post = make_post()
    tab = open_tab(post)
    open_tab(post, editor).press("Back to draft", cover_file=SimpleUploadedFile("pot.png", picture().read()))
    notices = tab.press("Update", text="Changed.")["parts"]["notices"]
    assert "Its status has changed to “Draft”" in notices
    assert "<li>Cover image</li>" in notices
