"""Taking in a video file, piece by piece, so that a broken upload can go on where it stopped."""

from collections.abc import Collection
from typing import IO

from django.core.files.base import ContentFile, File
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from common.errors import ConflictError, InputError
from posts.models import Post
from posts.models.upload import new_token
from posts.video.engine.container import check_signature
from posts.video.files import parts_folder, remove_unused_files
from posts.video.models import MAX_VIDEO_BYTES, Transfer
from posts.video.processing import prepare_video
from posts.video.showing import check_seen, list_replaced_tokens, lock_video_post, locked

PART_BYTES = 8 * 2**20
MIN_PIECE_BYTES = 256 * 1024  # bounds the number of parts


def begin_transfer(
    post: Post, name: str, size: int, fingerprint: str = "", seen_tokens: Collection[str] | None = None
) -> Transfer:
    """Start an upload. The unfinished one is kept if its name, size and fingerprint say that it is the same file.

    Checking `seen_tokens` here is enough: any later change to the video deletes this upload.
    """
    if not size:
        raise InputError(_("This file is empty."))
    if size > MAX_VIDEO_BYTES:
        raise InputError(_("This file is larger than the limit of %(limit)d GB.") % {"limit": MAX_VIDEO_BYTES // 2**30})
    file = {"name": name[:255], "size": size, "fingerprint": fingerprint}
    with transaction.atomic():
        lock_video_post(post)
        transfers = Transfer.objects.filter(post=post)
        if fingerprint and (same := transfers.filter(refusal="", **file).first()):
            return same
        check_seen(list_replaced_tokens(post), seen_tokens)
        transfers.delete()
        return Transfer.objects.create(post_id=post.pk, **file)


def receive_piece(transfer: Transfer, offset: int, stream: IO[bytes], length: int) -> None:
    """Store the file's next `length` bytes. The last of them queue the conversion."""
    if offset != transfer.received or transfer.is_complete:
        raise ConflictError(_("The upload is at byte %(byte)d. Continue from there.") % {"byte": transfer.received})
    if offset + length > transfer.size:
        raise InputError(_("This is more than the file's stated size."))
    if length < min(MIN_PIECE_BYTES, transfer.size - offset):
        raise InputError(_("Send 256 KB or more at a time, except at the file's end."))
    while part := stream.read(PART_BYTES):
        if not transfer.received:
            _check_start(transfer, part)
        _add_part(transfer, part)


def receive_file(post: Post, stream: IO[bytes], name: str, seen_tokens: Collection[str] | None = None) -> None:
    """A whole file at once."""
    size = File(stream).size
    receive_piece(begin_transfer(post, name, size, seen_tokens=seen_tokens), 0, stream, size)


@transaction.atomic
def cancel_transfer(post: Post, seen_tokens: Collection[str] | None = None) -> None:
    """Delete the post's upload. If `seen_tokens` is given, it must include that upload's token."""
    locked(post.pk)
    transfers = Transfer.objects.filter(post=post)
    check_seen(transfers.values_list("token", flat=True), seen_tokens)
    transfers.delete()


def _check_start(transfer: Transfer, start: bytes) -> None:
    try:
        check_signature(start)
    except InputError:
        Transfer.objects.filter(token=transfer.token).delete()
        raise


def _add_part(transfer: Transfer, part: bytes) -> None:
    # A part that arrives twice gets two names, and the update lets only one of the two count.
    name = default_storage.save(
        f"{parts_folder(transfer.token)}/{transfer.received}-{new_token()[:8]}", ContentFile(part)
    )
    unchanged = Transfer.objects.filter(token=transfer.token, received=transfer.received)
    transfer.received += len(part)
    transfer.parts.append(name)
    with transaction.atomic():
        is_counted = unchanged.update(received=transfer.received, parts=transfer.parts, updated_at=timezone.now())
        if not is_counted:
            remove_unused_files.enqueue(transfer.token)
        elif transfer.is_complete:
            prepare_video.enqueue(transfer.token)
    if not is_counted:
        raise ConflictError(_("This upload was continued or cancelled somewhere else."))
