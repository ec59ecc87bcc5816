import re
from datetime import datetime

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import get_language

from comments.markup import render_comment
from posts.reading.cards import written_day

register = template.Library()
register.filter("comment_html", render_comment)

BEFORE, AFTER = 70, 110


@register.filter(expects_localtime=True)
def day(moment: datetime) -> str:
    return written_day(moment.date(), get_language())


@register.filter
def initial(name: str) -> str:
    return next(filter(str.isalnum, name), "?").upper()


@register.filter
def around(text: str, word: str) -> SafeString:
    """A line of a comment, with the word marked: joined or split, singular or plural."""
    text = " ".join(text.split())
    letters = r"[\s-]?".join(map(re.escape, re.sub(r"[\s-]|(?<=...)s$", "", word)))
    found = re.search(rf"(?<![a-z]){letters}(?:e?s)?(?![a-z])", text, re.IGNORECASE)
    start, end = found.span() if found else (0, 0)
    before = text[:start] if start <= BEFORE else "…" + text[start - BEFORE : start].split(" ", 1)[-1]
    after = text[end:] if len(text) - end <= AFTER else text[end : end + AFTER].rsplit(" ", 1)[0] + "…"
    return format_html("{}<mark>{}</mark>{}", before, found[0], after) if found else format_html("{}", after)
