"""Strict conversion of a file's bytes to text. The encoding is never guessed."""

import codecs
import re
from contextlib import suppress

import webencodings

from common.errors import AmbiguousInputError, Choice, InputError

# The encodings that pages offer, by their WHATWG names. Commands and the API accept any WHATWG encoding.
ENCODING_LABELS = {
    "windows-1252": "Western European",
    "windows-874": "Thai",
    "windows-1250": "Central European",
    "windows-1251": "Cyrillic",
    "windows-1253": "Greek",
    "windows-1254": "Turkish",
    "windows-1255": "Hebrew",
    "windows-1256": "Arabic",
    "windows-1257": "Baltic",
    "windows-1258": "Vietnamese",
    "macintosh": "Western European, Mac",
    "iso-8859-2": "Central European, ISO",
    "koi8-r": "Cyrillic, KOI8",
    "shift_jis": "Japanese",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "euc-kr": "Korean",
    "utf-16le": "Unicode, little-endian",
    "utf-16be": "Unicode, big-endian",
}
PREVIEW_BYTES = 80
MAX_PREVIEW_LOOKBACK = 4096
_PREVIEW_START = re.compile(rb"[^\r\n]{0,30}\Z")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f]")


def decode_text(content: bytes, encoding: str | None = None) -> str:
    """Decode by the byte-order mark if there is one, else as `encoding`, which defaults to UTF-8.

    Raises `AmbiguousInputError`, which names the first line that does not decode and previews it in other encodings.
    """
    codec = get_encoding(encoding or "utf-8")
    try:
        text: str = webencodings.decode(content, codec, errors="strict")[0]
    except UnicodeDecodeError as error:
        offset = len(content) - len(error.object) + error.start  # error.object excludes the byte-order mark
        decoded, used = webencodings.decode(content[:offset], codec)
        message = f"line {_count_lines(decoded):,} is not {used.name.upper()} text."
        if len(error.object) < len(content):
            raise InputError(f"{message} The file is damaged there.") from error
        raise _build_encoding_error(message, content, 0 if b"\0" in content[:offset] else offset) from error
    if (index := text.find("\0")) >= 0:
        message = f"line {_count_lines(text[:index]):,} has a null character, so this is not {codec.name.upper()} text."
        raise _build_encoding_error(message, content, 0)
    return text


def get_encoding(name: str) -> webencodings.Encoding:
    """Look up a WHATWG label, such as windows-874, or Python's name for the same codec, such as cp874."""
    if encoding := webencodings.lookup(name):
        return encoding
    with suppress(LookupError, ValueError):
        codec_name = codecs.lookup(name).name.removesuffix("-sig")
        for label in (codec_name, *ENCODING_LABELS):
            if (encoding := webencodings.lookup(label)) and codec_name in (label, encoding.codec_info.name):
                return encoding
    raise InputError(f"Unknown encoding {name[:40]!r}. Use a name such as utf-8, windows-1252 or windows-874.")


def _count_lines(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n") + 1


def _build_encoding_error(message: str, content: bytes, offset: int) -> AmbiguousInputError:
    prefix = _PREVIEW_START.search(content[max(offset - 30, 0) : offset])
    # A multi-byte character can look like valid UTF-8, so only an ASCII prefix is sure to start on a boundary.
    line_start = max(content.rfind(b"\n", 0, offset) + 1, offset - MAX_PREVIEW_LOOKBACK)
    start = offset - len(prefix[0]) if prefix and prefix[0].isascii() else line_start
    sample = content[start : offset + PREVIEW_BYTES]
    choices = []
    for name, label in ENCODING_LABELS.items():
        if name.startswith("utf-16") and b"\0" not in sample:
            continue
        with suppress(UnicodeDecodeError):
            text = get_encoding(name).codec_info.incrementaldecoder().decode(sample)[-2 * PREVIEW_BYTES :]
            if not _CONTROL_CHARACTER.search(text):
                choices.append(Choice(name, label, " ".join(text.split())))
    return AmbiguousInputError(f"{message} Choose its encoding, or save it as UTF-8.", "encoding", choices)
