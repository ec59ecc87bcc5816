"""What single words mean to the encoder, so that "salmon" speaks for Fish wherever in a post it stands."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from common.language.embedding_cache import load_word_embeddings
from common.language.encoder import Encoder
from common.language.words import is_stop_word, stem
from tagging.engine.archive import Array
from tagging.engine.vectors import centred

_STEPS = 400  # to a unit, so that a unit vector's parts fit in a byte each
_UNRELATED = 0.07  # the cosine that a word and a label reach by chance


class Usage(NamedTuple):
    """The glossary's words in one post."""

    rows: Array
    counts: Array


@dataclass(frozen=True)
class Glossary:
    stems: list[str]  # commonest first
    vectors: Array  # without what all words share

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.stems)}

    def usage(self, counts: Mapping[str, int]) -> Usage:
        known = [word for word in counts if word in self._rows] if self.stems else []
        rows, times = [self._rows[word] for word in known], [counts[word] for word in known]
        return Usage(np.array(rows, np.int32), np.array(times, np.float32))

    def kinship(self, posts: Sequence[Usage], idf: Array, labels: Array, chosen: Array) -> Array:
        """How much of each post's wording is akin to each of its chosen labels. `idf` follows `stems`."""
        kinship = np.zeros(chosen.shape, np.float32)
        for row, post, concepts in zip(kinship, posts, chosen, strict=True):
            if len(post.rows):
                rarity = np.log(2 + post.rows / np.float32(100))  # in the language: all that a new site has to go by
                weights = (1 + np.log(post.counts)) * idf[post.rows] * rarity
                cosines = self.vectors[post.rows].astype(np.float32) @ labels[concepts].T / _STEPS
                row[:] = weights @ np.maximum(cosines - _UNRELATED, 0) ** 2 / np.linalg.norm(weights)
        return kinship


@cache
def glossary_of(encoder: Encoder | None) -> Glossary:
    """It takes a few seconds to make, so a model keeps its own."""
    words: dict[str, str] = {}
    for word in encoder.common_words() if encoder else ():
        if not is_stop_word(word):
            words.setdefault(stem(word), word)
    vectors = load_word_embeddings(encoder, list(words.values())) if encoder else np.zeros((0, 0))
    return Glossary(list(words), np.clip(np.round(_STEPS * centred(vectors)), -127, 127).astype(np.int8))
