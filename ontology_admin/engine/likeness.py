"""Finding names that are probably the same thing spelt two ways."""

import re
import threading
import unicodedata
from collections.abc import Collection, Hashable, Iterable, Iterator
from itertools import combinations, product
from typing import Any

from rapidfuzz.distance import OSA

from common.language.normalise import fold
from common.language.words import tokens

# A key that more concepts share than this is a common word such as "Other", not a duplicate.
MAX_GROUP = 8
SHORTEST_FOR_SLIPS = 8
LATIN_ACCENT = re.compile("[\u0300-\u036f]")
# The endings that a singular and its plural may differ by: berry and berries, movie and movies, box and boxes.
ENDING = re.compile(r"(?<=[a-z]{2})(ies?|y|(?<=[sxzho])es?|(?<![su])(?<!^new)s)$")

Named = tuple[Any, ...]  # a concept, then its names
Block = tuple[int, str]


def _singular(word: str) -> str:
    return ENDING.sub(lambda ending: "y" if ending[0][0] in "iy" else "", word)


def spelling_key(name: str) -> str:
    """The same for "Web-sites" and "website", or "café" and "cafe"; not for "C" and "C++", or ข่าว and ข้าว."""
    key = "".join(_singular(token.word) + "." * token.word[-1].isdigit() for token in tokens(name)) or fold(name)
    return key if key.isascii() else LATIN_ACCENT.sub("", unicodedata.normalize("NFD", key))


def _initials(name: str) -> str:
    words = [token.word for token in tokens(name) if not token.stop]
    return "".join(word[0] for word in words) if len(words) >= 3 else ""


class Likenesses:
    """Finds likely duplicates. It keeps its indexes, so that a further call works only on the names that differ."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._names: set[Named] = set()
        self._spelt: dict[str, tuple[Named, ...]] = {}
        self._long_forms: dict[str, tuple[Named, ...]] = {}
        self._short_forms: dict[str, tuple[Named, ...]] = {}
        self._blocks: dict[Block, tuple[str, ...]] = {}
        self._slips: dict[Block, list[tuple[str, str]]] = {}
        self._shared: set[str] = set()

    def among(self, names: Iterable[Named]) -> dict[tuple[int, int], str]:
        """Pairs of concepts, lower number first, with why: "spelling", "initials" or "slip"."""
        with self._lock:
            self._follow(set(names))
            slips = (pair for pairs in self._slips.values() for pair in pairs)
            found = [(a, b, "slip") for x, y in slips for a, b in product(self._spelt_as(x), self._spelt_as(y))]
            for short, named in self._short_forms.items():
                if len(meant := _concepts(self._long_forms.get(short, ()))) == 1:
                    found += [(*pair, "initials") for pair in product(_concepts(named), meant)]
            found += [(*pair, "spelling") for key in self._shared for pair in combinations(self._spelt_as(key), 2)]
        return {(min(a, b), max(a, b)): reason for a, b, reason in found if a != b}

    def _spelt_as(self, key: str) -> set[int]:
        return _concepts(self._spelt.get(key, ()))

    def _follow(self, names: set[Named]) -> None:
        keys, blocks = set(), set()
        changed = ((name, text) for name in names ^ self._names for text in name[1:] if text)
        for name, text in changed:
            is_there = name in names
            keys.add(key := spelling_key(text))
            _file(self._spelt, key, name, is_there)
            if text.count(" ") >= 2:
                _file(self._long_forms, _initials(text), name, is_there)
            elif len(text) >= 3 and text.isupper():
                _file(self._short_forms, text.lower().replace(".", ""), name, is_there)
        self._names = names
        self._shared -= keys
        for key in keys:
            concepts = len(self._spelt_as(key))
            if 1 < concepts <= MAX_GROUP:
                self._shared.add(key)
            for block in _blocks_of(key):
                _file(self._blocks, block, key, 0 < concepts <= MAX_GROUP)
                blocks.add(block)
        for block in blocks:
            self._slips.pop(block, None)
            if slips := _slips(self._blocks.get(block, ())):
                self._slips[block] = slips


def _concepts(names: Iterable[Named]) -> set[int]:
    return {concept for concept, *_names in names}


def _file(index: dict[Any, tuple[Any, ...]], key: Hashable, entry: Hashable, is_there: bool) -> None:
    """Entries are kept in tuples, as the garbage collector would walk thousands of sets again and again."""
    entries = index.pop(key, ())
    if entry in entries:
        entries = tuple(other for other in entries if other != entry)
    if entries := (*entries, entry) if is_there else entries:
        index[key] = entries


def _blocks_of(key: str) -> Iterator[Block]:
    """Keys that one slip of the fingers parts must share their start or their end, which keeps the search linear."""
    if len(key) >= SHORTEST_FOR_SLIPS and key.isascii() and key.isalpha():
        for length in (len(key), len(key) + 1):
            half = (length - 2) // 2
            yield length, key[:half] + "-"
            yield length, key[0] + "-" + key[-half:]


def _slips(block: Collection[str]) -> list[tuple[str, str]]:
    """A changed letter usually makes another word (importer, exporter), so only lost and swapped ones count."""
    return [
        (one, other)
        for one, other in (combinations(block, 2) if len(block) <= 50 else ())
        if OSA.distance(one, other, score_cutoff=1) == 1 and (len(one) != len(other) or sorted(one) == sorted(other))
    ]
