"""WordPress exports. A first pass collects authors, terms and attachments, which may follow the posts that use them."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from html import escape, unescape
from pathlib import Path
from urllib.parse import unquote

import orjson
from lxml import etree

from blogsite.transfer.engine import shortcodes
from blogsite.transfer.engine.dates import NO_ZONE, parse_date_or_report
from blogsite.transfer.engine.html_tidy import parse, plain_text, remove_hidden
from blogsite.transfer.engine.html_to_markdown import convert_html
from blogsite.transfer.engine.media import addresses_in, original_name
from blogsite.transfer.engine.records import DEFAULT_OPTIONS, Entry, Item, Person, ReadOptions, Skipped, Term
from blogsite.transfer.engine.transcoding import DAMAGED, TranscodedFile
from blogsite.transfer.engine.wordpress_access import Access
from blogsite.transfer.engine.wordpress_marks import closed_part
from blogsite.transfer.engine.wordpress_omissions import add_omissions, find_term_omissions
from blogsite.transfer.engine.wxr import channel_elements, fields_of, has_damaged_text, meta_of, name_of
from comments.engine.records import Remark
from common import values
from common.errors import InputError
from posts.engine.visibility import Selectors, parse_hiding_selectors

MAX_CATEGORY_DEPTH = 50
_STATUSES = {"publish": "published", "future": "scheduled", "private": "private"}  # anything else is a draft
_COMMENT_STATUSES = {"1": "approved", "spam": "spam"}
# The expiry actions of PublishPress Future that leave a post public.
_PUBLIC_EXPIRY_ACTIONS = ("stick", "unstick", "category", "category-add", "category-remove", "category-remove-all")
_DYNAMIC_BLOCK = re.compile(r"<!-- wp:([\w/-]+) (?:\{[^\n]{0,2000}?\} )?/-->")
_REUSED_BLOCK = re.compile(r'<!-- wp:block \{"ref":(\d+)\} /-->')


def read_wordpress(*paths: Path, options: ReadOptions = DEFAULT_OPTIONS) -> Iterator[Item]:
    """A large export comes in several files, and a post may be in another file than its pictures."""
    blogs = {path: _Blog(TranscodedFile(path, options.encoding)) for path in paths}
    sites: dict[str, _Blog] = {}
    for blog in blogs.values():
        if (first := sites.setdefault(blog.site, blog)) is not blog:
            blog.share_with(first)
    unused = {original_name(file.address): file for blog in sites.values() for file in blog.attachments.by_id.values()}
    for path, blog in blogs.items():
        for item in _items(path, blog):
            if unused and isinstance(item, Entry):
                for address in (item.cover, *addresses_in(item.text)):
                    unused.pop(original_name(address), None)
            yield item
    for file in unused.values():
        yield Skipped(file.address[:200], "file in the media library that no post uses")


def _items(path: Path, blog: _Blog) -> Iterator[Item]:
    yield from (blog.category(slug) for slug in list(blog.categories))
    yield from (blog.tag(slug) for slug in blog.tags)
    yield from blog.omissions
    for element in channel_elements(blog.file):
        place = f"{path.name}, line {element.sourceline}"
        if element.tag != "item" and has_damaged_text(element):
            yield Skipped(place, "damaged characters in the name of an author, a tag or a category")
        elif element.tag == "item":
            try:
                item = blog.item(element, place)
            except InputError as error:  # nobody can mend one post in such a file, and the others need not wait
                item = Skipped(_add_title(place, element.findtext("title", "")), str(error).rstrip("."))
            if item:
                yield item


def _add_title(place: str, title: str) -> str:
    return f"{place} ({values.line(title[:60], 'title')})" if title.strip() else place


class _Blog:
    def __init__(self, file: TranscodedFile) -> None:
        self.file, self.name = file, file.path.name
        self.omissions: list[Skipped] = []
        self.settings: dict[str, str] = {}
        self.authors: dict[str, Person] = {}
        self.categories: dict[str, tuple[str, str]] = {}  # slug: name, parent's slug
        self.tags: dict[str, str] = {}
        self.attachments = shortcodes.Attachments()
        self.patterns: dict[str, str] = {}  # the markup of reusable blocks
        self.access = Access()
        self.stylesheets: list[str] = []  # the Customizer's Additional CSS
        for element in channel_elements(file):
            self._collect(name_of(element.tag), element)
        if "wxr_version" not in self.settings:
            raise InputError(f"{self.name}: this XML is not a WordPress export. Make one under Tools, Export.")
        self._break_category_cycles()
        self.site = re.sub(r"^https?://|/+$", "", self.settings.get("base_blog_url") or self.settings.get("link", ""))
        self.root = values.path_of(f"//{self.site}").rstrip("/")
        host = re.escape(self.site.partition("/")[0])
        self.own_link = re.compile(rf"""(?<=href=["'])https?://{host}(?=/(?![^"']*\.(?!html?\b|php\b)\w+["'?#]))""")

    @cached_property
    def hiding_selectors(self) -> Selectors:
        return parse_hiding_selectors(self.stylesheets, is_site_wide=True)

    def _break_category_cycles(self) -> None:
        for slug, (name, ancestor) in self.categories.items():
            for _ in range(MAX_CATEGORY_DEPTH):
                if ancestor == slug:
                    self.categories[slug] = (name, "")
                    self.omissions.append(Skipped(_label(name), "parent of a category that was its own ancestor"))
                if ancestor == slug or ancestor not in self.categories:
                    break
                ancestor = self.categories[ancestor][1]

    def share_with(self, other: _Blog) -> None:
        other.attachments.by_id.update(self.attachments.by_id)
        for post_id, files in self.attachments.by_post.items():
            known = other.attachments.by_post.get(post_id, [])
            other.attachments.by_post[post_id] = list(dict.fromkeys([*known, *files]))
        other.patterns.update(self.patterns)
        other.access.take_in(self.access)
        other.stylesheets += self.stylesheets
        self.stylesheets = other.stylesheets
        self.attachments, self.patterns, self.access = other.attachments, other.patterns, other.access

    def _collect(self, name: str, element: etree._Element) -> None:
        fields = fields_of(element)
        get = fields.get
        if name == "item":
            self.access.add_item(element, fields)
        elif name in ("category", "tag", "term"):
            self.access.add_term(name, element, fields)
            self.omissions += find_term_omissions(name, fields)
        if name == "author":
            login = get("author_login", "")
            self.authors[login] = Person(login, _label(get("author_display_name", "")), get("author_email", ""))
        elif name == "category" and len(element):
            self.categories[get("category_nicename", "")] = (get("cat_name", ""), get("category_parent", ""))
        elif name == "tag":
            self.tags[get("tag_slug", "")] = get("tag_name", "")
        elif name == "term" and get("term_taxonomy") == "category":
            self.categories.setdefault(get("term_slug", ""), (get("term_name", ""), get("term_parent", "")))
        elif name == "item" and get("post_type") == "attachment":
            alt = dict(meta_of(element)).get("_wp_attachment_image_alt", "")
            order = int(get("menu_order", "")) if re.fullmatch("-?[0-9]{1,9}", get("menu_order", "")) else 0
            file = shortcodes.Attachment(get("attachment_url") or get("guid", ""), alt, get("excerpt", ""), order)
            self.attachments.by_id[get("post_id", "")] = file
            self.attachments.by_post.setdefault(get("post_parent", ""), []).append(file)
        elif name == "item" and get("post_type") == "wp_block" and get("status") == "publish":
            if not get("post_password"):
                self.patterns[get("post_id", "")] = get("content", "")
        elif name == "item" and get("post_type") == "custom_css":
            self.stylesheets.append(get("content", ""))
        elif not len(element):
            self.settings[name] = (element.text or "").strip()

    def category(self, slug: str, name: str = "", below: tuple[str, ...] = ()) -> Term:
        if slug in below or len(below) >= MAX_CATEGORY_DEPTH:
            fault = "is its own ancestor" if slug in below else f"has over {MAX_CATEGORY_DEPTH} levels below it"
            raise InputError(f"{self.name}: the category “{slug}” {fault}.")
        name, parent_slug = self.categories.get(slug, (name, ""))
        if parent_slug and parent_slug not in self.categories:  # early exports name the parent instead
            parent_slug = next((key for key, (other, _) in self.categories.items() if other == parent_slug), "")
        parent = self.category(parent_slug, below=(*below, slug)) if parent_slug else None
        old_path = f"{parent.old_path if parent else self.root + '/category/'}{unquote(slug)}/"
        return Term(_label(name or slug), key=f"{self.site}:{slug}", parent=parent, old_path=old_path)

    def tag(self, slug: str, name: str = "") -> Term:
        return Term(_label(self.tags.get(slug) or name or slug), old_path=f"{self.root}/tag/{unquote(slug)}/")

    def item(self, element: etree._Element, place: str) -> Item | None:
        fields = fields_of(element)
        kind, status = fields.get("post_type") or "post", fields.get("status", "")
        if kind in ("attachment", "wp_block"):
            return None
        named_place = _add_title(place, fields.get("title", ""))
        if kind not in ("post", "page"):
            return Skipped(named_place, "menu item" if kind == "nav_menu_item" else f"item of the type “{kind}”")
        if status in ("trash", "auto-draft"):
            return Skipped(named_place, "post in the bin" if status == "trash" else "draft that was never saved")
        return self._entry(element, fields, place)

    def _entry(self, element: etree._Element, fields: dict[str, str], place: str) -> Entry:
        get, meta = fields.get, meta_of(element)
        login = get("creator", "")
        notes = [DAMAGED] if has_damaged_text(element) else []
        entry = Entry(
            # Neither guid nor id is unique by itself, and many blogs call themselves localhost.
            key=f"wordpress:{self.site}:{get('post_id') or get('guid') or get('title')}:{get('post_date', '')}",
            place=place,
            title=plain_text(get("title", "")),
            summary=plain_text(get("excerpt", "")),
            slug=values.line(unquote(get("post_name", ""), errors="ignore"), "slug"),
            kind="page" if get("post_type") == "page" else "article",
            status=_STATUSES.get(get("status", ""), "draft"),
            date=_parse_date(fields, "post_date", notes) or parse_date_or_report(get("pubDate"), "pubDate", notes),
            updated=_parse_date(fields, "post_modified", []),
            notes=notes,
            author=self.authors.get(login, Person(login)) if login else None,
            comments_open=get("comment_status") != "closed",
            old_paths=self._old_paths(fields, meta),
        )
        if entry.status == "draft" and get("post_date_gmt", "").startswith("0000"):  # it gets its date when published
            entry.created, entry.date = entry.date, None
        if entry.date and entry.date.tzinfo is None:
            notes.append(NO_ZONE)
        if entry.status == "scheduled" and entry.date is None:
            entry.status = "draft"
            notes.append("it was scheduled but has no date, so it is a draft")
        _set_expiry(entry, dict(meta))
        markup = self._whole_markup(get("content", ""), dict(meta).get("footnotes", ""))
        reason = "it had a password" if get("post_password") else self.access.restriction(element, fields, meta)
        entry.keep_private(reason or closed_part(markup))
        entry.doubt = self.access.doubt(meta) if entry.status in ("published", "scheduled") else ""
        if cover := self.attachments.by_id.get(dict(meta).get("_thumbnail_id", "")):
            entry.cover, entry.cover_alt = cover.address, cover.alt
        self._set_text(entry, markup, get("post_id", ""))
        add_omissions(entry, element, fields, meta)
        self._add_terms(element, entry)
        _add_comments(element, entry)
        return entry

    def _whole_markup(self, markup: str, footnotes: str) -> str:
        """Reusable blocks and footnotes are kept outside the post's content."""
        for _ in range(2):  # one may hold another
            markup = _REUSED_BLOCK.sub(lambda found: self.patterns.get(found[1], found[0]), markup)
        if footnotes and (notes := _footnotes(footnotes)):
            return markup.replace("<!-- wp:footnotes /-->", f"<!-- wp:footnotes -->{notes}", 1)
        return markup

    def _set_text(self, entry: Entry, markup: str, post_id: str) -> None:
        has_blocks = "<!-- wp:" in markup
        entry.add_omissions("blocks that WordPress fills in by itself were left out", _DYNAMIC_BLOCK.findall(markup))
        markup = shortcodes.expand(markup, post_id, self.attachments, entry.notes)
        markup = self.own_link.sub("", markup)
        entry.set_text(*convert_html(markup, entry.notes, self.hiding_selectors, newlines_break=not has_blocks))

    def _old_paths(self, fields: dict[str, str], meta: list[tuple[str, str]]) -> list[str]:
        path, slug = values.path_of(fields.get("link", "")), unquote(fields.get("post_name", ""))
        paths = [path, f"{self.root}/?p={fields.get('post_id', '')}"]
        if fields.get("post_type") == "page":
            paths.append(f"{self.root}/?page_id={fields.get('post_id', '')}")
        if slug and f"/{slug}" in path:
            start, _, end = path.rpartition(slug)
            paths += [values.path_of(start + old + end) for key, old in meta if key == "_wp_old_slug" and old]
        return paths

    def _add_terms(self, element: etree._Element, entry: Entry) -> None:
        for child in element.iterchildren("category"):
            taxonomy, slug, name = child.get("domain"), child.get("nicename"), (child.text or "").strip()
            if not slug or taxonomy == "author":
                continue  # WXR 1.0 repeats each term without its slug
            if taxonomy == "category":
                entry.terms.append(self.category(slug, name))
            elif taxonomy in ("post_tag", "tag"):
                entry.terms.append(self.tag(slug, name))
            else:
                entry.add_omissions("terms of other taxonomies were left out", [f"{taxonomy}: {_label(name or slug)}"])
        if not entry.terms:
            bare = [child.text for child in element.iterchildren("category") if not child.get("nicename")]
            entry.terms = [Term(_label(name)) for name in bare if name and name.strip()]


def _footnotes(written: str) -> str:
    try:
        items = [f'<li id="{escape(note["id"])}">{note["content"]}</li>' for note in orjson.loads(written)]
    except ValueError, LookupError, TypeError, AttributeError:
        return ""  # the block is then reported as left out
    return f"<ol>{''.join(items)}</ol>"


def _label(name: str) -> str:
    return values.line(unescape(name), "name")


def _parse_date(fields: dict[str, str], name: str, notes: list[str]) -> datetime | None:
    utc_date = values.in_utc(parse_date_or_report(fields.get(f"{name}_gmt"), f"{name}_gmt", notes))
    return utc_date or parse_date_or_report(fields.get(name), name, notes)


def _set_expiry(entry: Entry, meta: dict[str, str]) -> None:
    """From the fields of PublishPress Future (once Post Expirator) and of Simple Post Expiration."""
    is_active = meta.get("_expiration-date-status", "saved") not in ("", "0")
    hides_post = meta.get("_expiration-date-type") not in _PUBLIC_EXPIRY_ACTIONS
    value = meta.get("_expiration-date") if is_active and hides_post else None
    if value := value or meta.get("pw_spe_expiration"):
        entry.expires = parse_date_or_report(value, "expiration date", entry.notes)
        entry.keep_private("" if entry.expires else "its expiry date cannot be read")


def _add_comments(element: etree._Element, entry: Entry) -> None:
    for fields in map(fields_of, element.iterchildren("{*}comment")):
        get = fields.get
        try:
            text = _comment_text(get("comment_content", ""))
        except InputError as error:
            entry.notes.append(f"a comment was left out: {str(error).rstrip('.')}")
            continue
        if get("comment_approved") in ("trash", "post-trashed") or not text:
            entry.notes.append("a comment that was empty or in the bin was left out")
            continue
        if get("comment_type", "") not in ("", "comment", "pingback", "trackback", "webmention"):
            entry.notes.append(f"a comment of the type “{get('comment_type')}” was left out")  # such as editors' notes
            continue
        remark = Remark(
            text=text,
            key=get("comment_id", ""),
            parent="" if get("comment_parent") == "0" else get("comment_parent", ""),
            author=plain_text(get("comment_author", "")),
            email=get("comment_author_email", ""),
            url=get("comment_author_url", ""),
            date=_parse_date(fields, "comment_date", entry.notes),
            is_pingback=get("comment_type", "") not in ("", "comment"),
            status=_COMMENT_STATUSES.get(get("comment_approved", ""), "pending"),
        )
        entry.comments.append(remark)


def _comment_text(markup: str) -> str:
    """Comments are plain text here: a link keeps its address, and a block its own line."""
    if not re.search("[<&]", markup):
        return markup
    remove_hidden(body := parse(markup))
    for element in body.iter("a", "img", "br", "p", "li", "tr", "blockquote", "div", "h1", "h2", "h3", "h4", "script"):
        address = element.get("href") or element.get("src")
        if element.tag == "script":
            element.text = ""
        elif address and address != element.text:
            element.tail = f" ({address}){element.tail or ''}"
        elif element.tag != "a":
            element.tail = "\n" + (element.tail or "").removeprefix("\n")
    return re.sub(r"\n\s*\n", "\n\n", body.text_content()).strip()
