"""The video's part of the editor. Its script uploads through the API; these views take the plain forms."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf.locale import LANG_INFO
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from common.errors import ConflictError, InputError
from common.models import Role
from common.roles import requires
from posts.models import Post
from posts.video import originals, receiving, showing
from posts.video.models import MAX_VIDEO_BYTES, MAX_VIDEO_SECONDS
from posts.video.questions import build_questions, render_confirmation
from posts.video.status import retry_conversion, upload_status
from posts.video.watching import player_context, tracks_of

LANGUAGES = sorted((info["name"], code) for code, info in LANG_INFO.items() if "name" in info)


def render_panel(request: HttpRequest, post: Post | None) -> str:
    if not (post and post.pk and post.is_video):
        return ""
    limits = {"gigabytes": MAX_VIDEO_BYTES // 2**30, "hours": MAX_VIDEO_SECONDS // 3600}
    return render_to_string("video/panel.html", build_context(post) | limits, request)


def build_context(post: Post) -> dict[str, Any]:
    # Read before the video. If a conversion commits in between, the page shows a busy status and polls again.
    status = upload_status(post)
    captions = {"tracks": tracks_of(post), "languages": LANGUAGES, "selected_language": post.language}
    return player_context(post) | captions | {"status": status, "questions": build_questions(post)}


def get_editable_post(request: HttpRequest, pk: int) -> Post:
    return get_object_or_404(Post.objects.editable_by(request.user), pk=pk, kind=Post.Kind.VIDEO)


def get_uploaded_file(request: HttpRequest) -> UploadedFile:
    if not isinstance(file := request.FILES.get("file"), UploadedFile):
        raise InputError(_("Choose a file first."))
    return file


@requires(Role.AUTHOR)
@require_safe
def state(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "video/state.html", build_context(get_editable_post(request, pk)))


@requires(Role.AUTHOR)
@require_safe
def download_original(request: HttpRequest, pk: int) -> HttpResponseBase:
    return originals.send_original(request, get_editable_post(request, pk))


def action(
    change: Callable[..., None],
    template_name: str = "video/state.html",
    get_question: Callable[[HttpRequest, Post], str] | None = None,
) -> Callable[..., HttpResponseBase]:
    """A view that changes the post's video and shows the result. After a conflict it shows the current state.

    htmx asks its question in the browser. A plain form gets the one from `get_question` as a page.
    """

    @requires(Role.AUTHOR)
    @require_POST
    @wraps(change)
    def view(request: HttpRequest, pk: int) -> HttpResponse:
        post = get_editable_post(request, pk)
        if "HX-Request" not in request.headers:
            if get_question and "confirmed" not in request.POST and (question := get_question(request, post)):
                return render_confirmation(request, post, question)
            change(request, post)
            return redirect("posts:edit", pk)
        conflict = ""
        try:
            change(request, post)
        except ConflictError as error:
            conflict = str(error)
        return render(request, template_name, build_context(get_editable_post(request, pk)) | {"conflict": conflict})

    return view


@action
def upload(request: HttpRequest, post: Post) -> None:
    """A confirmation page could not carry the file, so this form has a checkbox."""
    file = get_uploaded_file(request)
    is_unconfirmed = "confirmed" not in request.POST and build_questions(post)["replace"]
    receiving.receive_file(post, file, file.name or "", [] if is_unconfirmed else request.POST.getlist("seen"))


def _link_video(request: HttpRequest, post: Post) -> None:
    showing.link_video(post, request.POST.get("link", ""), request.POST.getlist("seen"))


def _remove_video(request: HttpRequest, post: Post) -> None:
    showing.remove_video(post, request.POST.getlist("seen"))


link = action(_link_video, get_question=lambda request, post: build_questions(post)["replace"])
remove = action(_remove_video, get_question=lambda request, post: build_questions(post)["remove"])


@action
def cancel(request: HttpRequest, post: Post) -> None:
    receiving.cancel_transfer(post, request.POST.getlist("seen"))


@action
def retry(request: HttpRequest, post: Post) -> None:
    retry_conversion(post)


@action
def reconvert(request: HttpRequest, post: Post) -> None:
    originals.reconvert_video(post)
