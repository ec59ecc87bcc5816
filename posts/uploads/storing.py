"""Storing the pictures and attachments that posts show."""

import mimetypes
import re
from pathlib import PurePath
from typing import IO

from django.core.files.base import ContentFile, File
from django.core.files.storage import default_storage

from common.errors import InputError
from common.models import User
from common.slugs import slugify
from posts.models import Post, Upload

MAX_PICTURE_BYTES = 50 * 2**20
UPLOAD_ADDRESS = re.compile(r"/media/([0-9a-f]{32})/")


def store_picture(stream: IO[bytes], name: str, owner: User | None, *, keep_original: bool = True) -> Upload:
    """Store the WebP renditions that pages show, and privately the file itself."""
    from posts.engine.images import prepare_picture

    if File(stream).size > MAX_PICTURE_BYTES:
        raise InputError(f"{name}: the picture is larger than the limit of {MAX_PICTURE_BYTES // 2**20} MB.")
    picture = prepare_picture(stream, name)
    upload = Upload(name=_safe_name(name, ".webp"), content_type="image/webp", owner=owner)
    upload.width, upload.height, upload.smaller_widths = picture.width, picture.height, list(picture.smaller)
    for width, content in [(None, picture.full), *picture.smaller.items()]:
        default_storage.save(upload.storage_name(width), ContentFile(content))
    if keep_original:
        upload.original_name = _safe_name(name, _get_suffix(name))
        stream.seek(0)
        default_storage.save(upload.original_storage_name, File(stream))
    upload.save()
    return upload


def store_attachment(stream: IO[bytes], name: str, owner: User | None) -> Upload:
    """Keep a file as it is. Anything but sound and video is served as a download."""
    content_type = mimetypes.guess_type(name)[0] or "application/octet-stream"
    upload = Upload(name=_safe_name(name, _get_suffix(name)), content_type=content_type, owner=owner)
    default_storage.save(upload.storage_name(), File(stream))
    upload.save()
    return upload


def delete_upload(upload: Upload) -> None:
    for width in [None, *upload.smaller_widths]:
        default_storage.delete(upload.storage_name(width))
    if upload.original_name:
        default_storage.delete(upload.original_storage_name)
    upload.delete()


def uploads_shown_by(post: Post) -> list[int]:
    tokens = set(UPLOAD_ADDRESS.findall(post.html))
    shown = list(Upload.objects.filter(token__in=tokens).values_list("pk", flat=True)) if tokens else []
    return list({*shown, post.cover_id} if post.cover_id else shown)


def _get_suffix(name: str) -> str:
    return f".{slugify(PurePath(name).suffix, 10)}"


def _safe_name(name: str, suffix: str) -> str:
    return ((slugify(PurePath(name).stem) or "file") + suffix).rstrip(".")
