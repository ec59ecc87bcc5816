"""What a reader does: comment, edit, delete, report."""

from datetime import timedelta
from typing import cast

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework.request import Request

from comments.changes import lock_posts, settle
from comments.invalidation import invalidate_threads
from comments.markup import count_links
from comments.models import MAX_NAME_LENGTH, MAX_REASON_LENGTH, MAX_TEXT_LENGTH, Comment, shown_to
from comments.moderation import erase
from comments.versions import has_conflict, has_text_changed
from common.errors import ConflictError, InputError
from common.models import User
from common.rates import limit_rate
from posts.models import Post

# (how many, in how many seconds), for each account or address. A post's moderators have no limit there.
COMMENT_RATES = [(6, 60), (60, 3600)]
REPORT_RATE = (30, 3600)
MAX_LINKS_UNSEEN = 2
DOUBLE_CLICK = timedelta(minutes=5)

Status = Comment.Status


def takes_comments(post: Post) -> bool:
    return post.comments_open and post.is_public and post.kind != Post.Kind.PAGE


def add_comment(
    request: HttpRequest | Request, post: Post, text: str, parent_id: int | None = None, guest_name: str = ""
) -> Comment:
    author = request.user if isinstance(request.user, User) else None
    text, guest_name = _checked_text(text), "" if author else _checked_name(guest_name)
    _check_open(post)
    _limit(request, post)
    with transaction.atomic():
        lock_posts([post.pk])
        parent = post.comments.filter(shown_to(request.user.pk), pk=parent_id).first() if parent_id else None
        if parent_id and parent is None:
            raise InputError(_("The comment that you are answering is no longer there."))
        fields = {"author": author, "guest_name": guest_name, "text": text, "parent": parent}
        root_id = (parent.root_id or parent.pk) if parent else None
        recent = post.comments.filter(root_id=root_id, created_at__gt=timezone.now() - DOUBLE_CLICK)
        if twin := recent.filter(**fields).first():
            return twin
        comment = post.comments.create(**fields, root_id=root_id, status=_first_status(author, post, text))
        if comment.status == Status.APPROVED:
            settle([post.pk], [root_id] if root_id else [])
    return comment


def edit_comment(request: HttpRequest | Request, comment: Comment, text: str, version: str | None = None) -> Comment:
    if comment.author is None or comment.author != request.user:
        raise PermissionDenied
    text = _checked_text(text)
    _check_open(comment.post)
    _limit(request, comment.post)
    with transaction.atomic():
        lock_posts([comment.post_id])
        comment.refresh_from_db()
        if comment.author is None or comment.status not in (Status.APPROVED, Status.PENDING):
            raise InputError(_("This comment has been removed."))
        if text == comment.text:
            return comment
        if version and has_text_changed(comment, version):
            raise ConflictError(_("This comment was edited after you opened it. Save again to replace that edit."))
        was_approved = comment.status == Status.APPROVED
        comment.text, comment.edited_at = text, timezone.now()
        if was_approved:
            comment.status = _first_status(comment.author, comment.post, text)
        comment.save(update_fields=["text", "edited_at", "status"])
        if was_approved:
            invalidate_threads([comment.post_id])
            settle([comment.post_id], [comment.root_id] if comment.root_id else [])
    return comment


@transaction.atomic
def delete_comment(user: User, comment: Comment, version: str | None = None) -> None:
    is_writer = comment.author_id == user.pk
    if not is_writer and not comment.post.is_editable_by(user):
        raise PermissionDenied
    lock_posts([comment.post_id])
    comment.refresh_from_db(fields=["status", "text"])
    if version and comment.status != Status.DELETED:
        # A moderator's decision meanwhile does not stop its writer from deleting a comment.
        is_stale = has_text_changed(comment, version) if is_writer else has_conflict(comment, version, Status.DELETED)
        if is_stale:
            raise ConflictError(_("This comment changed after you opened the page, so it was not deleted."))
    erase(Comment.objects.filter(pk=comment.pk))


def report_comment(request: HttpRequest | Request, comment: Comment, reason: str) -> None:
    limit_rate(request, "report", *REPORT_RATE)
    reason = " ".join(reason.replace("\0", "").split())[:MAX_REASON_LENGTH]
    with transaction.atomic():
        lock_posts([comment.post_id])
        # A new row, so that a moderator who saw only the earlier reason does not clear this one.
        comment.reports.filter(reporter_id=request.user.pk).delete()
        if Comment.objects.filter(pk=comment.pk).exclude(status=Status.DELETED).exists():
            comment.reports.create(reporter=cast(User, request.user), reason=reason)


def _first_status(author: User | None, post: Post, text: str) -> str:
    """Only people with an approved comment, and none marked as spam, are published unseen."""
    if author is None:
        return Status.PENDING
    if post.is_editable_by(author):
        return Status.APPROVED
    history = set(author.comments.values_list("status", flat=True).distinct())
    is_trusted = Status.APPROVED in history and Status.SPAM not in history
    return Status.APPROVED if is_trusted and count_links(text) <= MAX_LINKS_UNSEEN else Status.PENDING


def _check_open(post: Post) -> None:
    if not takes_comments(post):
        raise InputError(_("Comments are closed."))


def _limit(request: HttpRequest | Request, post: Post) -> None:
    if not post.is_editable_by(request.user):
        for limit, seconds in COMMENT_RATES:
            limit_rate(request, f"comment{seconds}", limit, seconds)


def _checked_text(text: str) -> str:
    text = text.replace("\0", "").replace("\r\n", "\n").strip()
    if not text:
        raise InputError(_("Write a comment first."))
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(_("A comment can have at most %(limit)d characters.") % {"limit": MAX_TEXT_LENGTH})
    return text


def _checked_name(name: str) -> str:
    name = " ".join(name.replace("\0", "").split())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise InputError(_("Give a name of 1 to %(limit)d characters.") % {"limit": MAX_NAME_LENGTH})
    return name
