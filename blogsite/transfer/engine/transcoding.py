"""Streaming a WordPress or Ghost export as valid UTF-8. A few invalid bytes become U+FFFD, which readers report."""

import codecs
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from common import values
from common.decoding import decode_text, get_encoding
from common.files import LOSSY_UTF8, get_utf16_codec, open_input

CHUNK_BYTES = 2**18
MAX_UNQUESTIONED_ERRORS = 10
REPLACEMENT = "\ufffd"
DAMAGED = f"it has damaged characters, which are shown as {REPLACEMENT}"
_XML_ENCODING = re.compile(rb"""<\?xml [^>]*?encoding=["']([\w-]+)""")


class TranscodedFile:
    """The encoding is that of the byte-order mark, else `encoding`, else that of the XML declaration, else UTF-8."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        self.path = path
        with open_input(path) as stream:
            head = stream.read(2**14)
        declaration = _XML_ENCODING.search(head.partition(b"<rss")[0]) if head.lstrip()[:1] != b"{" else None
        name = "utf-8" if encoding == LOSSY_UTF8 or head.startswith(codecs.BOM_UTF8) else encoding
        if not name and declaration and not declaration[1].lower().startswith(b"utf-16"):
            name = declaration[1].decode()
            if name.lower() != "utf-8" and _is_non_ascii_utf8(path):  # a converted database keeps its old setting
                name = "utf-8"
        with values.at(path.name):
            self.codec = get_utf16_codec(head, encoding) or get_encoding(name or "utf-8").codec_info.name
        if encoding != LOSSY_UTF8:
            self._check_encoding()

    def read_chunks(self) -> Iterator[str]:
        codec = "utf-8-sig" if self.codec == "utf-8" else self.codec
        with open_input(self.path) as stream:
            yield from codecs.iterdecode(iter(partial(stream.read, CHUNK_BYTES), b""), codec, "replace")

    def _check_encoding(self) -> None:
        """Where most non-ASCII text fails to decode, the file is in another encoding rather than damaged: ask."""
        error_count = non_ascii_count = 0
        for chunk in self.read_chunks():
            if not chunk.isascii():
                error_count += chunk.count(REPLACEMENT)
                non_ascii_count += len(chunk) - len(chunk.encode("ascii", "ignore"))
        if error_count <= MAX_UNQUESTIONED_ERRORS or 2 * error_count < non_ascii_count or "16" in self.codec:
            return
        with open_input(self.path) as stream, values.at(self.path.name):
            for index, line in enumerate(stream):
                try:
                    line.decode(self.codec)
                except UnicodeDecodeError:
                    decode_text(b"\n" * index + line.replace(b"\0", b" "), self.codec)  # raises, with the line number


def _is_non_ascii_utf8(path: Path) -> bool:
    with open_input(path) as stream:
        chunks = codecs.iterdecode(iter(partial(stream.read, CHUNK_BYTES), b""), "utf-8")
        try:
            return sum(not chunk.isascii() for chunk in chunks) > 0
        except UnicodeDecodeError:
            return False
