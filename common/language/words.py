"""Cutting text into words and stems. C++, C# and ASP.NET stay whole; Thai is loaded only when it is met."""

import re
import threading
from collections.abc import Iterator
from itertools import chain
from typing import Literal, NamedTuple

import regex
import Stemmer

from common.language import stopwords
from common.language.normalise import INVISIBLE, THAI, fold

MAX_WORD_LENGTH = 64
_CACHED_CHUNKS = 100_000
_CACHED_CHUNK_LENGTH = 24

_THAI_LETTER = "\u0e01-\u0e3a\u0e40-\u0e4e"
# Other scripts without spaces are read a character at a time, which is enough to find a label in them.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_THAI_LETTER}{_UNSPACED}]]"
_LETTERS = rf"{_LETTER}[[{_LETTER}\p{{M}}{INVISIBLE}]--[{_THAI_LETTER}]]*"
_WORD = regex.compile(
    rf"(?P<thai>[{_THAI_LETTER}][{_THAI_LETTER}{INVISIBLE}]*)"
    rf"|(?:(?<![\w.)\]])\.(?=[a-zA-Z]))?{_LETTERS}(?:['’.&]{_LETTERS})*(?:(?<=[a-zA-Z])(?:\+\+|[+#](?!{_LETTER})))?"
    rf"|[{_UNSPACED}]\p{{M}}*",
    regex.VERSION1,
)
_INITIALS = re.compile(r"[a-z](?:\.[a-z])+")
_PAUSE = re.compile(r"[,.;:!?()\[\]{}|–—…。、，]")
_LATIN = re.compile("[a-zA-Z]")
_CHUNK = re.compile(r"\S+")


class Token(NamedTuple):
    stem: str
    word: str  # folded
    written: str  # as it stands in the text
    stop: bool
    pause_before: bool  # punctuation parts it from the word before, so no phrase runs across
    pause_after: bool
    offset: int  # from the last white space


class Span(NamedTuple):
    start: int
    end: int
    token: Token


class _Stemmers(threading.local):
    """A Snowball stemmer keeps state, so each thread has its own."""

    def __init__(self) -> None:
        self.english = Stemmer.Stemmer("english", 0)


_stemmers = _Stemmers()


def stem(word: str) -> str:
    """The stem of a folded word. Only English words change."""
    if word.isalpha() or "'" in word:
        return _stemmers.english.stemWord(word)
    return word


def is_stop_word(word: str) -> bool:
    """Whether a folded English or Thai word says nothing of the subject."""
    if THAI.match(word):
        from common.language import thai

        return word in thai.STOP_WORDS
    return word in stopwords.ENGLISH


def _token(written: str, offset: int, before: bool, after: bool) -> Token:
    word = written[:MAX_WORD_LENGTH]
    word = word.lower() if word.isascii() else fold(word).replace(" ", "")
    if "." in word and _INITIALS.fullmatch(word):
        word, after = word.replace(".", ""), False
    stop = word in stopwords.ENGLISH and not (len(written) > 1 and written.isupper())  # "us", but not "US"
    return Token(stem(word), word, written, stop, before, after, offset)


def _thai_tokens(run: str, offset: int, before: bool, after: bool) -> Iterator[Token]:
    from common.language import thai

    for whole, start, end in thai.cut(run):
        word = whole[:MAX_WORD_LENGTH]
        pauses = before and start == 0, after and end == len(run)
        yield Token(word, word, run[start:end], word in thai.STOP_WORDS, *pauses, offset + start)


def _cut(chunk: str) -> Iterator[Token]:
    if chunk.isascii() and chunk.isalnum():
        yield _token(chunk, 0, False, False)
        return
    for found in _WORD.finditer(chunk):
        start, end = found.span()
        before = start > 0 and _PAUSE.match(chunk, start - 1) is not None
        after = _PAUSE.search(chunk, end, end + 1) is not None
        if found.lastgroup == "thai":
            yield from _thai_tokens(found[0], start, before, after)
        elif (token := _token(found[0], start, before, after)).word:
            yield token


class _Chunks(dict[str, tuple[Token, ...]]):
    """The tokens of each stretch between white space. Most stretches recur, so cutting is mostly a look-up."""

    def __missing__(self, chunk: str) -> tuple[Token, ...]:
        found = tuple(_cut(chunk))
        if len(chunk) <= _CACHED_CHUNK_LENGTH:
            if len(self) >= _CACHED_CHUNKS:
                self.clear()
            self[chunk] = found
        return found


_chunks = _Chunks()


def tokens(text: str) -> list[Token]:
    """Every word of the text, in order."""
    return list(chain.from_iterable(map(_chunks.__getitem__, text.split())))


def spans(text: str) -> Iterator[Span]:
    """The same tokens, each with its place: `text[start:end]` is the word as it was written."""
    for chunk in _CHUNK.finditer(text):
        for token in _chunks[chunk[0]]:
            start = chunk.start() + token.offset
            yield Span(start, start + len(token.written), token)


def words(text: str) -> list[str]:
    """Every word, folded."""
    return [token.word for token in tokens(text)]


def stems(text: str, *, keep_stop_words: bool = False) -> list[str]:
    return [token.stem for token in tokens(text) if keep_stop_words or not token.stop]


def language_of(text: str) -> Literal["th", "en"]:
    """Thai if a fifth of the opening's letters are: Thai writers borrow many English words, but not the reverse."""
    opening = text[:5000]
    return "th" if 4 * len(THAI.findall(opening)) > len(_LATIN.findall(opening)) else "en"
