"""Posts that stop being public at a set time, because the site that they came from said so."""

from datetime import datetime

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from blogsite.transfer.models import PostExpiry
from common.errors import ConflictError, InputError
from common.jobs import Run, job
from posts.models import Post
from posts.saving import save_post

EXPIRING_STATUSES = (Post.Status.PUBLISHED, Post.Status.SCHEDULED)


@job("transfer.expire_post")
def expire_post(run: Run) -> None:
    with run.finishing():
        post = Post.objects.select_for_update().filter(pk=int(run.key)).first()
        if post and _clear_due_expiry(post.pk) and post.status in EXPIRING_STATUSES:
            post.status = Post.Status.PRIVATE
            save_post(post, None)  # the new version keeps an open editor page from publishing it again unawares


def add_expiries(dates_by_post_id: dict[int, datetime]) -> None:
    """Posts that have a row keep it, even a cleared one, so a second import does not undo a person's change."""
    existing_ids = set(PostExpiry.objects.filter(pk__in=dates_by_post_id).values_list("pk", flat=True))
    for post_id in dates_by_post_id.keys() - existing_ids:
        PostExpiry.objects.create(post_id=post_id, expires_at=dates_by_post_id[post_id])
        expire_post.schedule(post_id, dates_by_post_id[post_id])


@transaction.atomic
def change_expiry(post: Post, expires_at: datetime | None) -> None:
    """Move a pending expiry, or cancel it if `expires_at` is None."""
    if expires_at and expires_at <= timezone.now():
        raise InputError(_("Choose a time in the future."))
    if not PostExpiry.objects.filter(post=post, expires_at__isnull=False).update(expires_at=expires_at):
        raise ConflictError(_("This post has expired already, or its expiry was removed."))
    if expires_at:
        expire_post.schedule(post.pk, expires_at)


def cancel_overdue_expiry(post: Post) -> None:
    """Call it before a save. Publishing a post after its expiry is a decision that a late job must not undo."""
    if post.pk and post.status in EXPIRING_STATUSES:
        overdue = PostExpiry.objects.filter(post=post, expires_at__lte=timezone.now())
        if overdue.exclude(post__status__in=EXPIRING_STATUSES).exists():
            _clear_due_expiry(post.pk)


def _clear_due_expiry(post_id: int) -> bool:
    return bool(PostExpiry.objects.filter(pk=post_id, expires_at__lte=timezone.now()).update(expires_at=None))
