from datetime import timedelta

import pytest
from django.utils import timezone

from common.errors import ConflictError, InputError
from common.jobs import runner
from common.models import Job
from posts.jobs import publish_when_due
from posts.models import Post
from posts.models.post import MAX_TEXT_LENGTH
from posts.saving import save_post


def test_a_saved_post_can_be_read(make_post, client):
    post = make_post("Rice", "Some **rice**.", tags=["C++"])
    assert "<strong>rice</strong>" in client.get(post.get_absolute_url()).text
    assert [tag.slug for tag in post.tags.all()] == ["c-plus-plus"]


def test_posts_with_one_title_get_their_own_addresses(make_post):
    assert [make_post("ข้าว & Rice").slug for _ in range(3)] == ["ข้าว-rice", "ข้าว-rice-2", "ข้าว-rice-3"]
    assert make_post("ข้าว & Rice", kind="page").get_absolute_url().startswith("/pages/")


def test_a_stale_copy_cannot_be_saved(make_post, author, editor):
    mine = make_post(text="First.")
    theirs = Post.objects.get(pk=mine.pk)
    theirs.text = "Theirs."
    save_post(theirs, editor)
    mine.text = "Mine."
    with pytest.raises(ConflictError):
        save_post(mine, author)
    assert Post.objects.get().text == "Theirs."


def test_a_save_keeps_what_jobs_wrote_meanwhile(make_post, author):
    post = make_post()
    Post.objects.update(comment_count=3, transcript="Said aloud.")
    save_post(post, author)
    assert Post.objects.values_list("comment_count", "transcript").get() == (3, "Said aloud.")


def test_a_changed_address_redirects_while_the_post_is_public(make_post, author, client):
    post = make_post("ข้าว")
    old = post.get_absolute_url()
    for slug in ("rice", "jasmine rice"):
        post.slug = slug
        save_post(post, author)
    assert [client.get(url).headers["Location"] for url in (old, "/posts/rice/")] == ["/posts/jasmine-rice/"] * 2
    post.status = "private"
    save_post(post, author)
    assert client.get(old).status_code == 404


def test_a_new_post_does_not_take_an_address_that_redirects(make_post, author, client):
    post = make_post("Rice")
    post.slug = "jasmine"
    save_post(post, author)
    assert make_post("Rice").slug == "rice-2"
    assert client.get("/posts/rice/").headers["Location"] == "/posts/jasmine/"


def test_a_future_date_schedules_and_a_doubled_job_publishes_once(make_post, client, monkeypatch):
    tomorrow = timezone.now() + timedelta(days=1)
    post = make_post(published_at=tomorrow, tags=["tea"])
    job = publish_when_due.latest(post.pk)
    runner.run(job.pk)
    assert (post.status, client.get(post.get_absolute_url()).status_code) == ("scheduled", 404)

    monkeypatch.setattr(timezone, "now", lambda: tomorrow + timedelta(seconds=1))
    runner.run(job.pk)
    assert Post.objects.public().get().assignments.get().listed_at == tomorrow
    Post.objects.update(status="scheduled")
    runner.run(job.pk)
    assert not Post.objects.public().exists()
    assert Job.objects.get(pk=job.pk).attempts == 1


def test_an_unscheduled_post_is_not_published_by_its_old_job(make_post, author, monkeypatch):
    tomorrow = timezone.now() + timedelta(days=1)
    post = make_post(published_at=tomorrow)
    post.status = "draft"
    save_post(post, author)
    monkeypatch.setattr(timezone, "now", lambda: tomorrow + timedelta(seconds=1))
    runner.run(publish_when_due.latest(post.pk).pk)
    assert Post.objects.get().status == "draft"


def test_scheduling_needs_a_date(make_post):
    with pytest.raises(InputError, match="needs a publication date"):
        make_post(status="scheduled")


def test_the_length_limit(make_post):
    assert make_post(text="word " * (MAX_TEXT_LENGTH // 5)).pk
    with pytest.raises(InputError, match="1,000,000 characters"):
        make_post(text="word " * MAX_TEXT_LENGTH * 2)


def test_an_excerpt_ends_with_a_whole_word(make_post):
    assert make_post(text="extraordinary " * 50).excerpt.endswith(" extraordinary…")
