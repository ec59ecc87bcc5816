"""One spelling for text that people type in several ways."""

import re
import unicodedata
from typing import Literal

THAI = re.compile("[\u0e01-\u0e5b]")

# Soft hyphens, zero-width and direction marks, and emoji presentation selectors.
INVISIBLE = "\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe0e\ufe0f\ufeff"
# A zero-width joiner before an emoji or symbol is part of the picture, and stays.
_INVISIBLE = re.compile(f"(?!\u200d[\u2190-\u2bff\U0001f000-\U0001faff])[{INVISIBLE}]")
_LONG_RUN = re.compile(r"\W{64}")
_LOOKALIKES = str.maketrans("๐๑๒๓๔๕๖๗๘๙’‘\u2010", "0123456789''-")


# The marks and vowels that are typed after a Thai consonant, as a character class.
THAI_SIGNS = "\u0e30-\u0e3a\u0e45\u0e47-\u0e4e"
_THAI_SIGN_RUN = re.compile(f"[{THAI_SIGNS}]{{2,}}")
_TONES = "\u0e48\u0e49\u0e4a\u0e4b"
# Vowels below, vowels above, tones, the other marks, and the vowels that follow the consonant.
_THAI_SIGN_ORDER = f"\u0e3a\u0e38\u0e39\u0e31\u0e34\u0e35\u0e36\u0e37\u0e47{_TONES}\u0e4c\u0e4d\u0e4e\u0e33\u0e32\u0e30"
# Sara am and sara ue, each typed as nikhahit and another vowel. NFKC also splits sara am in this way.
_THAI_COMPOSITES = (({"\u0e4d", "\u0e32"}, "\u0e33"), ({"\u0e4d", "\u0e34"}, "\u0e36"))
_THAI_TYPING = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        ("\u0e40\u0e40", "\u0e41"),  # two sara e for sara ae
        ("([\u0e41-\u0e44])\\1+", "\\1"),  # a leading vowel typed twice
        ("\u0e45", "\u0e32"),  # lakkhangyao for sara aa
        (r"(?<=\S)\s+\u0e46", "\u0e46"),  # a space before mai yamok
    )
]


def _sort_thai_signs(match: re.Match[str]) -> str:
    """Return the signs in canonical order, without duplicates. Of several tone marks, the last one typed is kept."""
    signs = set(match[0]).difference(_TONES)
    signs.update([sign for sign in match[0] if sign in _TONES][-1:])
    for parts, composite in _THAI_COMPOSITES:
        if parts <= signs:
            signs = signs - parts | {composite}
    return "".join(sorted(signs, key=_THAI_SIGN_ORDER.index))


def _compose(form: Literal["NFC", "NFKC"], text: str) -> str:
    """Sorting a run of accents takes quadratic time, so a long run of non-letters is composed in pieces."""
    if len(text) < 256:
        return unicodedata.normalize(form, text)
    pieces = _LONG_RUN.sub("\\g<0>\u200b", text).split("\u200b")
    return "".join(unicodedata.normalize(form, piece) for piece in pieces)


def normalise(text: str) -> str:
    """The text without its typing variants. Case is kept."""
    if text.isascii():
        return text
    text = _compose("NFKC", _INVISIBLE.sub("", text)).translate(_LOOKALIKES)
    if THAI.search(text):
        for pattern, replacement in _THAI_TYPING:
            text = pattern.sub(replacement, text)
        text = _THAI_SIGN_RUN.sub(_sort_thai_signs, text)
        # The dictionary spells the long ru and lu with lakkhangyao.
        text = text.replace("\u0e24\u0e32", "\u0e24\u0e45").replace("\u0e26\u0e32", "\u0e26\u0e45")
    return text


def fold(text: str) -> str:
    """The key by which labels and tags are compared: Été is ÉTÉ, but ข่าว is not ข้าว and C is not C++."""
    # Case folding can take a letter apart (ǰ), so compose again.
    return " ".join(_compose("NFC", normalise(text).casefold()).split())
