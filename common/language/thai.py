"""Thai is written without spaces. nlpo3 cuts it into the words of PyThaiNLP's dictionary."""

import os
import re
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from pathlib import Path

import nlpo3

from common.language.normalise import INVISIBLE, THAI_SIGNS, normalise

# Without these, importing PyThaiNLP makes a folder in the user's home, and may download into it.
os.environ.setdefault("PYTHAINLP_READ_ONLY", "1")
os.environ.setdefault("PYTHAINLP_OFFLINE", "1")

from pythainlp.corpus import corpus_path, thai_stopwords, thai_words

STOP_WORDS = thai_stopwords() | {"ๆ", "ฯ"}
_DICTIONARY = "tagvine"
# Characters that normalising may merge or reorder. No word starts inside such a group.
_CLUSTER = re.compile(f"(?:[\u0e40-\u0e44][\u0e40-\u0e44{INVISIBLE}]*|.)[{THAI_SIGNS}{INVISIBLE}]*")

nlpo3.load_dict(str(Path(corpus_path()) / "words_th.txt"), _DICTIONARY)


def cut(run: str) -> list[tuple[str, int, int]]:
    """The normalised words of a run of Thai letters, each with its start and end in the run."""
    clean = normalise(run)
    # Safe mode bounds the time that a long, ambiguous run takes.
    words = nlpo3.segment(clean, _DICTIONARY, safe=True)
    if "ๆ" in clean:  # The dictionary joins it to some words, which would then differ from their spelling with a space.
        words = [part for word in words for part in re.findall("ๆ|[^ๆ]+", word)]
    edges = list(accumulate(map(len, words), initial=0))
    if clean != run:
        origins = [found.start() for found in _CLUSTER.finditer(run) for _ in normalise(found[0])]
        edges = [origins[edge] if edge < len(origins) else len(run) for edge in edges]
    return [(word, start, end) for word, (start, end) in zip(words, pairwise(edges), strict=True)]


@cache
def _part_words() -> frozenset[str]:
    return frozenset(word for word in thai_words() if len(word) > 2)


@lru_cache(maxsize=50_000)
def compound_parts(word: str) -> list[str]:
    """The dictionary words that a compound is made of, at any depth: ร้านอาหาร gives ร้าน and อาหาร."""
    known = _part_words()
    for at in range(3, len(word) - 2):
        head, tail = word[:at], word[at:]
        if head in known and tail in known:
            return [head, *compound_parts(head), tail, *compound_parts(tail)]
    return []
