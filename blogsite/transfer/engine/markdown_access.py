"""What a Markdown file's front matter says about who could read it."""

import re
from typing import Any

from blogsite.transfer.engine.site_settings import Settings, section
from blogsite.transfer.engine.templating import has_hiding_attribute_list, has_locked_part
from common import values
from posts.engine.visibility import Selectors


def scalar(value: Any) -> Any:
    """Themes give the same names other shapes; those are not ours to read."""
    return value if isinstance(value, str) else "false" if value is False else None


def is_date(published: Any) -> bool:
    """Jekyll's `published` is true or false, and Hugo's a date."""
    return not isinstance(published, list | dict) and bool(re.match(r"\d{4}-", str(published)))


def is_draft(settings: Settings) -> bool:
    get = settings.get
    published = values.flag(is_date(get("published")) or get("published"), "published", True)
    return values.flag(get("draft"), "draft") or not published or str(scalar(get("status"))).lower() == "draft"


def restriction(settings: Settings, text: str, site_selectors: Selectors) -> str:
    """Why a stranger could not find or read all of the post, if that is so."""
    get = settings.get
    if get("password") or has_locked_part(text):
        return "all or part of it had a password"
    if has_hiding_attribute_list(text, site_selectors):
        return "part of it was hidden"
    if str(scalar(get("visibility"))).lower() in ("private", "hidden", "unlisted", "members", "paid"):
        return "its visibility was not public"
    for name in ("private", "headless", "hidden", "unlisted"):
        if values.flag(get(name), name) or str(scalar(get("status"))).lower() == name:
            return f"it was marked as {name}"
    build = section(settings, "build") or section(settings, "_build")
    if {str(scalar(build.get(name))).lower() for name in ("render", "list")} & {"never", "false", "link"}:
        return "it was never rendered or listed"
    return ""
