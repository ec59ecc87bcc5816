"""What the labels alone say about a post: which it names, whose words it uses, and which it is near in meaning."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from common.language.encoder import Encoder
from common.language.matching import label_tokens
from tagging.engine import vectors
from tagging.engine.archive import Array
from tagging.engine.glossary import Glossary, Usage, glossary_of
from tagging.engine.prose import Reading
from tagging.engine.terms import Rows, TermCounter, count_known
from tagging.engine.types import Concept, Document
from tagging.engine.vocabulary import Mention, Vocabulary


@dataclass(slots=True)
class Clues:
    """What is kept of a post once it has been read."""

    length: int
    english: float
    mentions: dict[int, Mention]
    label_terms: dict[str, int]  # counts of the stems that occur in some label
    title_terms: dict[str, int]
    usage: Usage


@dataclass(frozen=True)
class Encoded:
    """What an encoder has worked out that no post bears on, kept from one model to the next."""

    glossary: Glossary
    labels: list[str]
    vectors: Array  # a row of bytes for each label


class Labels:
    def __init__(self, concepts: Iterable[Concept], encoder: Encoder | None, known: Encoded | None = None) -> None:
        """`known` is this encoder's earlier work."""
        self.vocabulary = Vocabulary(concepts, by_initials=True)
        self.encoder = encoder
        self.suggestible = np.array([concept.suggestible for concept in self.vocabulary.concepts], bool)
        self.onto_weights = np.array(self.vocabulary.onto_weights, np.float32)
        parents = Rows()
        for above in self.vocabulary.parents.values():
            parents.add(above, [1] * len(above))
        self.parents = parents.matrix(len(self.vocabulary))
        self._index_words()
        self._encode(known)

    def _index_words(self) -> None:
        counter, sizes = TermCounter(), []
        for concept in self.vocabulary.concepts:
            sizes.append(max(len(concept.labels), 1))
            for label in concept.labels or [""]:
                stems = {token.stem for token in label_tokens(label) if not token.stop}
                counter.add(dict.fromkeys(sorted(stems), 1))
        self.columns = dict(counter.columns)
        self._words = counter.matrix()  # labels × stems
        self._words.resize((sum(sizes), len(self.columns) + 1))
        self._lengths = np.maximum(np.diff(self._words.indptr), 1).astype(np.float32)
        self._firsts = np.cumsum([0, *sizes])[:-1]
        self.lengths = self._lengths[self._firsts]

    def _encode(self, known: Encoded | None) -> None:
        names = [vectors.label_sentence(concept.labels) for concept in self.vocabulary.concepts]
        earlier = dict(zip(known.labels, map(bytes, known.vectors), strict=True)) if known else {}
        made = {
            name: vectors.document_vector(self.encoder, Document(name, vector=earlier.get(name)))
            for name in dict.fromkeys(names)
        }
        self.glossary = known.glossary if known else glossary_of(self.encoder)
        rows = np.array([np.frombuffer(vector, np.uint8) for vector in made.values()], np.uint8)
        self.encoded = Encoded(self.glossary, list(made), rows)
        self.vectors = vectors.stack(self.encoder, [made[name] for name in names])
        self.has_vector = self.vectors.any(axis=1)
        self.contrasts = vectors.contrasts(self.vectors)

    def clues(self, reading: Reading, counts: Mapping[str, int]) -> Clues:
        shared = {stem: counts[stem] for stem in sorted(counts.keys() & self.columns.keys())}
        in_title = {token.stem: 1 for token in reading.title if token.stem in self.columns and not token.stop}
        length = len(reading.title) + len(reading.body)
        mentions = self.vocabulary.mentions(reading)
        return Clues(length, reading.english, mentions, shared, in_title, self.glossary.usage(counts))

    def word_overlap(self, clues: Sequence[Clues], idf: Array) -> dict[str, Array]:
        """Posts × concepts, each for the concept's best label. `idf` follows `columns`."""
        counts = count_known((clue.label_terms for clue in clues), self.columns)
        in_title = count_known((clue.title_terms for clue in clues), self.columns)
        sizes = np.sqrt([[clue.length + 50.0] for clue in clues], dtype=np.float32)
        present, weighted = counts.sign(), counts.copy()
        weighted.data = (1 + np.log(counts.data)) * idf[counts.indices]
        return {
            "label_share": self._best(present, self._lengths),
            "label_share_in_title": self._best(in_title, self._lengths),
            "label_weight": np.log1p(10 * self._best(weighted, np.sqrt(self._lengths)) / sizes),
        }

    def _best(self, posts: csr_array, divisors: Array) -> Array:
        by_label = (self._words @ posts.T.toarray()).T / divisors
        return np.maximum.reduceat(by_label, self._firsts, axis=1) if len(divisors) > len(self._firsts) else by_label

    def rarity(self, idf: Array) -> Array:
        """For each concept, the mean IDF of its rarest label's words."""
        return np.maximum.reduceat(self._words @ idf / self._lengths, self._firsts) if len(self._firsts) else idf[:0]
