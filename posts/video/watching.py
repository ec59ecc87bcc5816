"""The player, and the files that it asks for. A file is as public as its post."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.views.decorators.http import require_safe

from common.prepared import Param, prepared
from common.serving import send_file
from posts.models import Post
from posts.video.models import Captions, Video

SPEEDS = ["0.5", "0.75", "1", "1.25", "1.5", "2"]
# The best that a browser starts with, on a phone and elsewhere. A viewer can choose more.
PHONE_QUALITY, USUAL_QUALITY = 720, 1080


@prepared
def _video_of() -> QuerySet[Video]:
    return Video.objects.filter(post=Param("post"))


@prepared
def _tracks_of() -> QuerySet[Captions]:
    return Captions.objects.filter(post=Param("post")).only("post", "language")


def tracks_of(post: Post) -> list[Captions]:
    """Without their text."""
    return _tracks_of().objects(post=post.pk)


def player_context(post: Post) -> dict[str, Any]:
    video = _video_of().first(post=post.pk)
    if not (video and video.renditions):
        return {"post": post, "video": video}
    sources = video.sources
    return {
        "post": post,
        "video": video,
        "sources": sources,
        "usual": _at_most(USUAL_QUALITY, sources),
        "for_phones": _at_most(PHONE_QUALITY, sources),
        "tracks": tracks_of(post),
        "speeds": SPEEDS,
    }


def _at_most(quality: int, sources: list[dict[str, Any]]) -> dict[str, Any]:
    return next((source for source in sources if source["quality"] <= quality), sources[-1])


def render_player(request: HttpRequest, post: Post) -> str:
    return render_to_string("video/player.html", player_context(post))


@require_safe
def rendition(request: HttpRequest, token: str, quality: int) -> HttpResponseBase:
    videos = Video.objects.select_related("post").only("renditions", "post__status", "post__author")
    video = get_object_or_404(videos, token=token)
    _check_visible(request, video.post)
    for each in video.renditions:
        if each["quality"] == quality:
            return send_file(request, each["file"], "video/mp4", public=video.post.is_public)
    raise Http404


@require_safe
def captions(request: HttpRequest, pk: int, language: str) -> HttpResponse:
    tracks = Captions.objects.select_related("post").only("webvtt", "post__status", "post__author")
    track = get_object_or_404(tracks, post__pk=pk, language=language)
    _check_visible(request, track.post)
    return HttpResponse(track.webvtt, "text/vtt; charset=utf-8", headers={"Cache-Control": "private, no-cache"})


def _check_visible(request: HttpRequest, post: Post) -> None:
    # Reading the user makes the answer vary by cookie, so a public file is sent without.
    if not (post.is_public or post.is_editable_by(request.user)):
        raise Http404
