from datetime import UTC, datetime
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from blogsite.transfer import writing
from blogsite.transfer.importing import import_posts
from comments.models import Comment
from common.errors import InputError
from common.models import Job, User
from ontology_admin.concepts import resolve_tags
from ontology_admin.models import Concept, Edge
from posts.models import Post
from tests.transfer.samples import category, comment, filed, ghost, item, jsonl, wxr

pytestmark = pytest.mark.django_db
RICE = {"id": "a1", "title": "Rice", "text": "*Boil*", "date": "2024-05-01", "domain": "food", "comments": ["Good"]}


def command(*arguments):
    output = StringIO()
    call_command("import_posts", *arguments, stdout=output, stderr=StringIO())
    return output.getvalue()


def sizes():
    return [model.objects.count() for model in (Post, Comment, Concept, Edge, User, Job)]


def test_it_imports_a_line_as_the_format_says(tmp_path):
    assert "Imported 1 post" in command(
        jsonl(tmp_path, RICE | {"tags": ["https://example.org/tag/rice", "street food"]})
    )
    post = Post.objects.public().get()
    assert (post.slug, post.html.strip()) == ("rice", "<p><em>Boil</em></p>")
    assert post.published_at == datetime(2024, 5, 1, tzinfo=UTC)
    assert (post.domain.name, post.domain.is_domain, post.is_domain_confirmed) == ("food", True, True)
    assert sorted(post.assignments.values_list("tag__name", "source", "is_confirmed")) == [
        ("rice", "author", True),
        ("street food", "author", True),
    ]
    assert (post.comment_count, Comment.objects.get().status) == (1, "approved")


def test_a_second_import_adds_nothing_and_keeps_edits(tmp_path):
    path = jsonl(tmp_path, RICE | {"tags": ["rice"], "author": "The Cook"})
    import_posts(path)
    Post.objects.update(title="Edited")
    before, report = sizes(), import_posts(path)
    assert (sizes(), report.already_here, Post.objects.get().title) == (before, 1, "Edited")
    assert "under another title" in report.notes[0]["reason"]


def test_a_dry_run_changes_nothing(tmp_path):
    assert "Would import 1 post" in command(jsonl(tmp_path, RICE | {"tags": ["rice"], "author": "Cook"}), "--dry-run")
    assert not any(sizes())


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"title": "No id"}, "“id” is missing"),
        ({"id": "a1", "title": "Other"}, "an earlier, different post has the same id"),
        ({"id": "b", "status": "secret"}, "must be one of"),
        ({"id": "b", "draft": True}, "marked as a draft"),
        ({"id": "b", "status": "scheduled"}, "needs a “date”"),
        ({"id": "b", "date": "03/04/2024"}, "day or the month first"),
        ({"id": "b", "tags": "a, b"}, "must be a list"),
        ({"id": "b" * 301}, "limit of 300"),
        ({"id": "b", "text": "x" * 1_000_001}, "limit of 1,000,000"),
    ],
    ids=range(9),
)
def test_a_bad_last_line_is_named_and_nothing_is_written(tmp_path, monkeypatch, record, message):
    monkeypatch.setattr(writing, "BATCH_ROWS", 1)
    with pytest.raises(CommandError, match=rf"posts\.jsonl, line 2: .*{message}"):
        command(jsonl(tmp_path, RICE | {"tags": ["rice"]}, record))
    assert not any(sizes())


def test_an_import_that_was_cut_short_goes_on(tmp_path, monkeypatch):
    def stop_after_two(done, total):
        if total and done == 2:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(writing, "BATCH_ROWS", 1)
    path = jsonl(tmp_path, *(RICE | {"id": number} for number in range(4)))
    with pytest.raises(InputError, match="No space left"):
        import_posts(path, progress=stop_after_two)
    assert import_posts(path).posts == 2
    assert list(Post.objects.order_by("pk").values_list("slug", "comment_count")) == [
        (slug, 1) for slug in ("rice", "rice-2", "rice-3", "rice-4")
    ]


def test_posts_keep_the_files_order_when_dates_tie_or_are_missing(tmp_path):
    import_posts(jsonl(tmp_path, *({"id": key, "date": "2024-05-01" * (key in "zy")} for key in "zycba")))
    assert "".join(post.uid for post in Post.objects.listed()) == "yzabc"


def test_spellings_of_a_tag_are_one_tag(tmp_path):
    import_posts(jsonl(tmp_path, {"id": 1, "tags": ["Été", "été", "ÉTÉ", "ข่าว", "ข้าว", "\u200b"]}))
    assert sorted(Post.objects.get().tags.values_list("name", flat=True)) == ["Été", "ข่าว", "ข้าว"]


def test_a_post_dated_in_the_future_waits_for_its_day(tmp_path):
    import_posts(jsonl(tmp_path, {"id": 1, "date": "2300-01-01"}))
    assert Post.objects.get().status == "scheduled"
    assert Job.objects.get(name="posts.publish").run_at.year == 2300


def test_a_title_that_is_too_long_is_not_lost(tmp_path):
    import_posts(jsonl(tmp_path, {"id": 1, "title": "x" * 500}, {"id": 2, "title": "y" * 501}))
    assert [(len(post.title), len(post.text.strip())) for post in Post.objects.order_by("pk")] == [(500, 0), (500, 501)]


