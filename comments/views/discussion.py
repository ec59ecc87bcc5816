"""The comments under a post, and the forms in them."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.utils.translation import gettext_lazy as _
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_POST

from comments import writing
from comments.discussion import Page, newest_threads, one_thread
from comments.models import MAX_TEXT_LENGTH, Comment
from common.errors import ConflictError, InputError, RateLimitError
from common.models import Role
from common.roles import SignedInRequest, requires
from posts.models import Post

NOTICES = {
    "held": _("Thank you. Your comment will appear once it is approved."),
    "reported": _("Thank you. A moderator will look at it."),
    "deleted": _("The comment is deleted."),
    "changed": _("This comment changed after you opened the page, so it was not deleted."),
}
HONEYPOT = "subject"


def number(written: Any) -> int | None:
    written = str(written)
    return int(written) if written.isascii() and written.isdigit() and len(written) < 19 else None


def render_discussion(request: HttpRequest, post: Post) -> str:
    if not post.comment_count and not writing.takes_comments(post):
        return ""
    return render_to_string("comments/discussion.html", _context(request, post, request.GET), request)


def _context(request: HttpRequest, post: Post, query: Mapping[str, Any]) -> dict[str, Any]:
    thread, start = number(query.get("thread")), number(query.get("comments"))
    viewer = request.user
    return {
        "post": post,
        "page": one_thread(post, viewer.pk, thread) if thread else newest_threads(post, viewer.pk, start),
        "address": post.get_absolute_url(),
        "here": f"?thread={thread}&" if thread else f"?comments={start}&" if start else "?",
        "is_video": post.is_video,
        "thread": thread,
        "start": start,
        "is_open": writing.takes_comments(post),
        "is_moderator": post.is_editable_by(viewer),
        "viewer_id": viewer.pk or 0,
        "notice": NOTICES.get(query.get("notice", "")),
        "max_length": MAX_TEXT_LENGTH,
        **{action: number(query.get(action)) for action in ("reply", "edit", "report")},
    }


def _try_again(
    request: HttpRequest, post: Post, error: InputError, conflicting: Comment | None = None, **query: int | None
) -> HttpResponse:
    """The form again, with what was typed. `conflicting` is the stored comment that an edit would have replaced."""
    context = _context(request, post, query) | {"error": str(error), "draft": request.POST, "page": Page()}
    context |= {
        "conflicting": conflicting,
        "version": conflicting.version if conflicting else request.POST.get("version"),
    }
    status = 409 if conflicting else 429 if isinstance(error, RateLimitError) else 400
    return render(request, "comments/try_again.html", context, status=status)


@csrf_exempt
@require_POST
def add(request: HttpRequest, post_id: int) -> HttpResponse:
    """Guests' pages are cached and hold no CSRF token. Their comments carry no authority, and always wait."""
    is_guest_form = "name" in request.POST and "csrfmiddlewaretoken" not in request.POST
    if request.user.is_authenticated and not is_guest_form:
        return csrf_protect(_add)(request, post_id)
    if request.headers.get("Sec-Fetch-Site") == "cross-site":
        raise PermissionDenied
    if request.user.is_authenticated:
        message = _("You have signed in as %(name)s. Send the comment again to post it under that name.")
        error = InputError(message % {"name": request.user})
        return _try_again(request, _get_post(request, post_id), error, reply=number(request.POST.get("parent")))
    return _add(request, post_id)


def _get_post(request: HttpRequest, post_id: int) -> Post:
    return get_object_or_404(Post.objects.visible_to(request.user), pk=post_id)


def _add(request: HttpRequest, post_id: int) -> HttpResponse:
    post = _get_post(request, post_id)
    form, held = request.POST, f"{post.get_absolute_url()}?notice=held#comments"
    if form.get(HONEYPOT):
        return redirect(held)
    parent_id = number(form.get("parent"))
    try:
        comment = writing.add_comment(request, post, form.get("text", ""), parent_id, form.get("name", ""))
    except InputError as error:
        return _try_again(request, post, error, reply=parent_id)
    if comment.author is None or comment.status == Comment.Status.SPAM:
        return redirect(held)
    return redirect(comment if comment.root_id else f"{post.get_absolute_url()}#comment-{comment.pk}")


def _find(request: HttpRequest, pk: int) -> Comment:
    return get_object_or_404(Comment.objects.visible_to(request.user), pk=pk)


@require_POST
@requires(Role.READER)
def edit(request: SignedInRequest, pk: int) -> HttpResponse:
    comment = _find(request, pk)
    try:
        return redirect(
            writing.edit_comment(request, comment, request.POST.get("text", ""), request.POST.get("version"))
        )
    except ConflictError as error:
        return _try_again(request, comment.post, error, comment, edit=pk)
    except InputError as error:
        return _try_again(request, comment.post, error, edit=pk)


@require_POST
@requires(Role.READER)
def delete(request: SignedInRequest, pk: int) -> HttpResponse:
    comment = _find(request, pk)
    try:
        writing.delete_comment(request.user, comment, request.POST.get("version"))
    except ConflictError:
        return redirect(f"{comment.post.get_absolute_url()}?thread={pk}&notice=changed#comments")
    return redirect(f"{comment.post.get_absolute_url()}?notice=deleted#comments")


@require_POST
@requires(Role.READER)
def report(request: SignedInRequest, pk: int) -> HttpResponse:
    comment = _find(request, pk)
    writing.report_comment(request, comment, request.POST.get("reason", ""))
    return redirect(f"{comment.post.get_absolute_url()}?notice=reported#comments")
