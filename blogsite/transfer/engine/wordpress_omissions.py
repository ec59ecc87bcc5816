"""What a WordPress post or term has that is not imported."""

import re
from collections.abc import Iterator
from html import unescape

from lxml import etree

from blogsite.transfer.engine.records import CO_AUTHORS, Entry, Skipped
from blogsite.transfer.engine.wordpress_marks import Fields

# Fields that are imported, or that are caches and editor state with nothing of an author's in them.
_UNREPORTED_FIELD = re.compile(
    r"footnotes|_thumbnail_id|_edit_(?:last|lock)|_wp_(?:old_\w+|desired_post_slug|trash_\w+)|_pingme|_encloseme"
    r"|_oembed_\w+|_expiration-date[\w-]*|pw_spe_expiration"
)


def add_omissions(entry: Entry, element: etree._Element, fields: dict[str, str], meta: Fields) -> None:
    keys = [key for key, value in meta if value not in ("", "default") and not _UNREPORTED_FIELD.fullmatch(key)]
    entry.add_omissions("custom fields were left out", (key for key in keys if not key.startswith("_")))
    entry.add_omissions("fields of plug-ins and themes were left out", (key for key in keys if key.startswith("_")))
    entry.add_omissions(CO_AUTHORS, _find_co_authors(entry, element))
    if fields.get("is_sticky") == "1":
        entry.notes.append("it was pinned to the top of the home page, and is not here")
    if entry.kind == "page" and fields.get("post_parent", "0") not in ("", "0"):
        entry.notes.append("its parent page was left out, as pages have no hierarchy")


def _find_co_authors(entry: Entry, element: etree._Element) -> Iterator[str]:
    """Co-Authors Plus and PublishPress Authors list every author as a term."""
    first_author = {entry.author.login.lower(), entry.author.name.lower()} if entry.author else set()
    for term in element.iterchildren("category"):
        name, login = unescape(term.text or "").strip(), term.get("nicename", "").removeprefix("cap-")
        if term.get("domain") == "author" and first_author.isdisjoint({name.lower(), login}):
            yield name or login


def find_term_omissions(element_name: str, fields: dict[str, str]) -> Iterator[Skipped]:
    name = unescape(fields.get("cat_name") or fields.get(f"{element_name}_name", ""))[:200]
    taxonomy = fields.get("term_taxonomy", "category")
    if taxonomy == "nav_menu":
        yield Skipped(name, "menu")
    elif taxonomy not in ("category", "post_tag", "author"):
        yield Skipped(name, f"term of the taxonomy “{taxonomy}”")
    elif taxonomy != "author" and fields.get(f"{element_name}_description"):
        yield Skipped(name, "description of a tag or category")
