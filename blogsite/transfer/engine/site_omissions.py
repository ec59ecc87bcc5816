"""What a Hugo or Jekyll site has besides its posts and pages. None of it is imported, and all of it is reported."""

from collections.abc import Iterator
from pathlib import Path

from blogsite.transfer.engine.records import Skipped
from blogsite.transfer.engine.site_settings import Settings, section
from blogsite.transfer.engine.site_walk import POST_FOLDERS, Walk
from common import values

_MENU_KEYS = ("menu", "menus", "navigation", "nav", "navbar-links", "header_pages")
_COMMENT_SERVICES = ("disqus", "disqusshortname", "disqus_shortname", "giscus", "utterances", "commento", "isso")
_REDIRECT_FILES = ("_redirects", "static/_redirects", ".htaccess", "static/.htaccess")
_JEKYLL_DIRECTORIES = {
    *POST_FOLDERS,
    "_pages",
    "_site",
    "_layouts",
    "_includes",
    "_sass",
    "_plugins",
    "_data",
    "_vendor",
}


def find_omissions(top: Path, config: Settings, is_hugo: bool) -> Iterator[Skipped]:
    source = top / values.line(config.get("source"), "source") if isinstance(config.get("source"), str) else top
    if not source.resolve().is_relative_to(top.resolve()) or not source.is_dir():
        source = top

    def get_place(path: Path) -> str:
        return values.text(path.relative_to(top, walk_up=True).as_posix(), "name")

    data_directory = source / ("data" if is_hugo else "_data")
    for path in sorted(data_directory.glob("[!.]*")) if not data_directory.is_symlink() else ():
        is_comments = "comment" in path.name.lower()
        yield Skipped(get_place(path) + _describe_size(path), "comments in data files" if is_comments else "data file")
    if not is_hugo:
        for path in _find_collections(source, config):
            reason = (
                "comments in data files" if "comment" in path.name else "collection that is neither posts nor pages"
            )
            yield Skipped(get_place(path) + _describe_size(path), reason)
    for name in _REDIRECT_FILES:
        if (source / name).is_file():
            yield Skipped(get_place(source / name), "redirect rules of the old web server")
    yield from _find_omitted_settings(top, config)


def _find_collections(source: Path, config: Settings) -> Iterator[Path]:
    declared = config.get("collections")
    names = {f"_{name}" for name in declared} if isinstance(declared, dict | list) else set()
    for path in sorted([*source.glob("_*/"), *source.glob("[!._]*/_*/")]):
        if path.name in _JEKYLL_DIRECTORIES or path.is_symlink() or path.parent.is_symlink():
            continue
        if path.name in names or "comment" in path.name or (path.parent == source and any(Walk().documents_in(path))):
            yield path


def _find_omitted_settings(top: Path, config: Settings) -> Iterator[Skipped]:
    languages = (section(config, "languages", code) for code in section(config, "languages"))
    for table in (config, *languages):
        yield from (Skipped(f"“{key}” in the site's settings", "menu") for key in _MENU_KEYS if table.get(key))
    for path in sorted(top.glob("config/*/menu*.*")):
        yield Skipped(values.text(path.relative_to(top).as_posix(), "name"), "menu")
    for table in (config, section(config, "params"), section(config, "services"), section(config, "comments")):
        for key in filter(table.get, _COMMENT_SERVICES):
            yield Skipped(f"“{key}” in the site's settings", "comments that another service holds")


def _describe_size(path: Path) -> str:
    if not path.is_dir() or path.is_symlink():
        return ""
    file_count = sum(len(names) for _, _, names in path.walk())
    return f" ({file_count:,} file{'s' * (file_count != 1)})"
