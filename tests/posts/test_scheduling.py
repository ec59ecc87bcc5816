"""Publication dates and their time zones, and video posts that wait for their video."""

import io
from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from common.models import SiteSettings
from posts.jobs import publish_when_due
from posts.models import Post
from posts.signals import posts_imported
from posts.video.receiving import begin_transfer, cancel_transfer, receive_file
from posts.video.showing import link_video
from tests.posts.editor_tab import EditorTab
from tests.support.jobs import run_jobs
from tests.video import clips

LINK = "https://vimeo.com/12345"


@pytest.fixture
def tab(client_for, author):
    return EditorTab(client_for(author))


@pytest.fixture
def video_post(make_post):
    return make_post("Clip", kind="video", status="draft")


def test_a_date_is_in_the_zone_beside_it_which_starts_as_the_sites(tab):
    SiteSettings.objects.create(pk=1, time_zone="Asia/Bangkok")
    tab.load().send("schedule", published_at="2100-01-05T10:00")
    assert Post.objects.get().published_at == datetime(2100, 1, 5, 3, tzinfo=UTC)
    tab.press("Update", time_zone="Asia/Calcutta")  # the old name, which Chromium reports
    assert Post.objects.values_list("published_at", "status").get() == (
        datetime(2100, 1, 5, 4, 30, tzinfo=UTC),
        "scheduled",
    )


@pytest.mark.parametrize(
    ("action", "typed", "message"),
    [
        ("publish", "0027-01-05T10:00", "The year 27"),
        ("publish", "2570-01-05T10:00", "The year 2570"),
        ("publish", "2030-03-10T02:30", "The clocks change"),
        ("schedule", "2020-01-05T10:00", "5 Jan 2020 10:00 (America/New_York) has passed"),
        ("schedule", "", "needs a publication date"),
    ],
)
def test_a_bad_date_gets_a_message_at_its_field(tab, action, typed, message):
    assert message in tab.send(action, published_at=typed, time_zone="America/New_York")["parts"]["settings"]
    assert not Post.objects.exists()


def test_an_untouched_date_keeps_its_seconds_even_in_a_repeated_hour(client_for, author, make_post):
    SiteSettings.objects.create(pk=1, time_zone="America/New_York")
    published_at = datetime(2024, 11, 3, 6, 30, 15, tzinfo=UTC)
    assert EditorTab(client_for(author), make_post(published_at=published_at)).press("Update", text="New.")["is_saved"]
    assert Post.objects.get().published_at == published_at


def test_a_video_post_goes_public_when_its_video_is_converted(api_for, author, client, tmp_path):
    created = api_for(author).post("/api/v1/posts/", {"title": "Clip", "kind": "video", "status": "published"}).json()
    assert (created["status"], created["awaits_video"]) == ("scheduled", True)
    receive_file(Post.objects.get(), io.BytesIO(clips.make(tmp_path / "clip.mp4").read_bytes()), "clip.mp4")
    api_for(author).patch(f"/api/v1/posts/{created['id']}/", {"text": "Edited while waiting."})
    run_jobs("posts.publish")
    assert "/posts/clip/" not in client.get("/videos/").text
    converted_at = timezone.now()
    run_jobs("video.prepare", "posts.publish")
    assert "/posts/clip/" in client.get("/videos/").text
    assert Post.objects.get().published_at > converted_at


def test_a_failed_conversion_is_shown_and_a_later_video_publishes(client_for, author, video_post, tmp_path):
    client = client_for(author)
    receive_file(video_post, io.BytesIO(clips.make(tmp_path / "clip.mp4").read_bytes()[:200]), "cut.mp4")
    client.post("/studio/posts/", {"ids": video_post.pk, "action": "publish"})
    run_jobs("video.prepare", "posts.publish")
    assert "could not be converted, so this post is not public" in EditorTab(client, video_post).page
    assert "Video failed" in client.get("/studio/posts/").text
    assert not Post.objects.public().exists()
    link_video(video_post, LINK)
    run_jobs("posts.publish")
    assert Post.objects.public().exists()


def test_a_scheduled_video_post_waits_for_both_its_date_and_its_video(author, video_post, monkeypatch):
    tomorrow = timezone.now() + timedelta(days=1)
    link_video(video_post, LINK)
    begin_transfer(video_post, "replacement.mp4", 10**6)
    Post.objects.update(status="scheduled", published_at=tomorrow)
    for now in (timezone.now(), tomorrow):
        monkeypatch.setattr(timezone, "now", lambda now=now: now)
        publish_when_due.enqueue(video_post.pk)
        run_jobs("posts.publish")
        assert not Post.objects.public().exists()
    cancel_transfer(video_post)
    run_jobs("posts.publish")
    assert Post.objects.public().get().published_at == tomorrow


def test_a_post_that_was_withdrawn_while_waiting_stays_a_draft(client_for, author, video_post):
    tab = EditorTab(client_for(author), video_post)
    tab.press("Publish")
    tab.press("Back to draft")
    link_video(video_post, LINK)
    run_jobs("posts.publish")
    assert Post.objects.get().status == "draft"


def test_an_imported_post_waits_for_the_conversion_of_its_file(make_post):
    post = make_post(kind="video")
    begin_transfer(post, "video.mp4", 10**6)
    posts_imported.send(Post, post_ids=[post.pk])
    assert Post.objects.get().awaits_video
