"""Limits on what the site lists, keeps and works on. Those that would take minutes are lowered."""

from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from comments.models import Comment, Report
from ontology_admin import uploads
from ontology_admin.builder.proposing import Proposals
from ontology_admin.models import Concept, ImportRun
from posts.models import Post
from posts.video.captioning import set_captions
from tagging.models import Assignment
from tests.limits.test_miner import nouns


@pytest.fixture
def rice_posts(make_post):
    def rice_posts(count, **assignment):
        make_post(tags=["Rice"]).delete()
        rice, now = Concept.objects.get(), timezone.now()
        posts = Post.objects.bulk_create(
            Post(title="A", slug=f"a{n}", author=first.author, status="published", published_at=now)
            for n in range(count)
        )
        Assignment.objects.bulk_create(
            Assignment(content_object=post, tag=rice, listed_at=now, **assignment) for post in posts
        )
        return rice

    first = make_post()
    return rice_posts


@pytest.mark.parametrize(("size", "count"), [(2000, ">2000 posts"), (6000, ">Over 2000 posts")])
def test_a_tags_page_stops_counting(client, rice_posts, size, count):
    assert count in client.get(f"/tags/{rice_posts(size).slug}/").text.replace(",", "")


@pytest.mark.parametrize("size", [59, 600])
def test_the_review_page_lists_and_answers_the_head_of_its_queue(client_for, editor, rice_posts, monkeypatch, size):
    monkeypatch.setattr("tagging.review.MAX_ANSWERS", 60)
    client, _ = client_for(editor), rice_posts(size, is_confirmed=False)
    assert client.get("/studio/tagging/").context["page"].paginator.count == min(size, 60)
    client.post("/studio/tagging/", {"action": "accept all"})
    assert Assignment.objects.filter(is_confirmed=True).count() == min(size, 60)


@pytest.mark.parametrize("size", [300, 300_000])
def test_the_page_cuts_a_reports_reason(client_for, reader, make_post, size):
    comment = Comment.objects.create(post=make_post(), text="Hello", status="approved")
    client_for(reader).post(f"/comments/{comment.pk}/report/", {"reason": "x" * size})
    assert Report.objects.get().reason == "x" * 300


@pytest.mark.parametrize("size", [3, 30])
def test_the_builder_takes_the_newest_posts_and_some_terms_and_tags(make_post, monkeypatch, size):
    monkeypatch.setenv("TAGVINE_ENCODER", "none")
    for limit in ("POSTS", "TERMS", "ENTRIES"):
        monkeypatch.setattr(f"ontology_admin.builder.proposing.MAX_{limit}", 4)
    text = " ".join(f"In # we saw {noun.title()}, and it was {noun.title()}." for noun in nouns(size))
    posts = [make_post("It", text.replace("#", str(n)), tags=[f"tag {n}"]).pk for n in range(size)]
    found = Proposals(True, lambda *_: None)
    assert set(found.documents) == set(posts[-4:])
    assert len(found.terms) == len(found.tags) == min(size, 4)


@pytest.mark.parametrize(("days", "is_kept"), [(6.9, True), (7.1, False), (700, False)])
def test_an_uploaded_ontology_is_kept_for_a_week(editor, days, is_kept):
    run = uploads.receive(SimpleUploadedFile("a.csv", b"name\nRice\n"), editor)
    ImportRun.objects.update(created_at=timezone.now() - timedelta(days))
    uploads.forget_old()
    assert (default_storage.exists(run.stored_as), ImportRun.objects.exists()) == (is_kept, is_kept)


@pytest.mark.parametrize(("size", "is_read"), [(1_000_000, True), (2_000_000, False)])
def test_the_opening_of_the_captions_is_the_transcript(make_post, size, is_read):
    post = make_post(kind="video")
    set_captions(post, "en", f"WEBVTT\n\n00:00.000 --> 00:01.000\n{'x' * (size - 6)} mango\n")
    post.refresh_from_db()
    assert (len(post.transcript), post.transcript.endswith("mango")) == (1_000_000, is_read)
