"""A thread as arrays with one entry per token, so that counting never loops over words in Python."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, count

import numpy as np

from comments.engine.duplicates import find_copies
from comments.engine.tokens import END_OF_COMMENT, Form, Kind, cut, describe

# The start of a long comment says what it is about, and one essay should not outweigh a thread.
MAX_CHARACTERS_READ = 3000
PROFILE_WORDS = 800


class Thread:
    def __init__(self, comments: Sequence[str], drop_copies: bool = True) -> None:
        chunks = chain([END_OF_COMMENT], chain.from_iterable(map(_chunks, comments)))
        numbers: dict[str, int] = defaultdict(count().__next__)
        self.form = np.fromiter(map(numbers.__getitem__, chain.from_iterable(map(cut, chunks))), np.int32)
        self.spellings = list(numbers)
        self._columns = dict(zip(Form._fields, zip(*map(describe, self.spellings), strict=True), strict=True))
        self._number_words()
        self.kind = self.column("kind", np.int8)
        self.comment = np.cumsum(self.kind == Kind.END, dtype=np.int32) - 1
        self.word = self._word_of_form[self.form]
        self.size = len(comments)
        if drop_copies:
            self._drop(find_copies(self.comment[self.kind >= Kind.NUMBER], self.word[self.kind >= Kind.NUMBER]))

    def _number_words(self) -> None:
        numbers: dict[str, int] = defaultdict(count().__next__)
        self._word_of_form = np.fromiter(map(numbers.__getitem__, self._columns["key"]), np.int32)
        self.keys, self.numbers = list(numbers), dict(numbers)

    def _drop(self, comments: np.ndarray) -> None:
        kept = ~np.isin(self.comment, comments)
        self.form, self.kind, self.word = self.form[kept], self.kind[kept], self.word[kept]
        self.comment = self.comment[kept]
        self.size -= len(comments)

    def _of_forms(self, field: str, dtype: type) -> np.ndarray:
        return np.fromiter(self._columns[field], dtype, len(self.spellings))

    def column(self, field: str, dtype: type = bool) -> np.ndarray:
        """One field of `Form` for every token."""
        return self._of_forms(field, dtype)[self.form]

    def of_words(self, field: str, dtype: type) -> np.ndarray:
        """One field of `Form` for every word: its greatest value among the word's spellings."""
        values: np.ndarray = np.zeros(len(self.keys), dtype)
        np.maximum.at(values, self._word_of_form, self._of_forms(field, dtype))
        return values

    def count(self, tokens: np.ndarray) -> np.ndarray:
        """How many of each word's tokens a mask picks."""
        return np.bincount(self.word[tokens], minlength=len(self.keys))

    @cached_property
    def content(self) -> np.ndarray:
        return self.kind >= Kind.FILLER

    @cached_property
    def capital(self) -> np.ndarray:
        """Tokens with a capital letter, outside comments that are shouted or written In Title Case."""
        words, capital = self.kind >= Kind.GRAMMAR, self.column("capital")
        lengths = np.bincount(self.comment, words)
        loud = (np.bincount(self.comment, capital & words) > 0.8 * lengths) & (lengths > 3)
        return capital & ~loud[self.comment]

    @cached_property
    def mid_sentence(self) -> np.ndarray:
        return ~np.isin(np.roll(self.kind, 1), (Kind.END, Kind.FULL_STOP, Kind.QUOTE))

    @cached_property
    def uses(self) -> np.ndarray:
        return self.count(self.content)

    @cached_property
    def _postings(self) -> tuple[np.ndarray, np.ndarray]:
        """Where each word starts in a list of (word, comment) pairs, and that list's comments."""
        span = int(self.comment[-1]) + 1
        pairs = np.sort(self.word[self.content].astype(np.int64) * span + self.comment[self.content])
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        return np.searchsorted(pairs, np.arange(len(self.keys) + 1) * span), pairs % span

    @cached_property
    def voices(self) -> np.ndarray:
        """How many comments hold each word."""
        return np.diff(self._postings[0])

    def comments_with(self, word: int) -> np.ndarray:
        starts, comments = self._postings
        return comments[starts[word] : starts[word + 1]]

    def comments_at(self, tokens: list[np.ndarray]) -> np.ndarray:
        return np.unique(self.comment[np.concatenate(tokens)]) if tokens else self.comment[:0]

    @cached_property
    def profile(self) -> dict[str, int]:
        """The commonest words, with how many comments hold each: all that other threads need to know of this one."""
        top = np.argsort(-self.voices, kind="stable")[: min(PROFILE_WORDS, np.count_nonzero(self.voices))]
        return dict(zip([self.keys[word] for word in top.tolist()], self.voices[top].tolist(), strict=True))

    def spell(self, starts: np.ndarray, ends: np.ndarray) -> str:
        """The usual spelling among some stretches of tokens (ends included)."""
        spellings: dict[str, float] = defaultdict(float)
        stretches = zip(starts[:15].tolist(), ends[:15].tolist(), self.mid_sentence[starts[:15]].tolist(), strict=True)
        for start, end, mid_sentence in stretches:
            text = _join([self.spellings[form] for form in self.form[start : end + 1].tolist()])
            spellings[text] += (1 if mid_sentence else 0.1) * (0.4 if text.isupper() else 1)
        return max(spellings, key=spellings.__getitem__)


def _chunks(comment: str) -> list[str]:
    text = comment[:MAX_CHARACTERS_READ].replace(END_OF_COMMENT, " ").replace("\n", " . ")
    return f"{text} {END_OF_COMMENT}".split()


def _join(tokens: list[str]) -> str:
    text = tokens[0]
    for token in tokens[1:]:
        tight = "-" in (text[-1], token) or ("\u0e00" <= text[-1] <= "\u0e7f" and "\u0e00" <= token[0] <= "\u0e7f")
        text += token if tight else f" {token}"
    return text[:-2] if text.endswith(("'s", "'S")) else text
