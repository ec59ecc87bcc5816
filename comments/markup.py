"""Comments are plain text. Only web addresses and, under a video, times become links."""

import re
from functools import partial

from django.utils.html import escape, linebreaks
from django.utils.safestring import SafeString, mark_safe

# Brackets belong to an address only in pairs: "wiki/Mercury_(planet)", but "(see https://a.example)".
BRACKETED = r"\([^\s<>\"()]*\)"
ADDRESS = rf"(?P<address>https?://(?:[^\s<>\"()]|{BRACKETED})*(?:[^\s<>\"().,;:!?'’”\]]|{BRACKETED}))"
TIME = r"(?<![\d:./])(?P<time>(?:\d{1,2}:[0-5]\d|\d{1,3}):[0-5]\d)(?![\d:]|\s?[ap]\.?m\b)"
PIECE = re.compile(rf"{ADDRESS}|{TIME}|[<>&\"']", re.IGNORECASE | re.ASCII)


def render_comment(text: str, seekable: bool) -> SafeString:
    return mark_safe(linebreaks(PIECE.sub(partial(_render_piece, seekable), text)))


def count_links(text: str) -> int:
    return len(re.findall(ADDRESS, text, re.IGNORECASE))


def _render_piece(seekable: bool, found: re.Match[str]) -> str:
    shown = escape(found[0])
    if found["address"]:
        return f'<a href="{shown}" rel="nofollow ugc noopener">{shown}</a>'
    if found["time"] and seekable:
        seconds = sum(int(part) * 60**place for place, part in enumerate(reversed(shown.split(":"))))
        return f'<a href="?t={seconds}" data-seek="{seconds}">{shown}</a>'
    return shown
