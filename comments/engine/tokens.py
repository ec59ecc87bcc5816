"""Cutting comments into tokens. Unlike article text, they keep their capitals and punctuation: names show in both."""

import re
import unicodedata
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from comments.engine import stopwords
from common.language.lexicon import commonness
from common.language.normalise import THAI, normalise
from common.language.words import is_stop_word, words

END_OF_COMMENT = "\x00"
MAX_WORD_LENGTH = 40
HASH_BASE, HASH_MASK = 1_099_511_628_211, 2**64 - 1

LETTERS = r"(?:[^\W_\u0e00-\u0e7f]|[\u0300-\u036f\u0900-\u0dff])+"
TOKEN = re.compile(
    rf"""
    [\u0e01-\u0e2e\u0e30-\u0e3a\u0e40-\u0e45\u0e47-\u0e4e]+  # a run of Thai
    | \d+(?:[:/.,]\d+)+                                      # a time, date or decimal
    | (?:{LETTERS})?\.(?:NET|[Nn]et|js|JS|io)\b              # ASP.NET, .NET, Node.js
    | (?:[A-Z]\.){{2,}}                                      # U.S.A.
    | {LETTERS}(?:['&]{LETTERS})*(?:\+\+|\#)?                # Majora's, D&D, C++, C#
    | (?<=\w)-(?=\w) | ^&$ | ["“”] | [.!?]+ | [^\w\s]        # a hyphen, an ampersand, a quote, a full stop, the rest
    """,
    re.VERBOSE,
)
# Links, addresses, @mentions, and markup or placeholders such as [b].
NOT_PROSE = re.compile(r"://|^\W*www\.|@\w|\w\.(?:com|org|ly|be|gg)\b|^\[/?[a-z]+\]", re.IGNORECASE)
NOT_IN_KEY = re.compile(r"['.&\u0300-\u036f]")
NUMERAL = re.compile(r"\d+(?:st|nd|rd|th|s|k|x|am|pm)|[ivx]{2,4}")
LAUGHTER = re.compile(r"(.)\1\1|^(?:a?h[aei]){2,}h?$")


class Kind(IntEnum):
    END = 0
    FULL_STOP = 1
    MARK = 2
    QUOTE = 3
    HYPHEN = 4
    NUMBER = 5
    GRAMMAR = 6
    FILLER = 7
    WORD = 8


class Role(IntEnum):
    NONE = 0
    ARTICLE = 1
    PREPOSITION = 2
    GREETING = 3


ROLES = {
    **dict.fromkeys(stopwords.ARTICLES, Role.ARTICLE),
    **dict.fromkeys(stopwords.PREPOSITIONS, Role.PREPOSITION),
    **dict.fromkeys(stopwords.GREETINGS, Role.GREETING),
}


class Form(NamedTuple):
    """One spelling of a token. Spellings of one word share a key, and `hash * next.shift + next.hash` joins keys."""

    key: str
    hash: int
    shift: int
    kind: Kind
    role: Role = Role.NONE
    connector: bool = False
    capital: bool = False
    upper: bool = False
    possessive: bool = False
    plural: bool = False
    commonness: float = 0.0


@lru_cache(maxsize=2**17)
def cut(chunk: str) -> tuple[str, ...]:
    """The tokens in a stretch of text with no spaces."""
    if chunk == END_OF_COMMENT or (chunk.isascii() and chunk.isalpha()):
        return (chunk,)
    if chunk[-1] in ",.!?" and chunk.isascii() and chunk[:-1].isalpha():
        return chunk[:-1], chunk[-1]
    if NOT_PROSE.search(chunk):
        return (",",)
    if chunk.isascii():
        return tuple(TOKEN.findall(chunk))
    tokens = TOKEN.findall(normalise(chunk))
    return tuple(word for token in tokens for word in (words(token) if THAI.match(token) else [token]))


@lru_cache(maxsize=2**17)
def describe(token: str) -> Form:
    lower = token.lower()
    possessive = lower.endswith("'s")
    plain = lower.removesuffix("'s")
    if not plain.isalnum() or not plain.isascii():
        plain = NOT_IN_KEY.sub("", unicodedata.normalize("NFD", plain))
    kind = _kind(token, plain)
    if kind < Kind.NUMBER:
        return Form("", 0, 1, kind)
    key = plain if kind == Kind.GRAMMAR else singularize(plain, token)
    common, upper = commonness(plain), token.isupper()
    code = 0
    for letter in key:
        code = (code * HASH_BASE + ord(letter)) & HASH_MASK
    return Form(
        key=key,
        hash=code,
        shift=HASH_BASE ** len(key) & HASH_MASK,
        kind=Kind.FILLER if kind == Kind.WORD and (key in stopwords.FILLER or plain in stopwords.FILLER) else kind,
        role=ROLES.get(lower, Role.NONE),
        connector=lower in stopwords.CONNECTORS,
        # A long or common word in capitals is stressed, not a name.
        capital=token != lower and not (upper and token.isalpha() and len(token) > (2 if common > 2 else 5)),
        upper=upper,
        possessive=possessive,
        plural=key != plain and plain[-1] == "s",
        commonness=common,
    )


def forms_of(text: str) -> list[Form]:
    """The words and numbers of a short text, such as a label."""
    forms = (describe(token) for chunk in text.split() for token in cut(chunk))
    return [form for form in forms if form.kind >= Kind.NUMBER]


def content_keys(text: str) -> list[str]:
    return list(dict.fromkeys(form.key for form in forms_of(text) if form.kind >= Kind.FILLER))


def joined_hash(text: str) -> int:
    """The same number for "web site", "Web-sites" and "website"."""
    code = 0
    for form in forms_of(text):
        if not form.connector:
            code = (code * form.shift + form.hash) & HASH_MASK
    return code


def _kind(token: str, plain: str) -> Kind:
    if token.lower() in stopwords.CONNECTORS:
        return Kind.GRAMMAR
    if not plain or not plain[0].isalnum():
        marks = {END_OF_COMMENT: Kind.END, "-": Kind.HYPHEN} | dict.fromkeys('"“”', Kind.QUOTE)
        return marks.get(token, Kind.FULL_STOP if token[0] in ".!?" else Kind.MARK)
    if plain.isdigit():
        return Kind.NUMBER
    if len(plain) > MAX_WORD_LENGTH or (plain[0].isdigit() and not plain.isalnum()):
        return Kind.MARK
    if plain in stopwords.GRAMMAR or is_stop_word(plain):
        return Kind.GRAMMAR
    if len(plain) == 1 or NUMERAL.fullmatch(plain):
        return Kind.NUMBER
    return Kind.GRAMMAR if plain.isalpha() and LAUGHTER.search(plain) else Kind.WORD


def singularize(word: str, written: str) -> str:
    """A key, not a spelling: "movie" and "movies" both give "movy". A stemmer would also join unrelated names."""
    if (
        word[-1] == "s"
        and word[-2:] != "ss"
        and (len(word) > 3 or (written[-1] == "s" and written[:-1].isupper() and len(word) == 3))
    ):
        word = word[:-1]
    if word[-1] != "e" or len(word) < 5:
        return word
    if word.endswith("ie"):
        return word[:-2] + "y"
    return word[:-1] if word.endswith(("sse", "she", "che", "xe", "oe")) else word
