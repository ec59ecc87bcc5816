"""Which suggestions are assigned with no one asked."""

from collections.abc import Iterable

import numpy as np

from tagging.engine.archive import Array
from tagging.engine.types import Document
from tagging.engine.vocabulary import Vocabulary

MIN_POSTS = 50  # with fewer tagged posts, only a plainly named label is assigned
MAX_BY_LABEL = 3
MIN_BY_LABEL = 0.35  # the score that such a label needs, unless it is in the title and no one has passed it over
MAX_BY_SCORE = 5
PRECISION = 0.9
_LOWEST_THRESHOLD = 0.65
_HIGHEST_THRESHOLD = 0.97
_PRIOR_ROWS = 200


def _margin(tagged_posts: int) -> float:
    """A ranker does better on the posts that it was tuned on than on later ones, the more so the fewer they are."""
    return 0.5 / (tagged_posts + 100) ** 0.5


def threshold(probabilities: Array, truth: Array, tagged_posts: int) -> float:
    """The lowest score above which the site's own posts show the wanted precision, with a margin.

    Where few rows lie above a score, their claimed probabilities stand in for the missing evidence.
    """
    order = np.argsort(-probabilities)
    order = order[probabilities[order] >= _LOWEST_THRESHOLD]
    scores, counts = probabilities[order], np.arange(1, len(order) + 1)
    precision = (np.cumsum(truth[order]) + _PRIOR_ROWS * np.cumsum(scores) / counts) / (counts + _PRIOR_ROWS)
    return float(scores[precision >= PRECISION + _margin(tagged_posts)].min(initial=_HIGHEST_THRESHOLD))


def choose(sure: Iterable[int], document: Document, vocabulary: Vocabulary, limit: int) -> set[int]:
    """The best of the sure concepts, which come best first. None is above or below another, or a person's tag."""
    held = vocabulary.positions(document.tags)
    chosen: list[int] = []
    for concept in sure:
        if len(chosen) < limit and not any(vocabulary.related(concept, other) for other in (*held, *chosen)):
            chosen.append(concept)
    return set(chosen)
