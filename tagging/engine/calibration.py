"""Corrections to the ranker's log-odds that make its probabilities truer."""

import math

import numpy as np
from scipy.special import expit

from tagging.engine.archive import Array
from tagging.engine.corpus import Corpus
from tagging.engine.features import CANDIDATES

_CROWDING = 0.8
_LEAST_CROWD = 0.5  # of the usual: a post that no tag fits must not lift the few that it has
_STALE_SHRINKAGE = 0.2
_STALE_DOUBT = 0.25
_SPARSE_DOUBT = 0.65
_SPARSE_POSTS = 20


def for_crowding(logits: Array, corpus: Corpus) -> Array:
    """Authors stop at about the same number of tags however many would fit, so each is less likely among many."""
    chances = expit(logits)
    others = np.maximum(chances[:, :CANDIDATES].sum(axis=1, keepdims=True) - chances, 0)
    return logits - _CROWDING * np.log(np.maximum((others + 0.5) / corpus.tags_per_post, _LEAST_CROWD))


def for_staleness(logits: Array, corpus: Corpus, places: Array) -> Array:
    """Habits drift, so the site's record promises less for a post from long before or after all that it has tagged."""
    return logits - (1 - corpus.freshness(places)) * (_STALE_SHRINKAGE * logits + _STALE_DOUBT)


def doubt_of_unnamed(concepts: int, corpus: Corpus) -> float:
    """The ranker expects some concept to fit every post. Among a new site's first few, often none does."""
    newness = max(1 - len(corpus) / _SPARSE_POSTS, 0)
    return newness * _SPARSE_DOUBT * math.log(CANDIDATES / min(max(concepts, 1), CANDIDATES))
