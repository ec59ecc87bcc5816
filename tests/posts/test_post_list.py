import pytest

from ontology_admin.models import Concept
from posts.models import Post
from posts.saving import save_post
from tests.posts.editor_tab import read_fields


@pytest.fixture
def act(client_for, author):
    def act(action, *posts, **fields):
        form = {"action": action, "ids": [post.pk for post in posts], **fields}
        return client_for(author).post("/studio/posts/", form, follow=True)

    return act


def test_bulk_tagging_touches_only_ones_own_posts(act, make_post, other_author):
    posts = [make_post(), make_post(), make_post(author=other_author)]
    act("add_tag", *posts, tag="Bangkok, Thailand")
    assert [[tag.name for tag in post.tags.all()] for post in posts] == [["Bangkok, Thailand"]] * 2 + [[]]
    act("remove_tag", posts[0], tag="bangkok, thailand")
    assert [post.tags.count() for post in posts] == [0, 1, 0]


def test_a_post_is_deleted_only_from_the_bin(act, make_post, client):
    post = make_post()
    assert "Only a post in the bin" in act("delete", post).text
    act("bin", post)
    assert client.get(post.get_absolute_url()).status_code == 404
    act("draft", post)
    assert Post.objects.get().status == "draft"
    act("bin", post)
    act("delete", post)
    assert not Post.objects.exists()


def test_the_list_filters_with_a_fixed_number_of_queries(make_post, client_for, author, django_assert_max_num_queries):
    for number in range(20):
        make_post(f"Tea {number}", tags=["tea", f"kind {number}"])
    make_post("Coffee", status="draft")
    client = client_for(author)
    with django_assert_max_num_queries(10):
        assert len(client.get("/studio/posts/?q=TEA").context["posts"]) == 20
    assert [post.title for post in client.get("/studio/posts/?status=draft").context["posts"]] == ["Coffee"]


def test_publishing_in_bulk_gives_away_no_private_or_binned_post(act, make_post):
    page = act("publish", *(make_post(status, status=status) for status in ("draft", "private", "binned")))
    assert [post.title for post in Post.objects.public()] == ["draft"]
    assert "1 post changed" in page.text
    assert "Only drafts were published" in page.text


def test_bulk_tagging_passes_over_pages_and_invents_no_tag_for_them(act, make_post):
    assert "0 posts changed" in act("add_tag", make_post(kind="page"), tag="Oolong").text
    assert not Concept.objects.exists()


def test_the_count_is_of_posts_that_really_changed(act, make_post):
    posts = [make_post(tags=["tea"]), make_post(), make_post(status="draft")]
    assert "0 posts changed" in act("remove_tag", *posts, tag="coffee").text
    assert "2 posts changed" in act("add_tag", *posts, tag="tea").text
    assert "3 posts changed" in act("remove_tag", *posts, tag="tea").text
    assert "2 posts changed" in act("draft", *posts).text


def test_a_private_post_comes_back_from_the_bin_as_private(act, make_post):
    post = make_post(status="private")
    for action in ("bin", "draft"):
        act(action, post)
    assert Post.objects.get().status == "private"


def test_a_post_saved_since_the_list_was_opened_is_not_published(act, make_post, client_for, author, editor):
    post = make_post("Plans", status="draft")
    fields = read_fields(client_for(author).get("/studio/posts/").text)
    save_post(post, editor, changes={"text": "Not checked yet."})
    page = act("publish", post, **{f"version-{post.pk}": fields[f"version-{post.pk}"]})
    assert "after you opened this list: Plans" in page.text
    assert not Post.objects.public().exists()
