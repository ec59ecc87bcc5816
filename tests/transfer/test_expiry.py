from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from blogsite.transfer.exporting import export_posts
from blogsite.transfer.importing import import_posts
from blogsite.transfer.models import PostExpiry
from common.errors import ConflictError
from common.models import Job
from posts.models import Post
from posts.saving import save_post
from tests.support.jobs import run_jobs
from tests.transfer.samples import build_page, entries, item, meta, tree, wxr

pytestmark = pytest.mark.django_db
EXPIRES_AT = datetime(2300, 1, 1, tzinfo=UTC)
JOB_NAME = "transfer.expire_post"


@pytest.fixture
def site_directory(tmp_path):
    page = build_page("Sale", "date: 2020-05-01\nexpiryDate: 2300-01-01\ntags: [bargains]")
    return tree(tmp_path / "site", {"content/posts/sale.md": page})


@pytest.fixture
def post(site_directory):
    import_posts(site_directory)
    return Post.objects.public().get()


def reach_expiry():
    past = timezone.now() - timedelta(seconds=1)
    PostExpiry.objects.exclude(expires_at=None).update(expires_at=past)
    Job.objects.filter(name=JOB_NAME).update(run_at=past)


def save_changes(editor, **fields):
    post = Post.objects.get()
    for name, value in fields.items():
        setattr(post, name, value)
    save_post(post, editor)


def test_a_post_becomes_private_at_its_expiry_even_after_an_edit(post, editor, client):
    save_changes(editor, text="Corrected")
    open_copy = Post.objects.get()
    run_jobs(JOB_NAME)
    assert (Job.objects.get(name=JOB_NAME).run_at, client.get("/posts/sale/").status_code) == (EXPIRES_AT, 200)
    reach_expiry()
    run_jobs(JOB_NAME)
    assert Post.objects.values_list("status", "text").get() == ("private", "Corrected")
    assert client.get("/posts/sale/").status_code == client.get("/tags/bargains/").status_code == 404
    with pytest.raises(ConflictError):
        save_post(open_copy, editor)


@pytest.mark.parametrize("status", ["draft", "binned"])
def test_the_job_leaves_a_withdrawn_post_as_it_is(post, editor, status):
    save_changes(editor, status=status)
    reach_expiry()
    run_jobs(JOB_NAME)
    assert Post.objects.get().status == status


@pytest.mark.parametrize("is_job_late", [False, True])
def test_a_post_that_a_person_publishes_after_its_expiry_stays_public(post, editor, site_directory, is_job_late):
    reach_expiry()
    if is_job_late:
        save_changes(editor, status="draft")
    else:
        run_jobs(JOB_NAME)
    save_changes(editor, status="published")
    import_posts(site_directory)
    reach_expiry()
    run_jobs(JOB_NAME)
    assert Post.objects.get().is_public


def test_an_editor_moves_and_removes_an_expiry(post, editor, other_author, client_for, site_directory):
    client, url = client_for(editor), f"/studio/posts/{post.pk}/expiry/"
    assert "Becomes private on 1 Jan 2300" in client.get(f"/studio/posts/{post.pk}/").text
    assert client_for(other_author).post(url, {"remove": 1}).status_code == 404
    assert client.post(url, {"expires_at": "2001-01-01T00:00"}).status_code == 400
    client.post(url, {"expires_at": "2301-01-01T00:00"})
    assert Job.objects.get(name=JOB_NAME).run_at.year == 2301
    client.post(url, {"remove": 1})
    assert client.post(url, {"expires_at": "2302-01-01T00:00"}).status_code == 409
    import_posts(site_directory)
    reach_expiry()
    run_jobs(JOB_NAME)
    assert Post.objects.get().is_public


@pytest.mark.parametrize("markdown", [False, True])
def test_an_expiry_survives_export_and_import(post, tmp_path, markdown):
    export_posts(tmp_path / "a.zip", markdown=markdown)
    post.delete()
    import_posts(tmp_path / "a.zip")
    assert Job.objects.filter(name=JOB_NAME, key=Post.objects.get().pk, run_at=EXPIRES_AT).exists()
    assert PostExpiry.objects.get().expires_at == EXPIRES_AT


def test_a_second_import_gives_an_unedited_post_its_missing_expiry(post, site_directory):
    PostExpiry.objects.all().delete()
    import_posts(site_directory)
    assert PostExpiry.objects.get().expires_at == EXPIRES_AT


def test_a_wordpress_expiry_is_read_unless_it_left_the_post_public(tmp_path):
    expiry = meta("_expiration-date", int(EXPIRES_AT.timestamp()))
    path = wxr(tmp_path, item(1, inner=expiry), item(2, inner=expiry + meta("_expiration-date-type", "unstick")))
    assert [entry.expires for entry in entries(path)] == [EXPIRES_AT, None]
