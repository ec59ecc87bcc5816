"""Readable parts of addresses, in any script."""

import unicodedata
from collections.abc import Callable
from itertools import count

import regex

SPELLED_OUT = regex.compile(r"(?<=[\p{L}+])(?:\+|#)(?![\p{L}\p{N}])")
SIGN_NAMES = {"+": "-plus", "#": "-sharp"}
# Django's slugify drops combining marks, and with them the difference between most Thai words.
KEPT = regex.compile(r"[\p{L}\p{M}\p{N}\p{So}]+")


def slugify(text: str, max_length: int = 80) -> str:
    """`C++` gives `c-plus-plus`; `ข้าว` and `🎬` stay as they are. Text of punctuation alone gives ""."""
    text = unicodedata.normalize("NFC", text[: max_length * 4].lower()).replace("'", "").replace("’", "")
    text = SPELLED_OUT.sub(lambda sign: SIGN_NAMES[sign[0]], text)
    return "-".join(KEPT.findall(text))[:max_length].strip("-")


def first_free(slug: str, is_taken: Callable[[str], bool]) -> str:
    """The slug itself, or `slug-2`, `slug-3` and so on."""
    if not is_taken(slug):
        return slug
    return next(numbered for number in count(2) if not is_taken(numbered := f"{slug}-{number}"))