def test_a_wordpress_post_with_a_password_is_not_public(tmp_path, client):
    import_posts(wxr(tmp_path, item(post_password="enter", inner=filed("layoffs", taxonomy="post_tag"))))
    assert not Post.objects.public().exists() and not Concept.objects.public().exists()
    assert client.get("/2020/05/post-1/").status_code == client.get("/tag/layoffs/").status_code == 404


def test_a_draft_with_a_password_stays_private_when_it_is_published(tmp_path):
    import_posts(wxr(tmp_path, item(1, status="draft", post_password="enter"), item(2, status="draft")))
    assert [post.is_private for post in Post.objects.order_by("pk")] == [True, False]


def test_an_undated_draft_a_shared_guid_and_a_long_encoded_slug_are_all_imported(tmp_path):
    never = "0000-00-00 00:00:00"
    draft = item(1, status="draft", post_date=never, post_date_gmt=never)
    import_posts(wxr(tmp_path, draft, item(2), item(3, post_name="%e0%b8%81" * 22)))
    assert list(Post.objects.order_by("pk").values_list("status", "slug")) == [
        ("draft", "post-1"),
        ("published", "post-2"),
        ("published", "ก" * 22),
    ]


def test_a_wordpress_post_over_a_limit_is_reported_and_stops_no_other(tmp_path):
    report = import_posts(
        wxr(tmp_path, item(1, content="x" * 1_000_001), item(2, content="<div>" * 300), item(3), item(3, "Tea"))
    )
    assert [note["reason"][:16] for note in report.notes] == [
        "Skipped: The tex",
        "Skipped: the HTM",
        "Skipped: an earl",
    ]
    assert (report.posts, Post.objects.get().slug) == (1, "post-3")


def test_neither_a_ghost_draft_with_a_date_nor_a_members_post_is_public(tmp_path):
    import_posts(ghost(tmp_path, {"status": "draft"}, {"visibility": "members"}))
    assert (Post.objects.count(), Post.objects.public().count()) == (2, 0)


def test_old_addresses_redirect(tmp_path, client):
    import_posts(wxr(tmp_path, category("f", "Food"), category("t", "Thai", "f"), item(inner=filed("t"))))
    moves = {"/2020/05/post-1/": "/posts/post-1/", "/?p=1": "/posts/post-1/", "/category/f/t/": "/tags/thai/"}
    moves |= {"/rss/": "/feed/", "/author/cook/": "/authors/cook/"}
    moves |= {"/category/f/t/feed/": "/tags/thai/feed/", "/category/f/t/page/2/": "/tags/thai/"}
    moves |= {"/author/cook/rss/": "/authors/cook/feed/", "/author/cook/page/2/": "/authors/cook/"}
    for old, new in moves.items():
        response = client.get(old)
        assert (response.status_code, response["Location"]) == (301, new)
        assert client.get(new).status_code == 200


def test_categories_keep_their_hierarchy_and_two_may_share_a_name(tmp_path):
    resolve_tags(["food", "soup"])
    terms = [category("f", "Food"), category("d", "Drink"), category("s", "Soup", "f")]
    terms += [category("hot-1", "Hot", "f"), category("hot-2", "Hot", "d")]
    import_posts(wxr(tmp_path, *terms, item(inner=filed("hot-2") + filed("drink", taxonomy="post_tag"))))
    assert set(Edge.objects.values_list("child__name", "parent__name")) == {
        ("soup", "food"),
        ("Hot", "food"),
        ("Hot", "Drink"),
    }
    assert Concept.objects.count() == 5
    assert Post.objects.get().tags.get(name="Hot").parent_edges.get().parent.name == "Drink"


def test_comments_keep_their_threads(tmp_path):
    import_posts(
        wxr(tmp_path, item(inner=comment(6, "Reply", parent=5) + comment(5, "First") + comment(7, "Wait", approved=0)))
    )
    assert Comment.objects.get(text="Reply").parent.text == "First"
    assert Post.objects.get().comment_count == 2


def test_an_imported_author_cannot_sign_in(tmp_path):
    import_posts(wxr(tmp_path, item()))
    cook = Post.objects.get().author
    assert (cook.username, cook.name, cook.has_usable_password(), cook.is_active) == ("cook", "The Cook", False, False)


def test_a_writer_gets_their_posts_and_a_reader_of_the_same_name_does_not(tmp_path, author, reader, editor):
    records = [
        {"id": 1, "author": "author"},
        {"id": 2, "author": {"username": "reader", "email": reader.email}},
        {"id": 3},
    ]
    command(jsonl(tmp_path, *records), "--author", "editor")
    assert [post.author.username for post in Post.objects.order_by("pk")] == ["author", "reader-2", "editor"]


def test_authors_whose_names_differ_only_in_thai_marks_stay_apart(tmp_path):
    import_posts(jsonl(tmp_path, {"id": 1, "author": "ข่าว"}, {"id": 2, "author": "ข้าว"}, {"id": 3, "author": "ข่าว"}))
    assert [post.author.name for post in Post.objects.order_by("pk")] == ["ข่าว", "ข้าว", "ข่าว"]
    assert User.objects.count() == 2


def test_the_tagger_is_retrained_at_once_when_an_import_ends(tmp_path):
    def postpone(done, total):
        Job.objects.update(run_at=datetime(2999, 1, 1, tzinfo=UTC))

    import_posts(jsonl(tmp_path, RICE), progress=postpone)
    assert Job.objects.get(name="tagging.retrain").run_at <= datetime.now(UTC)
