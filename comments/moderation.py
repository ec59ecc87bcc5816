"""What a post's author or an editor does with its comments."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import F, Q
from django.utils.translation import gettext as _

from comments.changes import lock_posts, settle
from comments.invalidation import invalidate_threads
from comments.models import Comment, CommentQuerySet, Report
from comments.versions import has_conflict
from common.errors import InputError
from common.models import User
from common.plans import Mentions
from posts.models import Post

Status = Comment.Status
ACTIONS = {"approve": Status.APPROVED, "hold": Status.PENDING, "spam": Status.SPAM, "delete": Status.DELETED}
QUEUES = ("pending", "reported", "approved", "spam")
MAX_AT_ONCE = 1000


def in_queue(comments: CommentQuerySet, queue: str) -> CommentQuerySet:
    if queue == "reported":
        return comments.filter(pk__in=Report.objects.values("comment_id"))
    return comments.filter(status=queue)


@dataclass
class ModerationResult:
    count: int
    conflicting_ids: list[int]


@transaction.atomic
def moderate(
    user: User, versions: Mapping[int, str | None], action: str, last_report_id: int | None = None
) -> ModerationResult:
    """Apply `action` to the comments in `versions` that `user` moderates, skipping those that changed since.

    `versions` maps each comment's id to the version that `user` saw. Approving keeps reports after `last_report_id`.
    """
    if action not in ACTIONS or not 0 < len(versions) <= MAX_AT_ONCE:
        raise InputError(_("Choose from 1 to %(limit)d comments, and what to do with them.") % {"limit": MAX_AT_ONCE})
    status = ACTIONS[action]
    comments = Comment.objects.moderated_by(user).filter(pk__in=versions)
    lock_posts(set(comments.values_list("post_id", flat=True)))
    is_stale = {comment.pk: _is_stale(comment, versions[comment.pk], status) for comment in comments}
    current = Comment.objects.filter(pk__in=[pk for pk in is_stale if not is_stale[pk]])
    if status == Status.DELETED:
        count = erase(current)
    else:
        count = _change(current, status, last_report_id if status == Status.APPROVED else None)
    return ModerationResult(count, sorted(pk for pk in is_stale if is_stale[pk]))


def _is_stale(comment: Comment, version: str | None, new_status: str) -> bool:
    if version:
        return has_conflict(comment, version, new_status)
    # Without a version, only a text that was never edited is known to be the one that the moderator read.
    return comment.edited_at is not None and new_status == Status.APPROVED and comment.status != Status.APPROVED


def erase(comments: CommentQuerySet) -> int:
    """Remove the text and all that tells who wrote it. Other people's replies stay."""
    blanks: dict[str, Any] = dict.fromkeys(["text", "guest_name", "guest_email", "guest_url"], "")
    return _change(comments, status=Status.DELETED, author=None, edited_at=None, **blanks)


@transaction.atomic
def _change(comments: CommentQuerySet, status: str, last_report_id: int | None = None, **fields: Any) -> int:
    lock_posts(set(comments.values_list("post_id", flat=True)))
    shown_or_hidden = comments.exclude(status=status) if status == Status.APPROVED else comments.approved()
    places = set(shown_or_hidden.values_list("post_id", "root_id"))
    reports = Report.objects.filter(comment__in=comments)
    (reports if last_report_id is None else reports.filter(pk__lte=last_report_id)).delete()
    count = comments.update(status=status, **fields)
    if post_ids := {post_id for post_id, _root in places}:
        if status != Status.APPROVED:
            invalidate_threads(post_ids)
        settle(post_ids, {root_id for _post, root_id in places if root_id})
    return count


def set_open(post: Post, is_open: bool) -> None:
    """Raise the version too, so that an API client cannot send an older `comments_open` back."""
    Post.objects.filter(pk=post.pk, comments_open=not is_open).update(comments_open=is_open, version=F("version") + 1)


def matching(comments: CommentQuerySet, search: str) -> CommentQuerySet:
    people = User.objects.filter(Q(name__icontains=search) | Q(username__icontains=search))
    return comments.filter(Q(Mentions(F("text"), search)) | Q(Mentions(F("guest_name"), search)) | Q(author__in=people))
