"""Text as the index holds it: stems parted by spaces, so that neither database needs to know English or Thai."""

import re
import unicodedata
from functools import lru_cache

from common.language.normalise import THAI
from common.language.words import Token, tokens

IN_TITLE = "^"

# Two-letter words that build Thai compounds. Most other pairs of letters are words only by accident.
SHORT_WORDS = frozenset("คน รถ ปี มี ใจ ใบ ยา ชา หู ไฟ ลม ผล ทำ ตี ดี ไป นา งู วง นก มด สี หอ นม รส ชม ลด ปู".split())

ACCENTS = re.compile("[\u0300-\u036f]")
# Of ASCII's punctuation, the index takes only these as part of a word.
PUNCTUATION = re.compile("[^a-z0-9+#.&\x80-\U0010ffff]")


@lru_cache(maxsize=50_000)
def term(stem: str) -> str:
    """A stem without its accents, so that cafe finds café. Thai marks are not accents, and stay."""
    if not stem.isascii():
        stem = unicodedata.normalize("NFC", ACCENTS.sub("", unicodedata.normalize("NFD", stem)))
    return PUNCTUATION.sub("", stem) or "#"


@lru_cache(maxsize=50_000)
def parts(word: str) -> tuple[str, ...]:
    """The words inside a Thai compound, or inside a name like node.js."""
    if THAI.match(word):
        return tuple(dict.fromkeys(inner for half in _halves(word) for inner in (half, *parts(half))))
    return tuple(term(token.stem) for token in tokens(word.replace(".", " "))) if "." in word else ()


def _halves(word: str) -> list[str]:
    from common.language.thai import compound_parts, thai_words  # loads the dictionary

    found = list(compound_parts(word))
    for short, rest in ((word[:2], word[2:]), (word[-2:], word[:-2])):
        if short in SHORT_WORDS and (rest in SHORT_WORDS or (len(rest) > 2 and rest in thai_words())):
            found += [short, rest]
    return found


def terms(found: list[Token]) -> list[str]:
    return [term(token.stem) for token in found]


def indexed_words(title: str, text: str) -> str:
    """The title's words twice, the first time marked as the title's, and then the text's."""
    heading, body = terms(tokens(title)), terms(tokens(text))
    marked = [IN_TITLE + word for word in heading + _inner_words(heading)]
    return " ".join([*marked, *heading, *body, *dict.fromkeys(_inner_words(heading + body))])


def _inner_words(words: list[str]) -> list[str]:
    return [part for word in dict.fromkeys(words) for part in parts(word)]
