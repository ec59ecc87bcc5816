"""What a Ghost export has that is not imported."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from blogsite.transfer.engine.records import Entry, Skipped
from common import values

_IMPORTED_TABLES = {"posts", "posts_meta", "posts_tags", "posts_authors", "tags", "users", "settings"}
_INTERNAL_TABLE_PREFIXES = ("permissions", "roles", "migrations", "app", "brute", "sessions")
_SETTINGS = (
    "navigation",
    "secondary_navigation",
    "codeinjection_head",
    "codeinjection_foot",
    "ghost_head",
    "ghost_foot",
)
_POST_FIELDS = (
    *("codeinjection_head", "codeinjection_foot", "canonical_url", "custom_template", "featured", "meta_title"),
    *("og_image", "og_title", "og_description", "twitter_image", "twitter_title", "twitter_description"),
    *("email_subject", "frontmatter"),
)
_PROFILE_FIELDS = ("bio", "profile_image", "cover_image", "website", "location", "description", "feature_image")


def find_site_omissions(row_counts: Mapping[str, int], settings: Mapping[str, str]) -> Iterator[Skipped]:
    for table, row_count in row_counts.items():
        if table not in _IMPORTED_TABLES and not table.startswith(_INTERNAL_TABLE_PREFIXES):
            place = f"{values.line(table, 'table')} ({row_count:,} row{'s' * (row_count != 1)})"
            yield Skipped(place, "table other than posts, tags and authors")
    for key in _SETTINGS:
        if settings.get(key) not in (None, "None", "", "[]"):
            yield Skipped(f"“{key}” in the site's settings", "menu" if "navigation" in key else "injected code")


def find_profile_omissions(rows: Iterable[Mapping[str, Any]]) -> Iterator[Skipped]:
    for row in rows:
        if fields := [field for field in _PROFILE_FIELDS if row.get(field)]:
            name = values.line(str(row.get("name"))[:200], "name")
            yield Skipped(f"{name}: {', '.join(fields)}", "details of an author or a tag")


def add_omissions(entry: Entry, get_field: Callable[[str], Any]) -> None:
    fields = [field for field in _POST_FIELDS if get_field(field) not in (None, "", 0, "0")]
    if get_field("custom_excerpt") and get_field("meta_description"):
        fields.append("meta_description")
    entry.add_omissions("fields were left out", fields)
