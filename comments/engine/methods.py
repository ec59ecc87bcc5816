"""One door to every method."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from comments.engine import default, paper
from comments.engine.phrases import Phrases
from comments.engine.ranker import SHIPPED_WEIGHTS, load_ranker
from comments.engine.results import Mining, Suggestion
from comments.engine.site import Site, Tag, Vocabulary
from comments.engine.thread import Thread

PAPER_SIMILARITIES = {"paper": paper.google_similarity, "paper-wordnet": paper.wordnet_similarity}


def read_thread(comments: Sequence[str], method: str) -> Thread:
    return Thread(comments, drop_copies=method not in PAPER_SIMILARITIES)


def mine(thread: Thread, site: Site, method: str, limit: int, weights: Path | None = None) -> Mining:
    """The best `limit` tags. The map may hold more words than that."""
    if method in PAPER_SIMILARITIES:
        mining = paper.mine(thread, site, PAPER_SIMILARITIES[method])
    else:
        mining = default.mine(thread, site, load_ranker(weights or SHIPPED_WEIGHTS), limit)
    return Mining(mining.suggestions[:limit], mining.cells)


def mine_all(
    thread: Thread, site: Site, method: str, mapped_count: int, is_dismissed: Callable[[Suggestion], bool]
) -> Mining:
    """The whole ranking. The default method trains its map on the best `mapped_count` tags that are not dismissed."""
    if method in PAPER_SIMILARITIES:
        return paper.mine(thread, site, PAPER_SIMILARITIES[method])
    return default.mine(thread, site, load_ranker(SHIPPED_WEIGHTS), mapped_count, is_dismissed)


def count_mentions(thread: Thread, tags: Sequence[Tag]) -> dict[int, int]:
    """How many comments say each tag, by any of its labels."""
    vocabulary = Vocabulary(tags)
    places: dict[int, list[np.ndarray]] = {tag.id: [] for tag in tags}
    for code, phrase in Phrases(thread).find(vocabulary.hashes).items():
        for tag_id in vocabulary.tags_by_hash[code]:
            places[tag_id].append(phrase.starts)
    return {tag_id: len(thread.comments_at(tokens)) for tag_id, tokens in places.items()}
