"""One pass over a site's posts, which keeps only what training needs of each."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from tagging.engine import VECTORS_USED, vectors
from tagging.engine.archive import Array
from tagging.engine.corpus import DAY, MATCHED, NO_ID, WINDOW, Corpus, Lexicon
from tagging.engine.labels import Clues, Labels
from tagging.engine.prose import read
from tagging.engine.terms import Rows, TermCounter
from tagging.engine.types import Document

MAX_POSTS = 100_000
MAX_TERMS = 200_000
REJECTED = -0.3  # a refusal says more than a tag that no one thought of
_IDF_POWER = 0.7  # tags are broad, so a rare word says less of them than it does in a search


@dataclass(frozen=True)
class Intake:
    lexicon: Lexicon
    corpus: Corpus  # the posts whose tags a person has judged
    posts: list[Document]  # those of the window, without their text
    clues: list[Clues]  # likewise
    domain_words: csr_array  # the posts whose domain a person has chosen, newest first
    domain_vectors: Array
    domains: Array

    def targets(self, labels: Labels, columns: Array) -> Array:
        """The window's posts × some concepts: 1 for a tag, 0 for none, below 0 if refused, NaN if not judged."""
        slots = {labels.vocabulary.concepts[column].id: slot for slot, column in enumerate(columns)}
        targets = np.zeros((len(self.posts), len(columns)), np.float32)
        for row, post in zip(targets, self.posts, strict=True):
            if not post.tags:
                row[:] = np.nan
            for ids, value in ((post.unconfirmed, np.nan), (post.rejected, REJECTED), (post.tags, 1)):
                for id_ in ids:
                    if id_ in slots:
                        row[slots[id_]] = value
        return targets


class _Classified(NamedTuple):
    row: int
    domain: int
    vector: bytes
    english: float


def _lexicon(counter: TermCounter) -> tuple[Lexicon, csr_array]:
    """Keep the commonest terms, and weigh the posts by them."""
    counts, terms = counter.matrix(), list(counter.columns)
    holders = np.bincount(counts.indices, minlength=len(terms))
    kept = np.argsort(-holders, kind="stable")[:MAX_TERMS]
    column = np.full(len(terms), len(kept), np.int32)
    column[kept] = np.arange(len(kept))
    idf = (1 + np.log((1 + counts.shape[0]) / (1 + np.append(holders[kept], 0)))) ** _IDF_POWER
    lexicon = Lexicon([terms[at] for at in kept], idf.astype(np.float32))
    renumbered = csr_array((counts.data, column[counts.indices], counts.indptr), shape=(counts.shape[0], len(idf)))
    return lexicon, lexicon.weigh(renumbered)


def _order(posts: list[Document]) -> tuple[Array, Array]:
    """Oldest first, and the times. Posts that all date from one day have no telling order: the window is shuffled."""
    order = np.arange(len(posts))[::-1]
    times = np.array([post.date.timestamp() if post.date else np.nan for post in reversed(posts)])
    dated = times[~np.isnan(times)]
    if len(dated) and np.ptp(dated) > DAY:
        return order, np.fmax.accumulate(np.nan_to_num(times, nan=dated.min()))
    np.random.default_rng(0).shuffle(order[-WINDOW:])
    return order, times[:0]


def _mark(rows: Rows, columns: Collection[int]) -> None:
    rows.add(sorted(columns), [1] * len(columns))


def take_in(examples: Iterable[Document], labels: Labels) -> Intake:
    """The examples come newest first."""
    vocabulary, counter = labels.vocabulary, TermCounter()
    tags, refusals, named, stressed = Rows(), Rows(), Rows(), Rows()
    posts: list[Document] = []
    rows, clues, encoded = [], [], []
    classified: list[_Classified] = []
    for row, example in enumerate(islice(examples, MAX_POSTS)):
        reading = read(example)
        counter.add(counts := reading.weighted_terms())
        if (domain := example.domain) is not None and domain in vocabulary.position and len(classified) < VECTORS_USED:
            vector = vectors.document_vector(labels.encoder, example)
            classified.append(_Classified(row, domain, vector, reading.english))
            example = replace(example, vector=vector)
        held, refused = set(vocabulary.positions(example.tags)), set(vocabulary.positions(example.rejected))
        if not held and not refused:
            continue
        mentions = {}
        if len(posts) < WINDOW:
            clues.append(labels.clues(reading, counts))
            encoded.append(vectors.document_vector(labels.encoder, example))
            mentions = clues[-1].mentions
        elif len(posts) < MATCHED:
            mentions = vocabulary.mentions(reading)
        judged = mentions.keys() - vocabulary.positions(example.unconfirmed) if held else mentions.keys() & refused
        _mark(tags, held)
        _mark(refusals, refused - held)
        _mark(named, judged)
        _mark(stressed, [at for at in judged if mentions[at].is_stressed])
        posts.append(replace(example, title="", text="", vector=None, tags=example.tags if held else ()))
        rows.append(row)
    lexicon, words = _lexicon(counter)
    order, times = _order(posts)
    window = order[-WINDOW:]
    corpus = Corpus(
        np.array([NO_ID if post.id is None else post.id for post in posts], np.int64)[order],
        times,
        np.array([concept.id for concept in vocabulary.concepts], np.int64),
        words[np.array(rows, int)[order]],
        vectors.stack(labels.encoder, encoded)[window],
        *(marks.matrix(len(vocabulary) + 1)[order] for marks in (tags, refusals, named, stressed)),
    )
    return Intake(
        lexicon,
        corpus,
        [posts[at] for at in window],
        [clues[at] for at in window],
        words[np.array([post.row for post in classified], int)],
        vectors.stack(labels.encoder, [post.vector for post in classified])
        * np.array([post.english for post in classified], np.float32)[:, None],
        np.array([post.domain for post in classified], np.int64),
    )
