from datetime import timedelta

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone
from PIL import Image

from common.errors import ConflictError
from common.models import Job
from posts.models import Post
from posts.saving import save_post
from posts.video import panel, processing, receiving
from posts.video.archive import describe_video, restore_video
from posts.video.engine import convert as engine
from posts.video.files import expire_transfers
from posts.video.models import MAX_VIDEO_BYTES, Transfer, Video
from posts.video.receiving import receive_file
from tests.support.jobs import run_jobs
from tests.video import clips

PIECE = receiving.MIN_PIECE_BYTES


class Uploader:
    def __init__(self, api, post):
        self.api, self.url = api, f"/api/v1/posts/{post.pk}/video/"

    def begin(self, size, fingerprint="a"):
        fields = {"name": "clip.mp4", "size": size, "fingerprint": fingerprint}
        if video := Video.objects.first():
            fields["replaces"] = [video.token]
        answer = self.api.post(f"{self.url}upload/", fields)
        self.id = answer.json().get("id")
        return answer

    def send(self, content, offset=0):
        address = f"{self.url}upload/{self.id}/bytes?offset={offset}"
        return self.api.put(address, content, content_type="application/octet-stream")

    def upload(self, content):
        self.begin(len(content))
        return self.send(content)

    def status(self):
        return self.api.get(f"{self.url}upload/").json()

    def video(self):
        return self.api.get(self.url).json()


@pytest.fixture
def uploader(api_for, author, post):
    return Uploader(api_for(author), post)


def stored_files():
    return list(settings.MEDIA_ROOT.glob("video*/*/*"))


def count_files(directory):
    return len(list(settings.MEDIA_ROOT.glob(f"{directory}/*/*")))


def test_an_upload_becomes_renditions_a_cover_and_a_duration(uploader, post, convert, tmp_path, client):
    answer = uploader.upload(clips.make(tmp_path / "hd.mp4", size="1280x720", seconds=2).read_bytes())
    assert answer.json()["state"] == "waiting"
    assert Job.objects.get(name="video.prepare").queue == "video"
    convert()
    video = uploader.video()
    assert [(each["width"], each["height"]) for each in video["renditions"]] == [(1280, 720), (640, 360)]
    assert [client.get(each["url"])["Content-Type"] for each in video["renditions"]] == ["video/mp4"] * 2
    assert client.get(video["poster"]).status_code == 200
    post.refresh_from_db()
    assert (post.duration, post.cover.width, post.version) == (2, 1280, 1)
    assert [count_files(name) for name in ("videos", "video-originals", "video-uploads")] == [2, 1, 0]


def test_a_broken_upload_resumes_where_it_stopped(uploader, clip, convert):
    content = clips.padded(clip, 2 * PIECE + 10)
    uploader.begin(len(content))
    uploader.send(content[:PIECE])
    assert uploader.begin(len(content)).json()["received"] == PIECE
    assert uploader.send(content[:PIECE]).status_code == 409
    assert uploader.send(content[PIECE:], PIECE).json()["received"] == len(content)
    convert()
    assert uploader.video()["renditions"]


def test_another_file_of_the_same_name_and_size_starts_afresh(uploader, clip, convert):
    uploader.begin(3 * PIECE)
    uploader.send(clips.padded(clip, PIECE))
    assert uploader.begin(3 * PIECE, fingerprint="b").json()["received"] == 0
    convert()
    assert stored_files() == []


def test_a_piece_that_reaches_two_hosts_counts_once(post, clip):
    receiving.begin_transfer(post, "clip.mp4", 2 * PIECE)
    here, there = Transfer.objects.get(), Transfer.objects.get()
    piece = clips.padded(clip, PIECE)
    receiving.receive_piece(here, 0, SimpleUploadedFile("a", piece), PIECE)
    with pytest.raises(ConflictError):
        receiving.receive_piece(there, 0, SimpleUploadedFile("a", piece), PIECE)
    assert Transfer.objects.get().parts == here.parts


def test_sizes_are_limited(uploader, clip):
    assert "4 GB" in uploader.begin(100 * MAX_VIDEO_BYTES).json()["detail"]
    assert "empty" in uploader.begin(0).json()["detail"]
    assert uploader.begin(MAX_VIDEO_BYTES).status_code == 200
    assert "256 KB" in uploader.send(clip).json()["detail"]
    assert "256 KB" in uploader.send(b"").json()["detail"]
    uploader.begin(len(clip) - 1)
    assert "stated size" in uploader.send(clip).json()["detail"]


@pytest.mark.parametrize(("seconds", "is_refused"), [(4 * 3600 - 100, False), (40 * 3600, True)])
def test_length_is_limited(uploader, convert, tmp_path, seconds, is_refused):
    uploader.upload(clips.make(tmp_path / "long.mkv", seconds=seconds, rate="1/100", sound=False).read_bytes())
    convert()
    assert ("limit of 4 hours" in uploader.status().get("error", "")) is is_refused
    assert bool(uploader.video()["renditions"]) is not is_refused


def test_a_playlist_is_refused_at_its_first_piece_and_the_draft_is_kept(uploader, post):
    answer = uploader.upload(b"#EXTM3U\n#EXTINF:1,\nother.mp4\n")
    assert (answer.status_code, "playlist" in answer.json()["detail"]) == (400, True)
    assert Post.objects.get().text == "How I cook it."
    assert not Transfer.objects.exists()


