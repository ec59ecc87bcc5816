"""Telling which format a file or folder is in."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from blogsite.transfer.engine.ghost import read_ghost
from blogsite.transfer.engine.jsonl import read_jsonl
from blogsite.transfer.engine.markdown_folder import read_markdown
from blogsite.transfer.engine.records import DEFAULT_OPTIONS, Item, ReadOptions, Skipped
from blogsite.transfer.engine.site_walk import MARKDOWN
from blogsite.transfer.engine.static_site import StaticSite
from blogsite.transfer.engine.wordpress import read_wordpress
from common import values
from common.errors import InputError
from common.files import LOSSY_UTF8, get_utf16_codec, open_input, plain_suffix


@dataclass(frozen=True)
class Source:
    format: str
    reader: Callable[..., Iterator[Item]]
    paths: list[Path]
    unread_paths: list[Path] = field(default_factory=list)  # data files beside the export, such as Ghost's members

    @property
    def is_strict(self) -> bool:
        """Whether one invalid post fails the import. A script writes JSON Lines, and its author wants to know."""
        return self.reader is read_jsonl

    def items(self, options: ReadOptions = DEFAULT_OPTIONS) -> Iterator[Item]:
        if self.reader is read_wordpress:
            yield from read_wordpress(*self.paths, options=options)
        else:
            yield from chain.from_iterable(self.reader(path, options) for path in self.paths)
        yield from (Skipped(values.text(path.name, "name"), "file beside the export") for path in self.unread_paths)


def find_source(path: Path) -> Source:
    if not path.is_dir():
        return _file_source(path)
    exports = [file for file in sorted(path.iterdir()) if file.is_file() and _is_export(file)]
    # Ghost's own backups keep the export in data/.
    exports = exports or [file for file in sorted(path.glob("**/data/*.json"))[-1:] if _is_export(file)]
    if not exports or len(StaticSite(path, LOSSY_UTF8).files) > 1:
        return Source("Markdown", read_markdown, [path])
    first = _file_source(exports[0])
    if any(_file_source(file).format != first.format for file in exports):
        raise InputError(f"{path.name}: this holds exports in several formats. Import them one at a time.")
    siblings = sorted({*path.iterdir(), *exports[0].parent.iterdir(), *path.glob("**/settings/*.yaml")} - {*exports})
    unread_paths = [file for file in siblings if plain_suffix(file) in (".csv", ".json", ".yaml", ".xml", *MARKDOWN)]
    # WordPress.com splits a large export into several files.
    return Source(first.format, first.reader, exports, unread_paths)


def media_beside(export: Path) -> Path:
    """Where a JSON Lines export keeps its files: `posts.media` for `posts.jsonl.gz`."""
    return export.with_name(Path(export.name.removesuffix(".gz")).stem + ".media")


def _head(path: Path) -> bytes:
    with open_input(path) as stream:
        head = stream.read(2**14)
    if codec := get_utf16_codec(head, None):
        head = head.decode(codec, "ignore").encode()
    return head.removeprefix(b"\xef\xbb\xbf").lstrip()


def _is_export(path: Path) -> bool:
    marks = {".xml": b"wordpress.org/export", ".wxr": b"<", ".json": b'"exported_on"', ".jsonl": b"", ".ndjson": b""}
    mark = marks.get(plain_suffix(path))
    return mark is not None and mark in _head(path)


def _file_source(path: Path) -> Source:
    suffix, head = plain_suffix(path), _head(path)
    if suffix in MARKDOWN:
        return Source("Markdown", read_markdown, [path])
    if not head and suffix not in (".jsonl", ".ndjson"):
        raise InputError(f"{path.name}: the file is empty.")
    if head.startswith(b"<"):
        return Source("WordPress", read_wordpress, [path])
    compact = b"".join(head[:200].split())
    if suffix not in (".jsonl", ".ndjson") and compact.startswith((b'{"db":', b'{"meta":', b'{"data":', b'{"posts":')):
        return Source("Ghost", read_ghost, [path])
    if head.startswith(b"{") or suffix in (".jsonl", ".ndjson"):
        return Source("JSON Lines", read_jsonl, [path])
    raise InputError(
        f"{path.name}: this is not JSON Lines, a WordPress or Ghost export, Markdown, or an archive of them."
    )
