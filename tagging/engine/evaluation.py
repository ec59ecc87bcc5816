"""A tagger's quality on a site's own newest posts, learning only from older ones."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from statistics import fmean

from common.errors import InputError
from tagging.engine import DEFAULT_METHOD, Concept, Document, Result, Tagger, train

MIN_POSTS = 10
MAX_HELD_OUT = 500
HELD_OUT_SHARE = 0.2
LIST_LENGTH = 10


@dataclass(frozen=True)
class AtLength:
    length: int
    precision: float  # of the suggestions made, up to this many a post
    recall: float


@dataclass(frozen=True)
class Evaluation:
    posts: int  # held out and scored
    f1: float  # of the first five
    ndcg: float  # of the first ten
    by_length: list[AtLength]
    covered: list[float]  # for k = 1 to 5, the share of posts whose N tags are all among the first N + k suggestions
    auto_precision: float | None  # None if nothing was assigned
    auto_recall: float
    domain_accuracy: float | None  # None if no held-out post has a domain


def evaluate(
    concepts: Iterable[Concept],
    examples: Iterable[Document],
    method: str = DEFAULT_METHOD,
    previous: Tagger | None = None,
) -> Evaluation:
    """Hold out the newest fifth of the tagged examples. The arguments are those of `train`."""
    concepts, older = list(concepts), iter(examples)
    allowed = {concept.id for concept in concepts if concept.suggestible}
    newest: list[Document] = []
    tagged: list[int] = []
    for example in older:
        newest.append(replace(example, tags=allowed.intersection(example.tags)))
        if newest[-1].tags:
            tagged.append(len(newest) - 1)
            if len(tagged) * HELD_OUT_SHARE >= MAX_HELD_OUT:
                break
    if len(tagged) < MIN_POSTS:
        raise InputError(f"Measuring needs {MIN_POSTS} posts with confirmed tags; there are {len(tagged)}.")
    held = tagged[: int(len(tagged) * HELD_OUT_SHARE)]
    tagger = train(concepts, chain(newest[held[-1] + 1 :], older), method, previous)
    posts = [newest[at] for at in held]
    blind = [Document(post.title, post.text, vector=post.vector, date=post.date) for post in posts]
    return score(posts, tagger.suggest(blind, max(LIST_LENGTH, *(len(post.tags) + 5 for post in posts))))


def _ndcg(hits: Sequence[bool], true: int) -> float:
    discounts = [1 / math.log2(rank + 2) for rank in range(LIST_LENGTH)]
    return sum(discount for discount, hit in zip(discounts, hits, strict=False) if hit) / sum(discounts[:true])


def score(posts: Sequence[Document], results: Sequence[Result]) -> Evaluation:
    """Compare results with the posts' confirmed tags. Machine tags that no one has reviewed count neither way."""
    pairs = list(zip(posts, results, strict=True))
    judged = [(post, [s for s in result.suggestions if s.concept not in post.unconfirmed]) for post, result in pairs]
    rows = [([s.concept in post.tags for s in suggestions], len(post.tags)) for post, suggestions in judged]
    assigned = [s.concept in post.tags for post, suggestions in judged for s in suggestions if s.auto]
    domains = [post.domain == result.domain for post, result in pairs if post.domain is not None]
    return Evaluation(
        posts=len(posts),
        f1=fmean(2 * sum(hits[:5]) / (5 + true) for hits, true in rows),
        ndcg=fmean(_ndcg(hits, true) for hits, true in rows),
        by_length=[
            AtLength(
                length,
                precision=fmean(fmean(hits[:length] or [0]) for hits, _ in rows),
                recall=fmean(sum(hits[:length]) / true for hits, true in rows),
            )
            for length in range(1, LIST_LENGTH + 1)
        ],
        covered=[fmean(sum(hits[: true + extra]) == true for hits, true in rows) for extra in range(1, 6)],
        auto_precision=fmean(assigned) if assigned else None,
        auto_recall=sum(assigned) / sum(true for _, true in rows),
        domain_accuracy=fmean(domains) if domains else None,
    )