def test_a_truncated_file_or_an_image_does_not_replace_the_video(uploader, post, clip, give_video, convert, tmp_path):
    give_video(post, clip)
    before = uploader.video()
    whole = clips.make(tmp_path / "whole.mp4", *clips.H264, "-movflags", "+faststart").read_bytes()
    one_frame = clips.make(tmp_path / "frame.mp4", rate=1, sound=False).read_bytes()
    for content, cause in [(clip[:200], "damaged"), (whole[:-100], "incomplete"), (one_frame, "an image")]:
        uploader.upload(content)
        convert()
        assert uploader.status()["state"] == "refused"
        assert cause in uploader.status()["error"]
    Image.new("RGB", (16, 16)).save(tmp_path / "photo.avif")
    assert "an image" in uploader.upload((tmp_path / "photo.avif").read_bytes()).json()["detail"]
    convert()
    assert uploader.video() == before
    assert len(stored_files()) == 2


def test_replacing_removing_and_deleting_leave_no_files(uploader, post, clip, give_video, convert, client):
    first = give_video(post, clip).cover
    assert give_video(post, clip).cover != first
    assert (len(stored_files()), client.get(first.get_absolute_url()).status_code) == (2, 404)
    assert uploader.api.delete(uploader.url).status_code == 204
    convert()
    post.refresh_from_db()
    assert (stored_files(), post.cover, post.duration) == ([], None, 0)
    give_video(post, clip).delete()
    convert()
    assert [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()] == []


def test_an_editor_opened_before_the_conversion_does_not_erase_its_results(post, author, clip, give_video):
    opened = Post.objects.get()
    poster = give_video(post, clip).cover
    save_post(opened, author)
    post.refresh_from_db()
    assert (post.cover, post.duration, list(post.uploads.all())) == (poster, 1, [poster])


def test_a_cover_that_the_author_chose_stays(post, make_post, author, clip, give_video):
    post.cover = chosen = give_video(make_post(kind="video"), clip).cover
    save_post(post, author)
    assert give_video(post, clip).cover == chosen


def test_cancelling_during_the_conversion_leaves_nothing(uploader, clip, convert, monkeypatch):
    uploader.upload(clip)
    make_poster = engine.make_poster
    monkeypatch.setattr(
        engine, "make_poster", lambda *a: (uploader.api.delete(f"{uploader.url}upload/"), make_poster(*a))
    )
    convert()
    assert (Video.objects.exists(), stored_files()) == (False, [])


def test_a_conversion_that_keeps_failing_offers_a_retry(uploader, post, author, clip, client_for, convert, monkeypatch):
    def full_disk(path):
        raise OSError("No space left on device")

    uploader.upload(clip)
    assert uploader.api.post(f"{uploader.url}retry/").status_code == 400
    with monkeypatch.context() as patch:
        patch.setattr(processing, "probe", full_disk)
        run_jobs("video.prepare", allow_failure=True)
    assert uploader.status()["state"] == "failed"
    assert "Retry" in client_for(author).get(f"/studio/posts/{post.pk}/video/").text
    assert uploader.api.post(f"{uploader.url}retry/").status_code == 204
    convert()
    assert uploader.video()["renditions"]


@pytest.mark.parametrize(("days", "is_kept"), [(6, True), (8, False)])
def test_an_abandoned_upload_is_removed_after_a_week(uploader, clip, convert, days, is_kept):
    uploader.begin(3 * PIECE)
    uploader.send(clips.padded(clip, PIECE))
    Transfer.objects.update(updated_at=timezone.now() - timedelta(days=days))
    expire_transfers.enqueue()
    run_jobs("video.expire_transfers")
    convert()
    assert Transfer.objects.exists() is bool(stored_files()) is is_kept


def test_the_form_works_without_scripts(post, author, clip, client_for, convert):
    form = {"file": SimpleUploadedFile("clip.mp4", clip)}
    answer = client_for(author).post(f"/studio/posts/{post.pk}/video/upload/", form, headers={"HX-Request": "true"})
    assert "Waiting to be converted" in answer.text
    convert()
    assert post.video.renditions


def test_only_those_who_may_edit_the_post_may_upload(post, api_for, reader, other_author, editor):
    answers = [Uploader(api_for(user), post).begin(10).status_code for user in (None, reader, other_author, editor)]
    assert answers == [401, 403, 404, 200]


def test_an_article_takes_no_video(api_for, author, make_post):
    assert "Only a video post" in Uploader(api_for(author), make_post()).begin(10).json()["detail"]


def test_a_video_survives_export_and_import(uploader, post, make_post, clip, give_video, convert):
    uploader.api.put(f"{uploader.url}captions/en/", {"text": "00:00.000 --> 00:01.000\nRinse it."})
    description, copy = describe_video(give_video(post, clip)), make_post(kind="video")
    with (settings.MEDIA_ROOT / description["file"]).open("rb") as file:
        restore_video(copy, description, file)
    convert()
    copy.refresh_from_db()
    assert (copy.transcript, copy.duration, copy.video.renditions[0]["width"]) == ("Rinse it.", 1, 160)


def test_the_panel_keeps_polling_if_a_conversion_commits_while_it_is_read(
    make_post, author, client_for, tmp_path, monkeypatch
):
    post = make_post(kind="video", status="draft")
    with clips.make(tmp_path / "clip.mp4").open("rb") as clip:
        receive_file(post, clip, "clip.mp4")
    read_player_context = panel.player_context

    def read_then_convert(post):
        context = read_player_context(post)
        run_jobs("video.prepare")
        return context

    monkeypatch.setattr(panel, "player_context", read_then_convert)
    assert 'hx-trigger="every 1s"' in client_for(author).get(reverse("video:state", args=[post.pk])).text
