"""The editor as a whole page, or as the parts that its script replaces without leaving the page."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext as _

from posts.engine.differences import Piece, differences
from posts.models import Post
from posts.video.publishing import is_video_ready
from posts.video.status import State, upload_status
from posts.writing.forms import WORDING, PostForm

PARTS = ("status", "waiting", "actions", "notices", "state", "settings", "links")


def is_script_request(request: HttpRequest) -> bool:
    return request.headers.get("Accept") == "application/json"


def compare_wording(post: Post, wording: Mapping[str, str]) -> list[list[Piece]]:
    return [differences(getattr(post, name), wording[name]) for name in WORDING]


def describe_post(post: Post) -> dict[str, Any]:
    if not post.pk:
        return {"status": post.status}
    return {"id": post.pk, "status": post.status, "url": reverse("posts:edit", args=[post.pk])}


def has_video_failed(post: Post) -> bool:
    """Whether `post` is scheduled and cannot go public until someone deals with its upload."""
    status = upload_status(post) if post.is_video and post.status == Post.Status.SCHEDULED else None
    return bool(status and status.state in (State.REFUSED, State.FAILED))


def _describe_video_wait(post: Post) -> dict[str, bool]:
    lacks_video = post.is_video and post.status == Post.Status.SCHEDULED and not is_video_ready(post)
    return {"lacks_video": lacks_video, "has_video_failed": has_video_failed(post)}


def render_parts(request: HttpRequest, context: dict[str, Any], names: Iterable[str]) -> dict[str, str]:
    return {name: render_to_string(f"writing/_{name}.html", context, request) for name in names}


def render_editor(
    request: HttpRequest, form: PostForm, status: int = 200, result: dict[str, Any] | None = None, **context: Any
) -> HttpResponse:
    """Return the page with `status`. The script gets JSON with status 200, in which `result` says what happened."""
    context |= {"form": form, "post": form.post, **_describe_video_wait(form.post)}
    if not is_script_request(request):
        return render(request, "writing/editor.html", context, status=status)
    payload = {
        "parts": render_parts(request, context, PARTS),
        "fields": {name: form[name].value() or "" for name in WORDING} if "conflict" in context else {},
        **(result or {"is_saved": False, "message": _("Not saved.")}),
    }
    return JsonResponse(describe_post(form.post) | payload)
