import pytest

from posts.video.receiving import receive_file
from tests.front.s3 import s3_endpoint, s3_storage  # noqa: F401
from tests.support.jobs import run_jobs
from tests.video import clips

VIDEO_JOBS = ("video.prepare", "video.add_rendition", "video.remove_files", "video.remove_poster")


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """The bytes of a one-second MP4."""
    return clips.make(tmp_path_factory.mktemp("clip") / "clip.mp4").read_bytes()


@pytest.fixture
def post(make_post):
    return make_post("Cooking rice", "How I cook it.", kind="video")


@pytest.fixture
def convert():
    return lambda: run_jobs(*VIDEO_JOBS)


@pytest.fixture
def give_video(convert, tmp_path):
    def give_video(post, content):
        (tmp_path / "upload").write_bytes(content)
        with (tmp_path / "upload").open("rb") as file:
            receive_file(post, file, "clip.mp4")
        convert()
        post.refresh_from_db()
        return post

    return give_video
