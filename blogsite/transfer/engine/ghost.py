"""Ghost's JSON exports, from 0.x on. Posts are read one at a time; the small tables are read first."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import ijson
import orjson

from blogsite.transfer.engine.dates import parse_date_or_report
from blogsite.transfer.engine.ghost_editors import lexical_html, mobiledoc_html
from blogsite.transfer.engine.ghost_omissions import add_omissions, find_profile_omissions, find_site_omissions
from blogsite.transfer.engine.html_to_markdown import convert_html, to_markdown
from blogsite.transfer.engine.markdown_html import remove_hidden_text
from blogsite.transfer.engine.records import (
    CO_AUTHORS,
    DEFAULT_OPTIONS,
    Entry,
    Item,
    Person,
    ReadOptions,
    Skipped,
    Term,
)
from blogsite.transfer.engine.transcoding import DAMAGED, REPLACEMENT, TranscodedFile
from common import values
from common.errors import InputError
from posts.engine.visibility import parse_hiding_selectors

MAX_DEPTH = 100
_STATUSES = {"published": "published", "scheduled": "scheduled", "sent": "private"}  # anything else is a draft
_MEMBERS_ONLY_BLOCK = re.compile(r"""(?:nonMember|showOnWeb)[\\"']*:\s*(?i:false)|emailOnly[\\"']*:\s*(?i:true)""")
_STYLE_ELEMENT = re.compile(r"<style[^<>]*+>([^<]*+)", re.IGNORECASE)
_SITE = "__GHOST_URL__"  # stands for the site's address from 4.0 on
Row = dict[str, Any]


def read_ghost(path: Path, options: ReadOptions = DEFAULT_OPTIONS) -> Iterator[Item]:
    export = _Export(TranscodedFile(path, options.encoding))
    for tag in export.tags.values():
        yield export.term(tag) or Skipped(values.line(tag.get("name"), "name of a tag") or path.name, "internal tag")
    for number, post in enumerate(export.rows("posts"), start=1):
        place = f"{path.name}, post {number}"
        try:
            item: Item = export.entry(post, place)
        except InputError as error:  # nobody can mend one post in such a file, and the others need not wait
            item = Skipped(f"{place} ({values.line(str(post.get('title'))[:60], 'title')})", str(error).rstrip("."))
        yield item
    yield from find_site_omissions(export.row_counts, export.settings)
    yield from find_profile_omissions([*export.users.values(), *export.tags.values()])


class _JsonStream:
    """The file object that ijson reads."""

    def __init__(self, file: TranscodedFile) -> None:
        self._chunks = file.read_chunks()

    def read(self, size: int) -> bytes:
        return next(self._chunks, "").encode() if size else b""


@contextmanager
def _open_json(file: TranscodedFile) -> Iterator[_JsonStream]:
    try:
        yield _JsonStream(file)
    except (ijson.JSONError, UnicodeDecodeError) as error:
        reason = re.sub(r"^b['\"]|\\n.*", "", str(error).partition("\n")[0])
        raise InputError(f"{file.path.name}: the JSON is damaged ({reason}).") from error


def _scan_tables(file: TranscodedFile) -> tuple[str, dict[str, int]]:
    """Return the tables' ijson prefix and row counts. Ghost reads them with or without a {"db": [...]} wrapper."""
    prefix, keys = None, list[str]()
    row_counts: Counter[tuple[str, ...]] = Counter()
    with _open_json(file) as stream:
        for event, value in ijson.basic_parse(stream):
            if event == "map_key":
                keys[-1] = value
            elif event in ("end_array", "end_map"):
                keys.pop()
            elif event in ("start_array", "start_map"):
                if len(keys) > MAX_DEPTH:
                    raise InputError(f"{file.path.name}: the JSON is nested more than {MAX_DEPTH} deep.")
                if event == "start_array" and keys in (["db", "item", "data", "posts"], ["data", "posts"], ["posts"]):
                    prefix = tuple(keys[:-1])
                elif 1 < len(keys) <= 5 and keys[-1] == "item":
                    row_counts[tuple(keys[:-1])] += 1
                keys.append("item")
    if prefix is None:
        raise InputError(
            f"{file.path.name}: this is not a Ghost export, as it has no “posts”. JSON Lines ends in .jsonl."
        )
    tables = {path[-1]: row_count for path, row_count in row_counts.items() if path[:-1] == prefix}
    return "".join(f"{key}." for key in prefix), tables


class _Export:
    def __init__(self, file: TranscodedFile) -> None:
        self.file = file
        self.prefix, self.row_counts = _scan_tables(file)
        self.users = {str(row.get("id")): row for row in self.rows("users")}
        self.tags = {str(row.get("id")): row for row in self.rows("tags")}
        self.meta = {str(row.get("post_id")): row for row in self.rows("posts_meta")}
        self.post_tags = self._links("posts_tags", "tag_id", self.tags)
        self.post_authors = self._links("posts_authors", "author_id", self.users)
        self.settings = settings = {str(row.get("key")): str(row.get("value")) for row in self.rows("settings")}
        self.private_site = settings.get("is_private", settings.get("isPrivate", "")).lower() in ("true", "1")
        self.injected_code = [
            settings.get(key, "") for key in ("codeinjection_head", "codeinjection_foot", "ghost_head")
        ]
        self.permalink = settings.get("permalinks", "/:slug/")

    def rows(self, table: str) -> Iterator[Row]:
        with _open_json(self.file) as stream:
            for number, row in enumerate(ijson.items(stream, f"{self.prefix}{table}.item", use_float=True), start=1):
                if not isinstance(row, dict):
                    raise InputError(f"{self.file.path.name}: row {number} of “{table}” is not an object.")
                yield row

    def _links(self, table: str, column: str, targets: dict[str, Row]) -> dict[str, list[Row]]:
        links = defaultdict(list)
        for row in sorted(self.rows(table), key=lambda row: str(row.get("sort_order") or 0).zfill(9)):
            if target := targets.get(str(row.get(column))):
                links[str(row.get("post_id"))].append(target)
        return links

    def term(self, tag: Any) -> Term | None:
        fields = tag if isinstance(tag, dict) else {"name": tag}
        name, slug = values.line(fields.get("name"), "name of a tag"), values.line(fields.get("slug"), "slug of a tag")
        if not name or name.startswith("#") or fields.get("visibility") == "internal":
            return None
        return Term(name, old_path=f"/tag/{slug}/" if slug else "")

    def entry(self, post: Row, place: str) -> Entry:
        post_id = str(post.get("id"))
        get = (self.meta.get(post_id, {}) | {key: value for key, value in post.items() if value is not None}).get
        slug, title = values.line(get("slug"), "slug"), values.line(get("title"), "title")
        is_damaged = any(isinstance(value, str) and REPLACEMENT in value for value in post.values())
        notes = [DAMAGED] if is_damaged else []
        date, created, updated = (
            values.in_utc(parse_date_or_report(get(name), name, notes))
            for name in ("published_at", "created_at", "updated_at")
        )
        entry = Entry(
            key="ghost:" + (values.line(get("uuid"), "uuid") or f"{post_id}:{slug or title}"),
            place=place,
            title=title,
            summary=values.line(get("custom_excerpt") or get("meta_description"), "custom_excerpt"),
            slug=slug,
            kind="page" if get("type") == "page" or values.flag(get("page"), "page") else "article",
            status=_STATUSES.get(values.line(get("status"), "status"), "draft"),
            date=date,
            created=created,
            updated=updated,
            notes=notes,
            terms=[
                term for tag in self.post_tags.get(post_id) or values.listed(get("tags")) if (term := self.term(tag))
            ],
            cover=values.line(get("feature_image") or get("image"), "feature_image").replace(_SITE, ""),
            cover_alt=values.line(get("feature_image_alt"), "feature_image_alt"),
        )
        if entry.status == "scheduled" and date is None:
            entry.status = "draft"
            notes.append("it was scheduled but has no date, so it is a draft")
        entry.date = date or (None if entry.status == "draft" else created)
        _set_text(entry, post, [*self.injected_code, str(get("codeinjection_head", ""))])
        add_omissions(entry, get)
        if entry.cover and (credit := values.text(get("feature_image_caption"), "feature_image_caption")):
            entry.text = f"{entry.text}\n\n{to_markdown(credit.replace(_SITE, ''), entry.notes)}".strip()
            entry.notes.append("its cover's caption is now below the text")
        entry.old_paths = [f"/{slug}/", self._permalink(entry)] if slug else []
        self._set_author(entry, self.post_authors.get(post_id) or values.listed(get("authors")), str(get("author_id")))
        entry.keep_private(self._restriction(get))
        return entry

    def _restriction(self, get: Any) -> str:
        if self.private_site:
            return "the site had a password"
        if get("visibility", "public") != "public":
            return "it was for members"
        if values.flag(get("email_only"), "email_only"):
            return "it was sent by e-mail only"
        # Ghost's rendering has no card that was for e-mail alone, and marks those for members.
        shown = values.text(get("html"), "html").strip() or f"{get('lexical')}{get('mobiledoc')}"
        return "part of it was for members" if _MEMBERS_ONLY_BLOCK.search(shown) else ""

    def _permalink(self, entry: Entry) -> str:
        path = self.permalink.replace(":slug", entry.slug)
        for token, code in ((":year", "%Y"), (":month", "%m"), (":day", "%d")):
            path = path.replace(token, entry.date.strftime(code) if entry.date else "")
        return values.path_of(path)

    def _set_author(self, entry: Entry, authors: list[Any], author_id: str) -> None:
        user = next(iter(authors), None) or self.users.get(author_id)
        if isinstance(user, dict):
            slug, name, email = (values.line(user.get(key), f"{key} of an author") for key in ("slug", "name", "email"))
            entry.author = Person(slug or name, name, email) if slug or name else None
        names = (
            author.get("name") or author.get("slug") if isinstance(author, dict) else author for author in authors[1:]
        )
        entry.add_omissions(CO_AUTHORS, (values.line(str(name), "name of an author") for name in names))


def _set_text(entry: Entry, post: Row, injected_code: list[str]) -> None:
    """Ghost's own rendering if the export has it, or else the editor's document."""
    markup = values.text(post.get("html"), "html")
    for editor, to_html in (("lexical", lexical_html), ("mobiledoc", mobiledoc_html)):
        if not markup.strip() and (document := post.get(editor)):
            try:
                markup = to_html(orjson.loads(document) if isinstance(document, str) else document, entry.notes)
            except LookupError, TypeError, ValueError, AttributeError, RecursionError:
                entry.status = "draft"
                entry.notes.append(f"its “{editor}” document is damaged, so it is a draft with only its plain text")
    stylesheets = (css for code in injected_code for css in _STYLE_ELEMENT.findall(code))
    selectors = parse_hiding_selectors(stylesheets, is_site_wide=True)
    if markup.strip():
        entry.set_text(*convert_html(markup.replace(_SITE, ""), entry.notes, selectors))
    else:
        text = values.text(post.get("markdown") or post.get("plaintext"), "markdown").replace(_SITE, "")
        entry.set_text(remove_hidden_text(text, selectors), text)
