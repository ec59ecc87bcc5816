"""What the layout and settings of a Hugo or Jekyll folder say about its files."""

import posixpath
import re
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from blogsite.transfer.engine.hugo_mounts import Mounts
from blogsite.transfer.engine.site_settings import (
    Settings,
    hugo_settings,
    is_on,
    jekyll_settings,
    section,
    tables,
    texts,
)
from blogsite.transfer.engine.site_walk import MARKDOWN, POST_FOLDERS, Walk, is_document
from common import values
from common.errors import InputError

DATED_NAME = re.compile(r"(\d{4})-(\d{1,2})-(\d{1,2})-(.*)")
_NOT_CONTENT = {
    "node_modules",
    "vendor",
    "themes",
    "archetypes",
    "layouts",
    "public",
    "resources",
    "static",
    "assets",
    "media",
}


class StaticSite:
    """`files` and `other_files` are paths below `root`, which is Hugo's `content` if that is all there is."""

    def __init__(self, path: Path, encoding: str = "") -> None:
        self.top = top = path if path.is_dir() else path.parent
        jekyll = jekyll_settings(top, encoding)
        hugo = hugo_settings(top, encoding) if jekyll is None else None
        self.config = jekyll or hugo or {}
        self.languages = {code: section(self.config, "languages", code) for code in section(self.config, "languages")}
        self._walk = Walk()
        self.mounts = Mounts(top, hugo if hugo and path.is_dir() else {}, self._walk)
        sources = self._source_folders() if path.is_dir() else {}
        in_content = all(folder.parts[:1] == ("content",) for folder in sources)
        is_in_content = path.is_dir() and in_content and (top / "content").is_dir() and not (top / "_posts").is_dir()
        self._named_from = "content" if is_in_content and self.mounts.own else ""
        if self.mounts.own:
            sources, is_in_content = {}, False
        self.root = top / "content" if is_in_content else top
        self.sources = {PurePosixPath(*folder.parts[is_in_content:]): code for folder, code in sources.items()}
        self.is_hugo = hugo is not None or (jekyll is None and self.root.name == "content")
        found = sorted(self._find_files(self.root == top)) if path.is_dir() else [PurePosixPath(path.name)]
        self.files = [file for file in found if _is_markdown_or_post(self._as_mounted(file)) or not path.is_dir()]
        self.other_files = sorted(set(found) - set(self.files))
        self.links = sorted(PurePosixPath(link.relative_to(self.root).as_posix()) for link in self._walk.links)
        self.is_jekyll = not self.mounts.own and any(POST_FOLDERS & {top.name, *file.parts} for file in self.files)
        self.dates_its_posts = self.is_jekyll and any(
            "_posts" in (top.name, *file.parts) and DATED_NAME.match(file.name) for file in self.files
        )
        self.has_sections = any(len(self.logical(file).parts) > 1 for file in self.files)
        self.sections = {self.inner(file).parent for file in self.files if self.is_list_page(file)}
        # Outside Hugo, `posts/index.md` is more likely a list of the posts beside it.
        least_depth = 2 if self.is_hugo or self.sections else 3
        self.bundles = {
            path.parent
            for file in self.files
            if self.name(file) == "index" and len(self.inner(file).parts) >= least_depth
            for path in self.in_trees(file)
        }

    def _source_folders(self) -> dict[PurePosixPath, str]:
        """The folders that the settings name as holding the content, each with its language if it has one."""
        named = {folder: code for code, own in self.languages.items() for folder in texts(own.get("contentdir"))}
        named |= {str(mount.source): mount.language for mount in self.mounts.own if not mount.target.parts}
        if not named or not all(own.get("contentdir") for own in self.languages.values()):
            usual = texts(self.config.get("contentdir") or self.config.get("source")) or ["content"] * bool(named)
            named = dict.fromkeys(usual, "") | named
        return {PurePosixPath(posixpath.normpath(folder)): code for folder, code in named.items()}

    def _find_files(self, is_project: bool) -> Iterable[PurePosixPath]:
        if self.mounts.own:
            return (file for file in self.mounts.found if is_document(self._as_mounted(file).name))
        unread = (".",) if self.is_hugo and not is_project else (".", "_")
        return self._walk.documents_in(self.root, unread, _NOT_CONTENT if is_project else ())

    def place(self, file: PurePosixPath) -> str:
        """A later import knows a post by this, so mounting a section must not change it for the other posts."""
        return posixpath.relpath(f"/{file}", f"/{self._named_from}") if self._named_from else str(file)

    def _source_of(self, file: PurePosixPath) -> PurePosixPath | None:
        return next((folder for folder in file.parents if folder in self.sources), None) if self.sources else None

    def inner(self, file: PurePosixPath) -> PurePosixPath:
        """The file's path as the generator sees it, from the folder of content."""
        if spot := self.mounts.spots.get(file):
            return spot.path
        source = self._source_of(file)
        inner = file.relative_to(source) if source else file
        is_collected = len(inner.parts) > 1 and inner.parts[0] == self.config.get("collections_dir")
        return PurePosixPath(*inner.parts[1:]) if is_collected else inner

    def _as_mounted(self, file: PurePosixPath) -> PurePosixPath:
        spot = self.mounts.spots.get(file)
        return spot.path if spot else file

    def in_trees(self, file: PurePosixPath) -> list[PurePosixPath]:
        """Paths whose parents are the sections and the bundle that hold the file, across mounts too.

        Each language has a tree of mounts, and `rice.th.md` lies in the Thai one as well as in its mount's.
        """
        if not (spot := self.mounts.spots.get(file)):
            return [file]
        return [PurePosixPath(f":{code}", spot.path) for code in dict.fromkeys([spot.language, self.language(file)])]

    def sections_above(self, file: PurePosixPath) -> list[PurePosixPath]:
        """Outermost first."""
        folders = dict.fromkeys(folder for path in self.in_trees(file) for folder in path.parents)
        return sorted(folders, key=lambda folder: len(folder.parts))

    def is_list_page(self, file: PurePosixPath) -> bool:
        return self._as_mounted(file).name.startswith("_index.")

    def name(self, file: PurePosixPath) -> str:
        stem = self._as_mounted(file).stem
        return stem.rpartition(".")[0] if self._language_in_name(file) else stem.rstrip(".")

    def language(self, file: PurePosixPath) -> str:
        spot, source = self.mounts.spots.get(file), self._source_of(file)
        return self._language_in_name(file) or (spot.language if spot else self.sources[source] if source else "")

    def _language_in_name(self, file: PurePosixPath) -> str:
        """Hugo keeps a translation of `rice.md` in `rice.th.md`."""
        name, _, code = self._as_mounted(file).stem.lower().rpartition(".")
        looks_so = re.fullmatch(r"[a-z]{2}(-[a-z]{2,4})?", code) and code not in ("js", "py", "io", "rb", "go")
        return code if name and (looks_so or code in self.languages) else ""

    def logical(self, file: PurePosixPath) -> PurePosixPath:
        """The file's place without its extension; a bundle, `rice/index.md`, is `rice`."""
        name, folder = self.name(file), self.inner(file).parent
        return folder if name == "index" and folder.parts else folder / name

    def is_unpublished(self, file: PurePosixPath) -> bool:
        """The settings exclude some files, and in a Hugo bundle only the index is a page."""
        if (self.sources and self._source_of(file) is None) or (self.mounts.own and file not in self.mounts.spots):
            return True
        if self._is_excluded(file) or self._is_disabled(self.language(file)):
            return True
        if self.is_jekyll:
            return file.name.startswith(("_", "#", "~"))
        is_index = self.name(file) == "index"
        return any(folder in self.bundles for path in self.in_trees(file) for folder in path.parents[is_index:])

    def _is_excluded(self, file: PurePosixPath) -> bool:
        is_from_content = not self.mounts.own and (self.root.name == "content" or not self.sources)
        whole = f"/content/{file}" if is_from_content else f"/{file}"
        if any(_ignores(pattern, whole) for pattern in texts(self.config.get("ignorefiles"))):
            return True
        patterns, inner = texts(self.config.get("exclude")), self.inner(file)
        return any(fnmatch(str(path), one.strip("/")) for one in patterns for path in (inner, *inner.parents[:-1]))

    def _is_disabled(self, language: str) -> bool:
        listed = language in texts(self.config.get("disablelanguages"))
        return listed or is_on(self.languages.get(language, {}), "disabled")

    def is_draft(self, file: PurePosixPath) -> bool:
        """Jekyll publishes nothing in `_drafts`, nor a file in `_posts` whose name starts with no date."""
        folders = (self.root.name, *file.parts)
        return "_drafts" in folders or (
            self.dates_its_posts and "_posts" in folders and not DATED_NAME.match(file.name)
        )

    def defaults(self, file: PurePosixPath) -> Settings:
        """Jekyll's front matter defaults for a file. They can unpublish a whole folder, and the longest path wins."""
        found: Settings = {}
        kind = "drafts" if "_drafts" in file.parts else "posts" if "_posts" in file.parts else "pages"
        rules = [(section(rule, "scope"), section(rule, "values")) for rule in tables(self.config.get("defaults"))]
        for scope, given in sorted(rules, key=lambda rule: (len(str(rule[0].get("path") or "")), "type" in rule[0])):
            pattern = str(scope.get("path") or "").lstrip("/") + "*"
            if scope.get("type", kind) == kind and any(
                fnmatch(str(path), pattern) for path in (file, self.inner(file))
            ):
                found |= given
        return found


def _is_markdown_or_post(file: PurePosixPath) -> bool:
    suffix = file.suffix.lower()
    return suffix in MARKDOWN or (suffix == ".html" and bool(POST_FOLDERS & set(file.parts)))


def _ignores(pattern: str, path: str) -> bool:
    try:
        return bool(re.search(values.line(pattern, "ignoreFiles"), path))
    except re.error as error:
        raise InputError(
            f"“ignoreFiles” in the site's settings has a pattern that cannot be read ({error})."
        ) from error
