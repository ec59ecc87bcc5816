"""Opening the files that people hand to commands and import pages."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

import orjson

from common.decoding import decode_text, get_encoding
from common.errors import InputError

MAX_LINE_BYTES = 64 * 2**20
LOSSY_UTF8 = "utf-8-replace"  # a value of `encoding`: UTF-8, with U+FFFD for each invalid byte


def plain_suffix(path: str | Path) -> str:
    """The extension that says what a file holds: `.ttl` for `Terms.TTL.gz`."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_input(path: str | Path) -> Iterator[IO[bytes]]:
    """Open a file for reading bytes, unpacking it if its name ends in `.gz`."""
    path = Path(path)
    try:
        stream = cast(IO[bytes], gzip.GzipFile(path)) if path.suffix.lower() == ".gz" else path.open("rb")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    with stream:
        try:
            yield stream
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"{path.name}: the gzip file is damaged ({error}).") from error


def read_input(path: str | Path, max_bytes: int) -> bytes:
    """A whole file. The limit counts unpacked bytes, so a small archive cannot fill the memory."""
    with open_input(path) as stream:
        content = stream.read(max_bytes + 1)
    if len(content) > max_bytes:
        raise InputError(f"{Path(path).name}: the file is larger than the limit of {max_bytes / 2**20:g} MB.")
    return content


def normalize_encoding(name: str) -> str:
    """Return the standard spelling of an `encoding` option, which may be empty. An unknown one raises `InputError`."""
    return name if name in ("", LOSSY_UTF8) else get_encoding(name).name


def decode_record(content: bytes, encoding: str | None) -> str:
    """Decode one file of a directory, or one line of a file. `encoding` applies only if it is not valid UTF-8.

    Records of one source are often written by several programs, and the valid ones must not be garbled.
    """
    try:
        return decode_text(content)
    except InputError:
        if not encoding:
            raise
    if encoding == LOSSY_UTF8:
        return content.decode("utf-8-sig", "replace").replace("\0", "\ufffd")
    return decode_text(content, encoding)


def get_utf16_codec(head: bytes, encoding: str | None) -> str | None:
    """Return the codec if the byte-order mark in `head`, or else `encoding`, says that a file is UTF-16."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    name = get_encoding(encoding).name if encoding and encoding != LOSSY_UTF8 else ""
    return name if name.startswith("utf-16") else None


def read_json_lines(path: str | Path, encoding: str | None = None) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object of a JSON Lines file, after its place ("posts.jsonl, line 3") for use in messages.

    A caller that has an encoding option passes its value, or "utf-8", and gets `AmbiguousInputError` for other bytes.
    """
    name = Path(path).name
    for number, line in enumerate(_read_lines(path, encoding), start=1):
        place = f"{name}, line {number}"
        if len(line) > MAX_LINE_BYTES:
            raise InputError(f"{place}: the line is longer than the limit of {MAX_LINE_BYTES // 2**20} MB.")
        try:
            text = decode_record(line, encoding).strip()
        except InputError as error:
            if not encoding:
                raise InputError(f"{place}: this is not UTF-8 text. Save the file as UTF-8.") from error
            error.args = (f"{place}{str(error).replace('line 1', ': this', 1)}",)
            raise
        if not text:
            continue
        try:
            item = orjson.loads(text)
        except orjson.JSONDecodeError as error:
            raise InputError(f"{place}: this is not JSON ({error.msg}, at column {error.colno}).") from error
        if not isinstance(item, dict):
            raise InputError(f"{place}: expected one JSON object on each line.")
        yield place, item


def _read_lines(path: str | Path, encoding: str | None) -> Iterator[bytes]:
    """UTF-16 is transcoded to UTF-8, because its lines cannot be split as bytes."""
    with open_input(path) as stream:
        buffered = cast(io.BufferedReader, stream)  # `peek`, unlike `seek`, works on a pipe
        if not (codec := get_utf16_codec(buffered.peek(2), encoding)):
            yield from iter(lambda: stream.readline(MAX_LINE_BYTES + 1), b"")
            return
        with io.TextIOWrapper(buffered, codec) as text:
            try:
                yield from iter(lambda: text.readline(MAX_LINE_BYTES + 1).encode(), b"")
            except UnicodeError as error:
                raise InputError(f"{Path(path).name}: the UTF-16 text is damaged ({error}).") from error
