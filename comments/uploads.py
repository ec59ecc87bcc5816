"""Keeping an uploaded file of comments while its page asks how to read it."""

import re
from datetime import timedelta
from uuid import uuid4

from django.core.files import File
from django.core.files.storage import default_storage
from django.utils import timezone

from common.jobs.storage import delete_file

UPLOAD_LIFETIME = timedelta(days=1)


def store_upload(file: File[bytes], post_id: int, user_id: int) -> str:
    """Return the token that finds `file` again, for this post and user only."""
    token = uuid4().hex
    storage_name = _build_storage_name(token, post_id, user_id)
    delete_file.schedule(storage_name, timezone.now() + UPLOAD_LIFETIME)
    file.seek(0)
    default_storage.save(storage_name, file)
    return token


def find_upload(token: str, post_id: int, user_id: int) -> str | None:
    """The file's name in the storage, or `None` if it has been imported, cancelled or has expired."""
    storage_name = _build_storage_name(token, post_id, user_id)
    return storage_name if re.fullmatch(r"[0-9a-f]{32}", token) and default_storage.exists(storage_name) else None


def _build_storage_name(token: str, post_id: int, user_id: int) -> str:
    return f"comment-uploads/{post_id}-{user_id}-{token}"
