"""Version strings, which let a write be checked against the comment that its sender saw."""

import hashlib
from typing import Protocol


class Versioned(Protocol):
    @property
    def status(self) -> str: ...

    @property
    def text(self) -> str: ...


def compute_version(comment: Versioned) -> str:
    return f"{comment.status}-{_hash_text(comment.text)}"


def has_text_changed(comment: Versioned, version: str) -> bool:
    return version.partition("-")[2] != _hash_text(comment.text)


def has_conflict(comment: Versioned, version: str, new_status: str) -> bool:
    """Whether the text or status differs from `version`. Already having `new_status` is no conflict."""
    return has_text_changed(comment, version) or comment.status not in (version.partition("-")[0], new_status)


def _hash_text(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=12).hexdigest()
