"""Finding the files that a post's addresses name, in a local folder. Nothing is ever fetched."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterable
from html import unescape
from pathlib import Path, PurePosixPath

from common.values import path_of

ORIGINALS_DIRECTORY = "private-originals"  # in our own export, beside `media`
_CODE_OR_ADDRESS = re.compile(
    r"(?=[`\]shpSHP])(?:(?P<code>^```.*?(?:^```|\Z)|`[^`\n]{1,500}`)"
    r"|\](?:\(|:) *+<(?P<bracketed>[^<>\n]++)"
    r"|\](?:\( *+|: ++)(?P<bare>(?:[^\s<>()]|\([^\s<>()]*+\))++)"
    r"""|(?i:src|href|poster) *+= *+(?:"(?P<double>[^"<>\n]++)|'(?P<single>[^'<>\n]++)|(?P<unquoted>[^\s"'<>]++)))""",
    re.DOTALL | re.MULTILINE,
)
_MARKDOWN_ESCAPE = re.compile(r"\\([_()\[\]*-])")
# The old site never served these, so a post's link must not publish them.
_UNSERVED = {ORIGINALS_DIRECTORY, "node_modules", "_data", "_includes", "_layouts", "_plugins"}
_SITE_SETTINGS = re.compile(r"(?:_config|config|hugo)\.(?:toml|ya?ml|json)")
_FILE_NAME = re.compile(r"\.(?!html?$|php$|aspx?$|md$|markdown$)[a-z0-9]{2,5}$", re.IGNORECASE)
# WordPress and Ghost serve smaller copies, which a copied folder often lacks.
_RESIZED = re.compile(r"-(?:\d+x\d+|scaled)(?=\.\w+$)|/size/w\d+(?:h\d+)?(?:/format/\w+)?")


def addresses_in(text: str) -> list[str]:
    return [match[match.lastgroup or 0] for match in _CODE_OR_ADDRESS.finditer(text) if not match["code"]]


def replace_addresses(text: str, replace: Callable[[str], str]) -> str:
    """Put the address of each link, image and player in Markdown or HTML through `replace`."""

    def replaced(found: re.Match[str]) -> str:
        address = found[found.lastgroup or 0]
        return found["code"] or found[0].removesuffix(address) + replace(address)

    return _CODE_OR_ADDRESS.sub(replaced, text)


def names_a_file(address: str) -> bool:
    return not address.startswith(("mailto:", "data:", "#")) and bool(_FILE_NAME.search(file_path(address)))


def file_path(address: str) -> str:
    return path_of(_MARKDOWN_ESCAPE.sub(r"\1", unescape(address))).partition("?")[0]


def original_name(address: str) -> str:
    """The same for a file and its resized copies, on any host: `2020/05/a.jpg`."""
    return "/".join(_RESIZED.sub("", file_path(address)).split("/")[-3:])


class MediaFolders:
    """An address matches the file whose path ends the same way: `/wp-content/uploads/2020/a.jpg` and `2020/a.jpg`."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self.by_name: dict[str, list[tuple[tuple[str, ...], Path]]] = {}
        for folder in folders:
            for parent, below, names in os.walk(folder):
                below[:] = sorted(name for name in below if not name.startswith(".") and name not in _UNSERVED)
                parts = Path(parent).relative_to(folder).parts
                for name in names:
                    is_unserved = name.startswith(".") or (not parts and _SITE_SETTINGS.fullmatch(name))
                    if not is_unserved and not (file := Path(parent, name)).is_symlink():
                        folded = tuple(map(_fold_name, (*parts, name)))
                        self.by_name.setdefault(folded[-1], []).append((folded, file))

    def find(self, address: str, folder: str = "") -> Path | None:
        """`folder` is where a relative address starts."""
        path = file_path(address)
        is_remote = bool(re.match(r"//|[a-z]+:", address, re.IGNORECASE))
        if path and not is_remote and not address.startswith("/"):
            path = posixpath.normpath(f"/{folder}{path}")
        return self._match(path, is_remote) or self._match(_RESIZED.sub("", path), is_remote)

    def _match(self, path: str, is_remote: bool) -> Path | None:
        wanted = PurePosixPath(_fold_name(path)).parts[1:]
        candidates = self.by_name.get(wanted[-1], []) if wanted else []
        fitting = [(parts, file) for parts, file in candidates if _fits(parts, wanted, is_remote)]
        name = posixpath.basename(path)
        best = min(fitting, key=lambda match: (abs(len(match[0]) - len(wanted)), match[1].name != name), default=None)
        return best[1] if best else None


def _fold_name(name: str) -> str:
    """macOS decomposes accents in file names, and it and Windows ignore case."""
    return unicodedata.normalize("NFC", name).lower()


def _fits(parts: tuple[str, ...], wanted: tuple[str, ...], is_remote: bool) -> bool:
    """The name alone is not enough, or another month's or another site's image.jpg would do."""
    if len(wanted) > 2 and parts[-3:] == wanted[-3:]:
        return True
    if wanted[-len(parts) :] == parts:
        return not is_remote or len(parts) > 1 or "uploads" in wanted
    return not is_remote and parts[-len(wanted) :] == wanted
