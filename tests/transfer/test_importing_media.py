import shutil

import pytest

from blogsite.transfer.importing import import_posts
from posts.models import Post, Upload
from tests.transfer.samples import item, meta, picture, tree, wxr

pytestmark = pytest.mark.django_db
UPLOADS = "https://old.example/wp-content/uploads/2020/05"


@pytest.fixture
def media(tmp_path):
    files = {"pot.jpg": picture(), "menu.pdf": b"%PDF", "broken.png": b"no", "unused.jpg": picture()}
    tree(tmp_path / "uploads/2020/05", files)
    return tmp_path / shutil.make_archive(tmp_path / "media", "gztar", tmp_path, "uploads")


def test_the_files_that_posts_show_are_stored_once_and_served(tmp_path, media, client):
    content = f'<img src="{UPLOADS}/pot-300x200.jpg"> <a href="{UPLOADS}/menu.pdf">Menu</a>'
    cover = item(9, post_type="attachment", attachment_url=f"{UPLOADS}/pot.jpg")
    report = import_posts(wxr(tmp_path, item(content=content, inner=meta("_thumbnail_id", 9)), cover), media=media)
    post = Post.objects.get()
    assert (report.files, report.notes, post.cover.name) == (2, [], "pot.webp")
    assert "old.example" not in post.text
    assert client.get("/wp-content/uploads/2020/05/pot-300x200.jpg")["Location"] == post.cover.get_absolute_url()
    for upload in Upload.objects.all():
        assert upload.get_absolute_url() in post.html
        assert client.get(upload.get_absolute_url()).status_code == 200


def test_a_drafts_picture_is_not_public(tmp_path, media, client):
    import_posts(wxr(tmp_path, item(content=f'<img src="{UPLOADS}/pot.jpg">', status="draft")), media=media)
    assert client.get(Upload.objects.get().get_absolute_url()).status_code == 404
    assert client.get("/wp-content/uploads/2020/05/pot.jpg").status_code == 404


def test_missing_and_broken_files_are_reported_and_keep_their_addresses(tmp_path, media):
    content = f'<img src="{UPLOADS}/gone.jpg"><img src="{UPLOADS}/broken.png">'
    report = import_posts(wxr(tmp_path, item(content=content)), media=media)
    missing, broken = (note["places"][0] for note in report.notes)
    assert missing.endswith("gone.jpg") and "broken.png: this is not a whole" in broken
    assert Post.objects.get().text.count(UPLOADS) == 2


def test_media_that_was_forgotten_can_follow_for_posts_nobody_has_edited(tmp_path, media):
    cover = item(9, post_type="attachment", attachment_url=f"{UPLOADS}/pot.jpg")
    posts = [
        item(number, content=f'<a href="{UPLOADS}/menu.pdf">Menu</a>', inner=meta("_thumbnail_id", 9))
        for number in (1, 2)
    ]
    path = wxr(tmp_path, *posts, cover)
    import_posts(path)
    Post.objects.filter(slug="post-2").update(version=2)
    assert import_posts(path, media=media).files == 2
    mended, edited = Post.objects.order_by("pk")
    assert (UPLOADS in mended.html, mended.cover.name, mended.uploads.count()) == (False, "pot.webp", 2)
    assert UPLOADS in edited.html
    assert import_posts(path, media=media).files == 0


def test_a_hugo_bundle_brings_its_pictures(tmp_path):
    files = {"content/posts/rice/index.md": "![](pot.png) ![](/img/lid.png)", "content/posts/rice/pot.png": picture()}
    import_posts(tree(tmp_path, files | {"static/img/lid.png": picture()}))
    assert sorted(upload.name for upload in Post.objects.get().uploads.all()) == ["lid.webp", "pot.webp"]
