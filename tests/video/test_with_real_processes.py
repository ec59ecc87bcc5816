from contextlib import suppress

import httpx
import psutil
from django.core.files.storage import default_storage
from django.utils import timezone
from knox.models import AuthToken

from common.models import Job
from posts.video.models import Video
from posts.video.receiving import MIN_PIECE_BYTES, receive_file
from tests.support.processes import database_under_test, running, running_site, wait_for
from tests.video import clips


def test_a_video_whose_worker_is_killed_is_converted_by_the_next(transactional_db, post, tmp_path):
    def encoders(worker):
        with suppress(psutil.Error):
            return [
                child for child in psutil.Process(worker.pid).children(recursive=True) if "libx264" in child.cmdline()
            ]

    # Few frames to make, but long enough to encode that the kill comes in the middle.
    source = clips.make(
        tmp_path / "slow.mkv", "-c:v", "libx264", "-preset", "ultrafast", size="640x360", seconds=90, sound=False
    )
    with source.open("rb") as file:
        receive_file(post, file, source.name)
    site = {"DATABASE_URL": database_under_test(), "TMPDIR": tmp_path}
    job = Job.objects.filter(name="video.prepare")
    with running("scheduler", **site):
        with running("worker", "video", **site) as worker:
            wait_for(lambda: encoders(worker))
            for process in [psutil.Process(worker.pid), *psutil.Process(worker.pid).children(recursive=True)]:
                process.kill()
        assert job.get().state == "running"
        job.update(lease_until=timezone.now())  # instead of waiting for the lease to run out
        with running("worker", "video", **site):
            wait_for(lambda: job.get().state == "done")
    assert (job.get().attempts, Video.objects.get().seconds) == (2, 90)


def test_hosts_that_share_no_disk_take_turns_at_one_upload(
    transactional_db, s3_storage, post, author, clip, convert, tmp_path
):
    shared = {"DATABASE_URL": database_under_test(), "command": "serve", **s3_storage}
    content, uploads = clips.padded(clip, 3 * MIN_PIECE_BYTES), f"/api/v1/posts/{post.pk}/video/upload/"
    with (
        running_site(TAGVINE_DATA_DIR=tmp_path / "one", **shared) as one,
        running_site(TAGVINE_DATA_DIR=tmp_path / "two", **shared) as two,
        httpx.Client(
            headers={"Authorization": f"Bearer {AuthToken.objects.create(author)[1]}"}, trust_env=False, timeout=60
        ) as api,
    ):
        upload = api.post(one.url + uploads, json={"name": "clip.mp4", "size": len(content)}).json()
        for host in (two, one, two):
            piece = content[upload["received"] :][:MIN_PIECE_BYTES]
            upload = api.put(
                f"{host.url}{uploads}{upload['id']}/bytes?offset={upload['received']}", content=piece
            ).json()
        convert()
        [rendition] = Video.objects.get().sources
        answer = api.get(one.url + rendition["url"], headers={"Range": "bytes=4-7"})
        original_url = f"{two.url}/api/v1/posts/{post.pk}/video/original/"
        original, anonymous_status = api.get(original_url), httpx.get(original_url, trust_env=False).status_code
    assert (answer.status_code, answer.content) == (206, b"ftyp")
    assert (original.content, anonymous_status) == (content, 401)
    stored_keys = {item.key for item in default_storage.bucket.objects.filter(Prefix="video")}
    assert stored_keys == {rendition["file"], Video.objects.get().original_file}
