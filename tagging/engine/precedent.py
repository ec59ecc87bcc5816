"""What earlier posts say about a post's tags: two ridge regressions, and its nearest neighbours' vote."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tagging.engine import ridge
from tagging.engine.archive import Array
from tagging.engine.corpus import WINDOW, Corpus
from tagging.engine.intake import Intake
from tagging.engine.labels import Clues, Labels
from tagging.engine.neighbours import Neighbours, nearest

WORD_PENALTY = 0.7
MEANING_PENALTY = 0.6
MAX_RIDGE_CONCEPTS = 1_500  # rarer ones are left to the local ridge, the vote and their labels
LOCAL_POSTS = 200
_GRAM_BLOCK = 128


@dataclass(frozen=True)
class Batch:
    """Posts to be tagged, and how much of the corpus each may see."""

    clues: list[Clues]
    words: csr_array
    vectors: Array
    horizon: Array  # only rows before this count
    now: Array  # the row at which the post stands in time
    own: Array  # its own row, which never counts; -1 for none


@dataclass(frozen=True)
class Precedent:
    """Scores are posts × the corpus's columns."""

    word: Array
    meaning: Array
    vote: Array
    objection: Array  # from 0 to 1: how far the neighbours refused the tag rather than took it
    by_word: Neighbours
    by_meaning: Neighbours


@dataclass(frozen=True)
class Ridges:
    columns: Array
    word: Array  # coefficients: the window × `columns`
    meaning: Array

    def scores(self, corpus: Corpus, batch: Batch, cosines: Array, meaning_cosines: Array) -> tuple[Array, Array]:
        timeline = corpus.timeline(batch.now, corpus.window)
        word = timeline.applied(cosines[:, -WINDOW:].copy()) @ self.word
        if not batch.vectors.size:
            return word, np.zeros_like(word)
        return word, timeline.applied(ridge.meaning_kernel(meaning_cosines)) @ self.meaning


def fit_ridges(intake: Intake, labels: Labels, posts: Array) -> tuple[Ridges, tuple[Array, Array]]:
    """The ridges, and their scores for some posts of the window, each from the posts before it."""
    corpus, window = intake.corpus, intake.corpus.window
    uses = np.bincount(corpus.tags[window].indices, minlength=len(corpus.concepts))
    columns = np.argsort(-uses, kind="stable")[: min(np.count_nonzero(uses), MAX_RIDGE_CONCEPTS)]
    targets = intake.targets(labels, columns)
    timeline = corpus.timeline(window, window)

    def solve(kernel: Array, penalty: float) -> tuple[Array, Array]:
        fit = ridge.Fit(timeline.applied(kernel), penalty, targets)
        return fit.coefficients(), fit.scores_from_earlier(posts)

    word, word_scores = solve(_lower_gram(corpus.words[window]), WORD_PENALTY)
    meaning, meaning_scores = word[:0], np.zeros_like(word_scores)
    if corpus.vectors.size:
        meaning, meaning_scores = solve(ridge.meaning_kernel(corpus.vectors @ corpus.vectors.T), MEANING_PENALTY)
    return Ridges(columns, word, meaning), (word_scores, meaning_scores)


def _lower_gram(words: csr_array) -> Array:
    """The rows' cosines, filled in on and below the diagonal: all that a Cholesky factorisation reads."""
    gram = np.zeros((words.shape[0],) * 2, np.float32)
    for start in range(0, len(gram), _GRAM_BLOCK):
        block = slice(start, start + _GRAM_BLOCK)
        gram[start:, block] = words[start:] @ words[block].T.toarray(order="C")
    return gram


def _local_scores(corpus: Corpus, rows: Array, now: Array, kernel: Array, row: Array, penalty: float) -> Array:
    kernel = corpus.timeline(rows, rows).applied(kernel)
    row = corpus.timeline(now, rows).applied(row[None])[0]
    return ridge.local_weights(kernel, penalty, row) @ corpus.tags[rows]


def _local_word_scores(corpus: Corpus, now: Array, visible: Array, cosines: Array) -> Array:
    rows = nearest(cosines, LOCAL_POSTS)
    rows = rows[visible[rows]]
    near = corpus.words[rows]
    return _local_scores(corpus, rows, now, (near @ near.T).toarray(), cosines[rows], WORD_PENALTY)


def _local_meaning_scores(corpus: Corpus, now: Array, visible: Array, cosines: Array) -> Array:
    """`cosines` are to the window's posts."""
    start = corpus.window[0]
    rows = start + nearest(cosines, LOCAL_POSTS)
    rows = rows[visible[rows]]
    near = corpus.vectors[rows - start]
    kernel, row = ridge.meaning_kernel(near @ near.T), ridge.meaning_kernel(cosines[rows - start])
    return _local_scores(corpus, rows, now, kernel, row, MEANING_PENALTY)


def consult(corpus: Corpus, ridges: Ridges, batch: Batch, known: tuple[Array, Array] | None = None) -> Precedent:
    """`known` holds the window ridges' scores of training posts, which must come from earlier posts alone."""
    cosines = corpus.cosines(batch.words)
    meaning_cosines = batch.vectors @ corpus.vectors.T if batch.vectors.size else batch.vectors
    word, meaning = np.zeros((2, len(cosines), corpus.tags.shape[1]), np.float32)
    scores = known or ridges.scores(corpus, batch, cosines, meaning_cosines)
    word[:, ridges.columns], meaning[:, ridges.columns] = scores
    rows = np.arange(len(corpus))
    visible = (rows < batch.horizon[:, None]) & (rows != batch.own[:, None])
    cosines *= visible
    for post, (now, seen) in enumerate(zip(batch.now[:, None], visible, strict=True)):
        if batch.own[post] >= max(len(corpus) - WINDOW, 0):  # the window's ridges have seen this post's own tags
            word[post] = _local_word_scores(corpus, now, seen, cosines[post])
            meaning[post] = _local_meaning_scores(corpus, now, seen, meaning_cosines[post]) if batch.vectors.size else 0
        elif len(corpus) > WINDOW:
            older = 0.8 * min((len(corpus) - WINDOW) / WINDOW, 1)
            word[post] += older * (_local_word_scores(corpus, now, seen, cosines[post]) - word[post])
    meaning *= batch.vectors.any(axis=1, keepdims=True)
    near = Neighbours.by(cosines)
    closeness = near.closeness
    vote = near.poll(corpus.tags, closeness**2 / (np.sum(closeness**2, axis=1, keepdims=True) + 1e-3))
    refusals = near.poll(corpus.refused, closeness)
    objection = refusals / (refusals + near.poll(corpus.tags, closeness) + 1) if refusals.any() else refusals
    start = len(corpus) - meaning_cosines.shape[1]
    return Precedent(word, meaning, vote, objection, near, Neighbours.by(meaning_cosines * visible[:, start:], start))
