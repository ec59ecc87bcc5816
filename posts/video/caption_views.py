"""The editor's captions form. It asks before it replaces a track, and for an encoding other than UTF-8."""

import base64
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from common.errors import AmbiguousInputError, InputError
from common.models import Role
from common.roles import requires
from posts.models import Post
from posts.video import captioning
from posts.video.engine import captions
from posts.video.panel import action, build_context, get_editable_post, get_uploaded_file

RESULT_TEMPLATE = "video/captions_result.html"


@requires(Role.AUTHOR)
@require_safe
def show_form(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "video/captions.html", build_context(get_editable_post(request, pk)))


@requires(Role.AUTHOR)
@require_POST
def add_captions(request: HttpRequest, pk: int) -> HttpResponse:
    post = get_editable_post(request, pk)
    file_name, content = _read_upload(request)
    try:
        text = captions.decode(content, request.POST.get("encoding"))
        captioning.set_captions(post, request.POST.get("language", ""), text, request.POST.get("replace", ""))
    except AmbiguousInputError as error:
        if not error.choices:
            raise
        return _render_question(request, post, file_name, content, {"question": error})
    except captioning.TrackConflictError as error:
        return _render_question(request, post, file_name, content, {"replacement": error})
    if "HX-Request" in request.headers:
        return render(request, RESULT_TEMPLATE, build_context(post))
    return redirect("posts:edit", pk)


def _remove_track(request: HttpRequest, post: Post) -> None:
    captioning.remove_captions(post, request.POST.get("language", ""), request.POST.get("seen"))


def _build_removal_question(request: HttpRequest, post: Post) -> str:
    track = post.captions.filter(language=request.POST.get("language", "").lower()).first()
    return _("Delete these captions: %(track)s?") % {"track": track} if track else ""


remove_captions = action(_remove_track, RESULT_TEMPLATE, _build_removal_question)


def _read_upload(request: HttpRequest) -> tuple[str, bytes]:
    """Return the name and content of the chosen file, or of the one that a question's form carries."""
    if "content" not in request.POST:
        file = get_uploaded_file(request)
        return file.name or "", captions.read_content(file)
    try:
        return request.POST.get("name", ""), base64.b64decode(request.POST.get("content", ""), validate=True)
    except ValueError as error:
        raise InputError(_("Choose a file first.")) from error


def _render_question(
    request: HttpRequest, post: Post, file_name: str, content: bytes, question: dict[str, Any]
) -> HttpResponse:
    upload = {
        "name": file_name,
        "content": base64.b64encode(content).decode(),
        "encoding": request.POST.get("encoding", ""),
    }
    context = build_context(post) | question | {"upload": upload, "selected_language": request.POST.get("language")}
    is_fragment = "HX-Request" in request.headers
    return render(request, "video/captions_question.html" if is_fragment else "video/captions_page.html", context)
