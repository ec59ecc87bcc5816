"""A folder of Markdown files, as Hugo, Jekyll or Tagvine's own export lays it out."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from blogsite.transfer.engine import front_matter, templating
from blogsite.transfer.engine.dates import DateParser
from blogsite.transfer.engine.front_matter_fields import FrontMatterFields
from blogsite.transfer.engine.html_tidy import urlised
from blogsite.transfer.engine.html_to_markdown import convert_html
from blogsite.transfer.engine.jsonl import entry_from_record
from blogsite.transfer.engine.markdown_access import is_draft, restriction, scalar
from blogsite.transfer.engine.markdown_extensions import (
    add_table_headers,
    convert_definition_lists,
    remove_abbreviations,
)
from blogsite.transfer.engine.markdown_html import convert_kramdown, remove_hidden_text, report_unsupported_html
from blogsite.transfer.engine.records import (
    CO_AUTHORS,
    DEFAULT_OPTIONS,
    OWN_MARK,
    Entry,
    Item,
    ReadOptions,
    Skipped,
    Term,
)
from blogsite.transfer.engine.site_addresses import base_path, build_old_paths
from blogsite.transfer.engine.site_omissions import find_omissions
from blogsite.transfer.engine.site_settings import Settings, default_language, globs, is_on, section, tables, texts
from blogsite.transfer.engine.site_templates import SiteTemplates, read_stylesheets
from blogsite.transfer.engine.site_walk import OTHER_MARKUP, POST_FOLDERS
from blogsite.transfer.engine.static_site import DATED_NAME, StaticSite
from blogsite.transfer.engine.transcoding import DAMAGED, REPLACEMENT
from common import values
from common.errors import AmbiguousInputError, InputError
from common.files import LOSSY_UTF8
from common.time_zones import get_time_zone
from posts.engine.visibility import parse_hiding_selectors

INVALID_FILE = "the file is invalid, so it is a draft that holds the whole file as its text"
_PROJECT_FILES = {"readme", "license", "licence", "changelog", "contributing", "404"}
_HUGO_FIELDS = {"draft", "url", "slug", "aliases", "date", "publishdate", "pubdate", "published", "expirydate"}
_PARSE_BLOCK_HTML = re.compile(r"""\{::options [^{}]*parse_block_html=["']true""")


def read_markdown(path: Path, options: ReadOptions = DEFAULT_OPTIONS) -> Iterator[Item]:
    """An invalid file becomes a draft. If no file is valid, the first error is raised."""
    folder = _Folder(path, options)
    site, unread = folder.site, list(folder.unread())
    if not site.files and not unread:
        raise InputError(f"{path.name}: there is no Markdown file, WordPress export or Ghost export here.")
    yield from unread
    errors: dict[PurePosixPath, InputError] = {}
    entry_count = 0
    for files, read in ((folder.files, folder.item), (site.other_files, folder.other_item)):
        for file in files:
            try:
                with values.at(str(file)):
                    item = read(file)
            except AmbiguousInputError:
                raise
            except InputError as error:
                errors[file] = error
                continue
            entry_count += isinstance(item, Entry)
            yield item
    if errors and not entry_count:
        raise next(iter(errors.values()))
    yield from (folder.recover_file(file, error) for file, error in errors.items())
    if path.is_dir():
        yield from find_omissions(site.top, site.config, site.is_hugo)


class _Folder:
    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.encoding = options.encoding
        self.site = StaticSite(path, options.encoding)
        self.base = posixpath.relpath(self.site.root, path) if path.is_dir() else ""
        self.dates = DateParser(options.date_order, get_time_zone("".join(texts(self.site.config.get("timezone"))[:1])))
        includes_directory = self.site.root / next(iter(self.site.sources), "") / "_includes"
        self.templates = SiteTemplates(self.site.top, includes_directory, options.encoding)
        # An original comes before its translations, so that it gets the slug and the links that they share.
        self.files = sorted(self.site.files, key=self.is_translation)
        self.by_name = {self.site.logical(file).name: file for file in reversed(self.files)}
        stylesheets = read_stylesheets(path) if path.is_dir() else ()
        self.hiding_selectors = parse_hiding_selectors(stylesheets, is_site_wide=True)
        self.version_counts = Counter(map(self.site.logical, self.site.files))
        self.cascades = {PurePosixPath(): tables(self.site.config.get("cascade"))}
        self.draft_sections: set[PurePosixPath] = set()
        self.invalid_sections: set[PurePosixPath] = set()
        for file in filter(self.site.is_list_page, self.site.files):
            self._read_section(file)

    def _read_section(self, file: PurePosixPath) -> None:
        directories = [path.parent for path in self.site.in_trees(file)]
        try:
            with values.at(str(file)):
                settings = front_matter.split(self._read_text(file))[0] or {}
        except AmbiguousInputError:
            raise
        except InputError:
            self.invalid_sections.update(directories)
            return
        for directory in directories:
            self.cascades.setdefault(directory, []).extend(tables(settings.get("cascade")))
            if self.site.inner(file).parent.parts and str(settings.get("draft")).lower() == "true":
                self.draft_sections.add(directory)

    def _read_text(self, file: PurePosixPath) -> str:
        return front_matter.read_text(self.site.root / file, self.encoding)

    def is_translation(self, file: PurePosixPath) -> bool:
        return self.site.language(file) not in ("", default_language(self.site.config))

    def recover_file(self, file: PurePosixPath, error: InputError) -> Item:
        """Its front matter may have hidden it, so it must not be published."""
        place = values.text(self.site.place(file), "name")
        cause = values.line(str(error).removeprefix(f"{file}: ").rstrip("."), "error")
        try:
            text = front_matter.read_text(self.site.root / file, LOSSY_UTF8)
        except InputError:
            return Skipped(f"{place}: {cause}", "file that cannot be read")
        title = values.line(self.site.logical(file).name, "name")
        entry = Entry(f"markdown-invalid:{place}", place, title, text, status="draft")
        entry.add_omissions(INVALID_FILE, [cause])
        return entry

    def unread(self) -> Iterator[Skipped]:
        """The places where posts may lie unseen."""
        reason = "mount that is missing, outside the site's folder, or in a theme or module"
        for source in dict.fromkeys(self.site.mounts.unread):
            yield Skipped(values.text(source, "mount"), reason)
        for directory in self.site.sources:
            if not (self.site.root / directory).is_dir():
                reason = "missing directory that “source” or “contentDir” names; correct that setting and import again"
                yield Skipped(values.text(str(directory), "source"), reason)
        for link in self.site.links:
            yield Skipped(values.text(self.site.place(link), "name"), "symbolic link")

    def item(self, file: PurePosixPath) -> Item:
        place, name = values.text(self.site.place(file), "name"), self.site.name(file)
        if name == "_index":
            return Skipped(place, "list page")
        if self.site.is_unpublished(file):
            return Skipped(place, "file that the site's generator does not publish")
        content = self._read_text(file)
        own, text = front_matter.split(content)
        if own and OWN_MARK in own:
            return entry_from_record(own | {"text": text}, place, self.dates)
        if own is None and not text.strip():
            return Skipped(place, "empty file")
        in_posts = POST_FOLDERS & {self.site.root.name, *file.parts} or DATED_NAME.match(name)
        is_about_project = name.lower() in _PROJECT_FILES and (own is None or not self.site.inner(file).parent.parts)
        if not in_posts and (is_about_project or (own is None and self.site.is_jekyll)):
            return Skipped(place, "file that is neither a post nor a page")
        entry = self._entry(file, place, own or {}, text)
        if REPLACEMENT in content:
            entry.notes.append(DAMAGED)
        return entry

    def other_item(self, file: PurePosixPath) -> Item:
        """HTML is a page if it has front matter and words of its own. Without front matter it is only a file."""
        place = values.text(self.site.place(file), "name")
        if file.suffix.lower() in OTHER_MARKUP:
            return Skipped(place, "file that is neither Markdown nor HTML")
        with (self.site.root / file).open("rb") as stream:
            if not re.match(rb"(\xef\xbb\xbf)?(---|\+\+\+)", stream.read(6)):
                return Skipped(place, "HTML file with no front matter")
        text = front_matter.split(self._read_text(file))[1]
        is_home = str(self.site.logical(file)) == "index"
        if is_home or not text.strip() or re.search(r"\{%-?\s*(for|include)\b", text):
            return Skipped(place, "list page")
        return self.item(file)

    def _settings(self, file: PurePosixPath, own: Settings | None) -> Settings:
        """What the file inherits, under its own front matter."""
        settings = self.site.defaults(file)
        for folder in self.site.sections_above(file):
            for rule in self.cascades.get(folder, []):
                if _reaches(rule, f"/{self.site.logical(file)}".lower()):
                    settings |= section(rule, "params") | rule  # here Hugo does take its own fields from `params`
        return settings | _with_params(own or {})

    def _entry(self, file: PurePosixPath, place: str, own: Settings, text: str) -> Entry:
        settings, logical, notes = self._settings(file, own), self.site.logical(file), list[str]()
        fields = FrontMatterFields(settings, self.site.config)
        dated = DATED_NAME.fullmatch(logical.name)
        name, title = dated[4] if dated else logical.name, values.line(settings.get("title"), "title")
        authors = fields.get_authors()
        entry = Entry(
            # No id comes with a file, and two sites may both have an about.md.
            key=f"markdown:{place}:{title}",
            place=place,
            title=title or values.line(re.sub("[-_]+", " ", name).capitalize(), "name"),
            summary=fields.get_text("summary", "description", "excerpt"),
            slug=values.line(settings.get("slug") or name, "slug"),
            kind="page" if self._is_page(file, settings) else "article",
            author=authors[0] if authors else None,
            comments_open=not fields.is_off("comments"),
            folder=posixpath.join(self.base, str(file.parent)),
            notes=notes,
        )
        if not title:
            notes.append("it had no title, so the file's name is used")
        self._set_dates(entry, file, fields)
        self._set_status(entry, file, settings, text)
        entry.cover, entry.cover_alt = fields.get_cover()
        categories = self._categories(file, settings)
        labels = categories + self._words(file, settings, "tag", "tags") + self._words(file, settings, "series", "")
        paths = {label: f"/categories/{urlised(label)}/" for label in categories}
        entry.terms = [Term(label, old_path=paths.get(label, "")) for label in labels]
        self._set_old_paths(entry, file, settings)
        self._set_text(entry, file, fields, text)
        entry.add_omissions(CO_AUTHORS, (author.name for author in authors[1:]))
        entry.add_omissions("front matter keys were left out", fields.get_unused_keys(section(own, "params") | own))
        if settings.get("translationkey") or (self.is_translation(file) and self.version_counts[logical] > 1):
            notes.append("it is a translation, and is imported as a separate post with no link to its other languages")
        return entry

    def _set_dates(self, entry: Entry, file: PurePosixPath, fields: FrontMatterFields) -> None:
        """Hugo holds a post back until its `publishDate`."""
        date, publish_date = self._get_date_value(file, fields), fields.get_date_value("publishdate")
        entry.date = self.dates.parse(publish_date, "publishDate", entry.notes) or self.dates.parse(
            date, "date", entry.notes
        )
        entry.expires = self.dates.parse(fields.get_date_value("expirydate"), "expiryDate", entry.notes)
        try:
            entry.updated = self.dates.parse(fields.get_date_value("lastmod"), "lastmod", [])
        except AmbiguousInputError:
            raise
        except InputError:
            entry.notes.append("“lastmod” is not a valid date, and was left out")

    def _get_date_value(self, file: PurePosixPath, fields: FrontMatterFields) -> object:
        dated = DATED_NAME.fullmatch(self.site.logical(file).name)
        return fields.get_date_value("date") or (dated and "-".join(dated.groups()[:3]))

    def _set_status(self, entry: Entry, file: PurePosixPath, settings: Settings, text: str) -> None:
        entry.status = "draft" if self.site.is_draft(file) or is_draft(settings) else "published"
        for sections, reason in (
            (self.draft_sections, "its section is a draft, which hid it before Hugo 0.123"),
            (self.invalid_sections, "its section's _index file is invalid, and may have hidden it"),
        ):
            if entry.status != "draft" and not sections.isdisjoint(self.site.sections_above(file)):
                entry.status = "draft"
                entry.notes.append(f"{reason}, so it is a draft")
        entry.keep_private(restriction(settings, text, self.hiding_selectors))

    def _set_old_paths(self, entry: Entry, file: PurePosixPath, settings: Settings) -> None:
        address, *entry.fallback_paths = self._build_old_paths(file, settings)
        aliases = [
            values.line(alias, "aliases")
            for key in ("aliases", "redirect_from")
            for alias in values.listed(settings.get(key))
        ]
        beside = posixpath.dirname(address.rstrip("/"))
        entry.old_paths = [address, *(posixpath.normpath(posixpath.join(beside, alias)) for alias in aliases)]
        if base := base_path(self.site):
            entry.old_paths += [base + path for path in entry.old_paths]
            entry.fallback_paths += [base + path for path in entry.fallback_paths]

    def _set_text(self, entry: Entry, file: PurePosixPath, fields: FrontMatterFields, source: str) -> None:
        variables = {"site": self.site.config, "page": fields.settings}
        template = templating.Template(self._address_of, variables, self.templates)
        text = unredacted = template.expand(source)
        if template.has_hidden_text:
            unredacted = templating.Template(self._address_of, variables, self.templates, shows_hidden=True).expand(
                source
            )
        entry.notes += template.notes
        entry.add_omissions("template tags were left out, and any text inside them kept", template.unknown_tags)
        entry.add_omissions("template variables were kept as text", template.unknown_variables)
        if file.suffix == ".html":
            text, unredacted = (
                convert_html(text, entry.notes, self.hiding_selectors)[0],
                convert_html(unredacted, [])[1],
            )
        else:
            if not self.site.is_hugo:
                is_parsed = is_on(section(self.site.config, "kramdown"), "parse_block_html")
                text = convert_kramdown(text, is_parsed or bool(_PARSE_BLOCK_HTML.search(source)))
                text = add_table_headers(remove_abbreviations(text, entry.notes))
            text = report_unsupported_html(convert_definition_lists(text), entry.notes)
            text, unredacted = (
                remove_hidden_text(text, self.hiding_selectors),
                unredacted if template.has_hidden_text else text,
            )
        players = [player for player in fields.build_players() if player not in text]
        link = fields.get_text("externallink", "link")
        entry.set_text(*("\n\n".join(filter(None, [*players, body.strip("\n"), link])) for body in (text, unredacted)))

    def _build_old_paths(self, file: PurePosixPath, settings: Settings) -> list[str]:
        fields = FrontMatterFields(settings, self.site.config)
        value = self._get_date_value(file, fields) or fields.get_date_value("publishdate")
        date = self.dates.parse_as_written(value, "date", [])
        return build_old_paths(self.site, file, settings, date, self._categories(file, settings))

    def _is_page(self, file: PurePosixPath, settings: Settings) -> bool:
        logical = self.site.logical(file)
        if POST_FOLDERS & {self.site.root.name, *file.parts}:
            return False
        if self.site.is_jekyll or "page" in (settings.get("type"), settings.get("layout")):
            return True
        if DATED_NAME.match(logical.name):
            return False
        return logical.parts[0] in ("page", "pages") or (len(logical.parts) == 1 and self.site.has_sections)

    def _categories(self, file: PurePosixPath, settings: Settings) -> list[str]:
        parts = self.site.inner(file).parts
        above_posts = parts[: parts.index("_posts")] if "_posts" in parts else ()
        return list(dict.fromkeys([*above_posts, *self._words(file, settings, "category", "categories")]))

    def _words(self, file: PurePosixPath, settings: Settings, one: str, many: str) -> list[str]:
        """Jekyll splits `tags: a b` at its spaces, but not `tag: a b`. People also use commas."""
        several = settings.get(many)
        if isinstance(several, str):
            jekyll = self.site.is_jekyll or (DATED_NAME.match(file.name) and not self.site.has_sections)
            several = several.split(",") if "," in several or not jekyll else several.split()
        found = [
            word for item in values.listed(settings.get(one)) + values.listed(several) for word in values.listed(item)
        ]
        return [label for word in found if (label := values.line(word, many or one))]

    def _address_of(self, reference: str) -> str:
        target, hash_mark, anchor = reference.partition("#")
        name = PurePosixPath(target).name
        file = self.by_name.get(name) or self.by_name.get(self.site.logical(PurePosixPath(target or "_")).name)
        if file is None:
            return reference if not target else "/" + reference.lstrip("/")
        try:
            settings = self._settings(file, front_matter.split(self._read_text(file))[0])
            address = self._build_old_paths(file, settings)[0]
        except InputError:  # the target reports its own error, and the post that links to it is still valid
            return "/" + reference.lstrip("/")
        return address.replace(" ", "%20") + hash_mark + anchor


def _with_params(settings: Settings) -> Settings:
    """Hugo keeps a theme's keys in `params`, where its own fields' names mean nothing to it."""
    return {key: value for key, value in section(settings, "params").items() if key not in _HUGO_FIELDS} | settings


def _reaches(rule: Settings, path: str) -> bool:
    """A cascade may be for some paths only, for list pages, or for the author's preview."""
    target = rule.get("target") or rule.get("_target")
    wanted = target if isinstance(target, dict) else {}
    return all(
        any(fnmatch(value, pattern) for pattern in globs(scalar(wanted.get(key)) or "*"))
        for key, value in (("path", path), ("kind", "page"), ("environment", "production"))
    )
