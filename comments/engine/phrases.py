"""Words that stand together: the thread's own names ("Logan Paul") and the site's labels."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from comments.engine.thread import Thread
from comments.engine.tokens import Kind

MAX_NAME_WORDS = 4
MAX_LABEL_WORDS = 5


@dataclass(frozen=True)
class Phrase:
    """All the places where one run of words is said, as first and last tokens."""

    hash: int
    words: tuple[int, ...]
    starts: np.ndarray
    ends: np.ndarray


class Phrases:
    """Works on the thread's tokens without hyphens and connectors, which only bridge their neighbours."""

    def __init__(self, thread: Thread) -> None:
        self.thread = thread
        self.at = np.flatnonzero(~thread.column("connector") & (thread.kind != Kind.HYPHEN))
        self.word, self.kind = thread.word[self.at], thread.kind[self.at]
        self.hash, self.shift = (thread.column(field, np.uint64)[self.at] for field in ("hash", "shift"))
        glued = np.append(self._glue(), False)
        self.bound = thread.count(self.at[glued | np.roll(glued, 1)])
        self._find_runs(glued)

    def _glue(self) -> np.ndarray:
        """Whether each token forms a name with the next."""
        thread = self.thread
        glued = np.zeros(len(self.at) - 1, bool)
        left = np.flatnonzero((self.kind[:-1] >= Kind.FILLER) & (self.kind[1:] >= Kind.NUMBER))
        left = left[self.kind[left + 1] != Kind.GRAMMAR]
        first, second = self.at[left], self.at[left + 1]
        hyphen = (second == first + 2) & (thread.kind[first + 1] == Kind.HYPHEN)
        bridged = (second > first + 1) & ~hyphen
        bridge = np.where(bridged, thread.word[first + 1] + 1, 0)
        width = len(thread.keys) + 1
        code = (thread.word[first].astype(np.int64) * width + thread.word[second]) * width + bridge
        _, pair, counts = np.unique(code, return_inverse=True, return_counts=True)
        together = counts[pair]
        number = thread.kind[second] == Kind.NUMBER
        uses = thread.uses[thread.word[first]], thread.uses[thread.word[second]]
        rarer, commoner = np.where(number, uses[0], np.minimum(*uses)), np.maximum(*uses)
        capitals = thread.capital[first] & (thread.capital[second] | number)
        named = np.bincount(pair, capitals)[pair] >= 0.5 * together
        plain = (thread.kind[first] == Kind.WORD) & (thread.kind[second] != Kind.FILLER) & ~bridged
        habit = (together >= 2) & (together >= 0.4 * rarer) & (together >= 0.12 * commoner) & (plain | named)
        once = capitals & thread.mid_sentence[first] & ~bridged & ~number & ~thread.column("possessive")[first]
        name = named & (together >= 0.25 * rarer) & (once | ((together >= 3) & ~number))
        glued[left] = habit | name | (hyphen & (together >= 0.5 * rarer))
        return glued

    def _find_runs(self, glued: np.ndarray) -> None:
        before = np.roll(glued, 1)
        starts, ends = np.flatnonzero(glued & ~before), np.flatnonzero(before & ~glued)
        short = ends - starts < MAX_NAME_WORDS
        self._starts, self._ends = starts[short], ends[short]
        self._run_of = np.full(len(glued), -1)
        self._run_hash = np.zeros(len(self._starts), np.uint64)
        for offset in range(MAX_NAME_WORDS):
            runs = np.flatnonzero(self._starts + offset <= self._ends)
            tokens = self._starts[runs] + offset
            self._run_of[tokens] = runs
            self._run_hash[runs] = self._run_hash[runs] * self.shift[tokens] + self.hash[tokens]

    def alone(self, word: int) -> Phrase:
        tokens = np.flatnonzero(self.word == word)
        return self._phrase(int(self.hash[tokens[0]]), tokens, tokens)

    def name_around(self, word: int) -> Phrase | None:
        """The commonest run of several words that holds this one."""
        if not self.bound[word]:
            return None
        runs = self._run_of[self.word == word]
        counts = Counter(self._run_hash[runs[runs >= 0]].tolist())
        if not counts:
            return None
        code = counts.most_common(1)[0][0]
        same = self._run_hash == code
        return self._phrase(code, self._starts[same], self._ends[same])

    def find(self, hashes: np.ndarray) -> dict[int, Phrase]:
        """Where the labels with these sorted hashes are said."""
        if not len(hashes):
            return {}
        starts = np.flatnonzero(self.kind >= Kind.NUMBER)
        code, content = self.hash[starts], self.kind[starts] >= Kind.FILLER
        matches = []
        for length in range(1, MAX_LABEL_WORDS + 1):
            hit = content & (hashes[np.searchsorted(hashes, code) % len(hashes)] == code)
            matches.append((length, starts[hit], code[hit]))
            longer = self.kind[starts + length] >= Kind.NUMBER
            starts, last = starts[longer], starts[longer] + length
            code = code[longer] * self.shift[last] + self.hash[last]
            content = content[longer] | (self.kind[last] >= Kind.FILLER)
        places: dict[int, list[tuple[int, int]]] = {}
        for length, found, codes in matches:
            for start, label in zip(found.tolist(), codes.tolist(), strict=True):
                places.setdefault(label, []).append((start, start + length - 1))
        return {label: self._phrase(label, *np.array(spans).T) for label, spans in places.items()}

    def _phrase(self, code: int, starts: np.ndarray, ends: np.ndarray) -> Phrase:
        span = slice(starts[0], ends[0] + 1)
        words = self.word[span][self.kind[span] >= Kind.FILLER]
        return Phrase(code, tuple(words.tolist()), self.at[starts], self.at[ends])
