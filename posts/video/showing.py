"""Changing what a post plays."""

from collections.abc import Collection, Iterable

from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _

from common.errors import ConflictError, InputError
from posts.engine.embeds import player_url
from posts.models import Post
from posts.video.models import MAX_LINK_LENGTH, Transfer, Video
from posts.video.publishing import hold_until_video


def locked(post_id: int) -> Post | None:
    """Every change to a post's video takes this lock first, so they happen one at a time."""
    return Post.objects.select_for_update().filter(pk=post_id).first()


def lock_video_post(post: Post) -> Post:
    current = locked(post.pk)
    if current is None or not current.is_video:
        raise InputError(_("Only a video post can have a video."))
    return current


class UnseenVideoError(ConflictError):
    """A write would delete a video or an upload whose token the caller did not send."""

    def __init__(self) -> None:
        super().__init__(_("This post's video was changed after this page was loaded. Nothing was changed."))


def check_seen(tokens: Iterable[str], seen_tokens: Collection[str] | None) -> None:
    """Reject the write unless `seen_tokens` includes all of `tokens`. `None` skips the check."""
    if seen_tokens is not None and not set(tokens) <= set(seen_tokens):
        raise UnseenVideoError


def list_replaced_tokens(post: Post, *, include_link: bool = True) -> list[str]:
    """Return the tokens of what a new video would delete: the current one, and a complete upload not yet converted."""
    transfers = Transfer.objects.filter(post=post, received=F("size"), refusal="")
    videos = Video.objects.filter(post=post) if include_link else Video.objects.filter(post=post, link="")
    return [*transfers.values_list("token", flat=True), *videos.values_list("token", flat=True)]


def announce(post: Post, *fields: str) -> None:
    """Saving the post tells the page cache, search and the tagger."""
    post.updated_at = timezone.now()
    post.save(update_fields=["updated_at", *fields])


def replace_video(post: Post, video: Video | None) -> None:
    """Call it with the post locked. The poster becomes the cover, unless the author has chosen one."""
    old = Video.objects.filter(post=post).first()
    has_own_cover = post.cover_id not in (None, old and old.poster_id)
    if old:
        old.delete()
    if video:
        video.save(force_insert=True)
    if not has_own_cover:
        post.uploads.remove(*filter(None, [post.cover_id]))
        post.cover_id = video.poster_id if video else None
        post.uploads.add(*filter(None, [post.cover_id]))
    post.duration = max(round(video.seconds), 1) if video and video.renditions else 0
    announce(post, "cover", "duration")
    hold_until_video(post)


def link_video(post: Post, address: str, seen_tokens: Collection[str] | None = None) -> None:
    address = address.strip()
    address = address if "//" in address else f"https://{address}"
    if len(address) > MAX_LINK_LENGTH or not address.isprintable() or not player_url(address):
        raise InputError(_("This is not a link to one video on YouTube, Vimeo or PeerTube."))
    _show(post, Video(post_id=post.pk, link=address), seen_tokens)


def remove_video(post: Post, seen_tokens: Collection[str] | None = None) -> None:
    _show(post, None, seen_tokens)


@transaction.atomic
def _show(post: Post, video: Video | None, seen_tokens: Collection[str] | None) -> None:
    post = lock_video_post(post)
    check_seen(list_replaced_tokens(post), seen_tokens)
    Transfer.objects.filter(post=post).delete()
    replace_video(post, video)
