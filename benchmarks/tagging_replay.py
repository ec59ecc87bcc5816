"""How often automatic tags are right as a site grows, from the training files alone.

    TAGVINE_TEST_DATA=FOLDER python -m benchmarks.tagging_replay --weights FOLDER

Each set is tagged a few posts at a time by a model of the posts before them, with ranker weights made without the set.
"""

import argparse
import os
import random
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.tagging import make_weights, weights_without
from benchmarks.tagging_data import SETS, Site, read_site
from benchmarks.tagging_ranker import with_vectors
from tagging.engine import Document, automatic, train

SIZES = (automatic.MIN_POSTS, 150, 500)


def histories(posts: list[Document]) -> list[list[Document]]:
    """A dated set forwards and with time reversed; an undated one in two random orders."""
    if (origin := posts[0].date) is None:
        return [random.Random(seed).sample(posts, len(posts)) for seed in range(2)]
    return [posts, [replace(post, date=origin - ((post.date or origin) - origin)) for post in reversed(posts)]]


def replay(site: Site) -> Iterator[tuple[int, Counter[str]]]:
    """For each few posts: how many came before, and their tags that are true, assigned and both."""
    tagger = None
    for posts in histories(site.posts):
        known = automatic.MIN_POSTS
        while new := posts[known : known + max(8, known // 12)]:
            tagger = train(site.concepts, posts[:known][::-1], previous=tagger)
            results = zip(new, tagger.suggest([replace(post, tags=()) for post in new]), strict=True)
            hits = [tag.concept in post.tags for post, result in results for tag in result.suggestions if tag.auto]
            yield known, Counter(true=sum(len(post.tags) for post in new), assigned=len(hits), right=sum(hits))
            known += len(new)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weights", type=Path, required=True, help="a folder that keeps the ranker weights")
    weights = parser.parse_args().weights
    make_weights(weights, SETS)
    by_set: defaultdict[str, Counter[str]] = defaultdict(Counter)
    by_size: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for name in SETS:
        os.environ["TAGVINE_RANKER"] = str(weights_without(name, weights))
        for known, tags in replay(with_vectors(read_site(name))):
            by_set[name] += tags
            by_size[f"from {SIZES[bisect(SIZES, known) - 1]} posts"] += tags
    for title, tags in (by_set | by_size).items():
        print(f"{title}: {tags['right'] / tags['assigned']:.1%} right, {tags['right'] / tags['true']:.1%} applied")


if __name__ == "__main__":
    main()
