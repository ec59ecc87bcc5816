"""The folders and files that a Hugo site mounts as its content, and where each file then lies."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cache
from pathlib import Path, PurePosixPath

from blogsite.transfer.engine.site_settings import Settings, default_language, globs, section, tables, texts
from blogsite.transfer.engine.site_walk import Walk


@dataclass(frozen=True)
class Mount:
    source: PurePosixPath
    target: PurePosixPath  # below `content`
    language: str
    patterns: list[str]  # of the files to take, or after "! " to leave. The first that fits decides

    def excludes(self, below: PurePosixPath) -> bool:
        for pattern in self.patterns:
            if pattern.startswith("! "):
                if _is_named(below, [pattern[2:], pattern[2:].removeprefix("**/")]):  # which may stand for no folder
                    return True
            elif _is_named(below, [pattern]):
                return False
        return not all(pattern.startswith("! ") for pattern in self.patterns)


@dataclass(frozen=True)
class Spot:
    """Where Hugo sees a mounted file. Each language has a tree of its own."""

    language: str
    path: PurePosixPath


class Mounts:
    """Any mount into `content` replaces the usual folder. Paths are from `top`, and nothing outside it is read."""

    def __init__(self, top: Path, config: Settings, walk: Walk) -> None:
        self._top, self._documents_in = top, cache(lambda folder: sorted(walk.documents_in(top / folder)))
        self.own = list(_content_mounts(section(config, "module"), config))
        self.found: set[PurePosixPath] = set()  # with those that Hugo leaves out, for the report
        self.spots: dict[PurePosixPath, Spot] = {}
        self.unread = list(self._content_of_modules(config))
        taken: set[Spot] = set()
        for mount in sorted(self.own, key=lambda mount: mount.language != default_language(config)):
            for file, spot in self._files_of(mount):
                if spot not in taken:  # of two files for one spot, the earlier mount's is published
                    taken.add(spot)
                    self.spots.setdefault(file, spot)
        if self.own and self._is_inside(usual := PurePosixPath("content")):
            self.found.update(usual / file for file in self._documents_in(usual))

    def _content_of_modules(self, config: Settings) -> Iterator[str]:
        """A theme is a module too. One that is given no mounts brings its own `content` folder."""
        themes = [{"path": name} for name in texts(config.get("theme"))]
        for module in themes + tables(section(config, "module").get("imports")):
            yield from (f"{module.get('path')}/{mount.source}" for mount in _content_mounts(module, config))
            for home in [] if module.get("mounts") else [config.get("themesdir") or "themes", "_vendor"]:
                if self._is_inside(folder := _path(f"{home}/{module.get('path')}/content")):
                    yield str(folder)

    def _files_of(self, mount: Mount) -> Iterator[tuple[PurePosixPath, Spot]]:
        if not self._is_inside(mount.source):
            self.unread.append(str(mount.source))
        elif (self._top / mount.source).is_file():
            self.found.add(mount.source)
            if mount.target.parts:
                yield mount.source, Spot(mount.language, mount.target)
        else:
            for below in self._documents_in(mount.source):
                self.found.add(mount.source / below)
                if not mount.excludes(below):
                    yield mount.source / below, Spot(mount.language, mount.target / below)

    def _is_inside(self, source: PurePosixPath) -> bool:
        if source.is_absolute() or ".." in source.parts:
            return False
        try:
            return (self._top / source).resolve(strict=True).is_relative_to(self._top.resolve())
        except OSError, RuntimeError, ValueError:  # missing, a loop of links, or no file's name
            return False


def _content_mounts(module: Settings, config: Settings) -> Iterator[Mount]:
    for mount in tables(module.get("mounts")):
        target = _path(str(mount.get("target")).lstrip("/"))
        excluded = [f"! {pattern}" for pattern in texts(mount.get("excludefiles"))]
        patterns = excluded + texts(mount.get("files")) + texts(mount.get("includefiles"))
        for source in texts(mount.get("source")) if target.is_relative_to("content") else []:
            yield Mount(_path(source), target.relative_to("content"), _language(mount, config), patterns)


def _path(written: str) -> PurePosixPath:
    return PurePosixPath(posixpath.normpath(written.replace("\\", "/")))


def _language(mount: Settings, config: Settings) -> str:
    """The first that the mount names, by `lang` or by the newer `sites.matrix`."""
    listed = texts(section(mount, "sites", "matrix").get("languages"))
    known = [code for code in listed if code.lower() in section(config, "languages")]
    return next(iter([*texts(mount.get("lang")), *known]), "").lower() or default_language(config)


def _is_named(file: PurePosixPath, patterns: list[str]) -> bool:
    """By a pattern for it or for a folder above it. Only `**` stands for several folders."""
    return any(
        fnmatch(str(path).lower(), pattern) and ("**" in pattern or len(path.parts) == pattern.count("/") + 1)
        for written in patterns
        for pattern in globs(written.strip("/"))
        for path in (file, *file.parents[:-1])
    )
