"""WordNet's nouns, read from the database folder that TAGVINE_WORDNET_DIR names (format: wndb(5))."""

import math
import os
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from common.errors import InputError

# Edges from "entity" to the deepest noun of WordNet 3.0.
DEPTH = 19
CACHED_WORDS = 5_000
PLURAL_ENDINGS = [
    ("s", ""), ("ses", "s"), ("xes", "x"), ("zes", "z"), ("ches", "ch"), ("shes", "sh"), ("men", "man"), ("ies", "y"),
]  # fmt: skip


@dataclass(frozen=True)
class Sense:
    """A set of synonyms. Its id is its byte offset in `data.noun`."""

    id: int
    words: tuple[str, ...]
    gloss: str
    hypernyms: tuple[int, ...]


class WordNet:
    def __init__(self, folder: Path) -> None:
        try:
            self._data = (folder / "data.noun").read_bytes()
            index = (folder / "index.noun").read_text("latin-1").splitlines()
            irregular = (folder / "noun.exc").read_text("latin-1").splitlines()
        except OSError as error:
            raise InputError(f"TAGVINE_WORDNET_DIR: {error.filename}: {error.strerror}.") from error
        self._index = {word: entry for word, _, entry in (line.partition(" ") for line in index) if word}
        self._singulars = {words[0]: words[1:] for words in map(str.split, irregular) if words}
        self._ancestors: dict[int, dict[int, int]] = {}
        self._reach = lru_cache(CACHED_WORDS)(self._above)

    def senses(self, word: str) -> list[Sense]:
        """The senses of a noun or phrase, singular or plural, commonest first."""
        lemma = "_".join(word.lower().split())
        regular = [lemma.removesuffix(end) + base for end, base in PLURAL_ENDINGS if lemma.endswith(end)]
        ids: list[str] = []
        for form in [lemma, *self._singulars.get(lemma, regular)]:
            if fields := self._index.get(form, "").split():
                ids += fields[-int(fields[1]) :]
        return [self.sense(int(offset)) for offset in dict.fromkeys(ids)]

    def sense(self, id: int) -> Sense:
        line = self._data[id : self._data.find(b"\n", id)].decode("latin-1")
        if not line.startswith(f"{id:08d} "):
            raise InputError(f"WordNet has no noun sense {id}.")
        head, _, gloss = line.partition(" | ")
        fields = head.split()
        words_end = 4 + 2 * int(fields[3], 16)
        pointers = zip(fields[words_end + 1 :: 4], fields[words_end + 2 :: 4], strict=True)
        return Sense(
            id=id,
            words=tuple(word.replace("_", " ") for word in fields[4:words_end:2]),
            gloss=gloss.partition('; "')[0].strip(),
            hypernyms=tuple(int(target) for symbol, target in pointers if symbol in ("@", "@i")),
        )

    def ancestors(self, id: int) -> dict[int, int]:
        """The sense itself and all above it, each with the fewest edges that lead there."""
        if id not in self._ancestors:
            found = {id: 0}
            for parent in self.sense(id).hypernyms:
                for ancestor, edges in self.ancestors(parent).items():
                    found[ancestor] = min(edges + 1, found.get(ancestor, edges + 1))
            self._ancestors[id] = found
        return self._ancestors[id]

    def similarity(self, word: str, other: str) -> float:
        """Leacock-Chodorow similarity of two words' closest senses; 0 if either is no noun.

        It is -log(nodes on the shortest path / (2 * DEPTH)), so synonyms score 3.64.
        """
        left, right = self._reach(word), self._reach(other)
        edges = min((left[id] + right[id] for id in left.keys() & right.keys()), default=None)
        return 0.0 if edges is None else max(0.0, -math.log((edges + 1) / (2 * DEPTH)))

    def _above(self, word: str) -> dict[int, int]:
        """`ancestors`, for all of a word's senses together."""
        steps = [step for sense in self.senses(word) for step in self.ancestors(sense.id).items()]
        return dict(sorted(steps, key=lambda step: -step[1]))


def get_wordnet() -> WordNet | None:
    """The site's WordNet, loaded once, or None when no folder is set."""
    folder = os.environ.get("TAGVINE_WORDNET_DIR")
    return _load(folder) if folder else None


@cache
def _load(folder: str) -> WordNet:
    return WordNet(Path(folder))
