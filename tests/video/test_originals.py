import io
import zipfile

import pytest
from django.conf import settings
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command

from blogsite.backup.making import make_backup
from common.errors import InputError
from posts.video import processing
from posts.video.engine import convert as engine
from posts.video.models import Transfer, Video
from posts.video.originals import reconvert_video
from posts.video.receiving import cancel_transfer, receive_file
from posts.video.showing import link_video
from tests.support.jobs import run_jobs
from tests.video import clips


def read_originals():
    return [path.read_bytes() for path in settings.MEDIA_ROOT.glob("video-originals/*/*")]


def test_only_the_author_and_editors_can_download_the_original(
    post, convert, tmp_path, api_for, author, editor, other_author, reader
):
    content = clips.from_a_phone(tmp_path / "phone.mov").read_bytes()
    receive_file(post, io.BytesIO(content), 'ข้าว "1".mov')
    convert()
    api_url, page_url = f"/api/v1/posts/{post.pk}/video/", f"/studio/posts/{post.pk}/video/original/"
    for user in (author, editor):
        original = api_for(user).get(api_url).json()["original"]
        assert original == {"name": 'ข้าว "1".mov', "bytes": len(content), "url": f"{api_url}original/"}
        for url in (original["url"], page_url):
            response = api_for(user).get(url, headers={"Accept": "application/octet-stream"})
            assert response.getvalue() == content
            assert response["Content-Disposition"].startswith("attachment; filename*=utf-8")
            assert "private" in response["Cache-Control"]
    for user in (None, reader, other_author):
        assert api_for(user).get(api_url).json()["original"] is None
        for url in (f"{api_url}original/", page_url, f"/media/{post.video.original_file}"):
            assert api_for(user).get(url).status_code in (302, 401, 403, 404)
    assert "original" not in api_for().get(post.get_absolute_url()).text


def test_a_backup_contains_the_original(transactional_db, post, clip, give_video, tmp_path):
    give_video(post, clip)
    make_backup(tmp_path / "site.zip")
    with zipfile.ZipFile(tmp_path / "site.zip") as backup:
        assert backup.read(f"files/{post.video.original_file}") == clip


def test_a_link_deletes_the_original(post, clip, give_video, convert):
    link_video(give_video(post, clip), "vimeo.com/1")
    convert()
    assert read_originals() == []
    with pytest.raises(InputError, match="no uploaded video"):
        reconvert_video(post)


def test_a_retried_conversion_leaves_one_original(post, clip, convert, monkeypatch):
    def fail_once(*arguments):
        monkeypatch.undo()
        raise OSError("No space left on device")

    receive_file(post, io.BytesIO(clip), "clip.mp4")
    monkeypatch.setattr(engine, "make_poster", fail_once)
    run_jobs("video.prepare", allow_failure=True)
    assert read_originals() == [clip, clip]
    convert()
    assert read_originals() == [default_storage.open(post.video.original_file).read()] == [clip]


def test_converting_again_replaces_the_renditions_and_keeps_the_original(
    post, clip, give_video, convert, api_for, author
):
    api, url = api_for(author), f"/api/v1/posts/{post.pk}/video/"
    old_url = give_video(post, clip).video.sources[0]["url"]
    response = api.post(f"{url}convert/")
    assert (response.status_code, response.json()["state"]) == (202, "waiting")
    assert (api.post(f"{url}convert/").status_code, api.get(old_url).status_code) == (409, 200)
    convert()
    video = api.get(url).json()
    assert (api.get(video["renditions"][0]["url"]).status_code, api.get(old_url).status_code) == (200, 404)
    assert (video["original"]["name"], read_originals()) == ("clip.mp4", [clip])


def test_a_cancelled_or_rejected_reconversion_changes_nothing(post, clip, give_video, convert, monkeypatch):
    token = give_video(post, clip).video.token
    reconvert_video(post)
    cancel_transfer(post)
    convert()
    reconvert_video(post)
    monkeypatch.setattr(processing, "MAX_VIDEO_SECONDS", 0)
    convert()
    assert "longer than the limit" in Transfer.objects.get().refusal
    assert (Video.objects.get().token, read_originals()) == (token, [clip])


def test_a_video_without_an_original_plays_and_the_command_removes_its_trimmed_frames(
    post, convert, tmp_path, api_for, author
):
    whole = clips.make(tmp_path / "whole.mp4", seconds=2, sound=False)
    content = clips.write_file(tmp_path / "trimmed.mp4", "-ss", 1, "-i", whole, "-c", "copy").read_bytes()
    name = default_storage.save("videos/old/90.mp4", io.BytesIO(content))
    rendition = {"quality": 90, "width": 160, "height": 90, "bytes": len(content), "file": name}
    Video.objects.create(post=post, token="old", seconds=1, renditions=[rendition])
    api, url = api_for(author), f"/api/v1/posts/{post.pk}/video/"
    assert api_for().get("/media/videos/old/90.mp4").getvalue() == content
    assert (api.get(url).json()["original"], api.get(f"{url}original/").status_code) == (None, 404)
    assert "Download original" not in api.get(f"/studio/posts/{post.pk}/video/").text

    with pytest.raises(CommandError, match=f"Post {post.pk + 1} does not exist"):
        call_command("convert_videos", post.pk, post.pk + 1)
    assert not Transfer.objects.exists()
    call_command("convert_videos")
    convert()
    assert len(clips.decode_frames(settings.MEDIA_ROOT / Video.objects.get().renditions[0]["file"])) == 10
    assert read_originals() == [content]
