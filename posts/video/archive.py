"""A post's video in exports and imports."""

from typing import IO, Any

from common.errors import InputError
from posts.models import Post
from posts.video.captioning import set_captions
from posts.video.models import Video
from posts.video.receiving import receive_file
from posts.video.showing import link_video


def describe_video(post: Post) -> dict[str, Any] | None:
    """`link`, `captions` by language, and `file`, the storage name of the best rendition."""
    video = Video.objects.filter(post=post).first()
    description = {
        "link": video and video.link,
        "file": video and video.renditions and video.renditions[0]["file"],
        "captions": dict(post.captions.values_list("language", "webvtt")),
    }
    return {key: value for key, value in description.items() if value} or None


def restore_video(post: Post, description: dict[str, Any], stream: IO[bytes] | None) -> None:
    """Give a saved video post what `describe_video` found. The file is converted like any other upload."""
    link, tracks = description.get("link") or "", description.get("captions") or {}
    if not (isinstance(link, str) and isinstance(tracks, dict) and all(isinstance(t, str) for t in tracks.values())):
        raise InputError("A video's link must be text, and its captions must map languages to text.")
    for language, text in tracks.items():
        set_captions(post, language, text)
    if stream:
        receive_file(post, stream, "video.mp4")
    elif link:
        link_video(post, link)
