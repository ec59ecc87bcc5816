"""The default method: rank first, then use the map to group the result into topics."""

from collections.abc import Callable
from itertools import filterfalse, islice

import numpy as np

from comments.engine.candidates import Candidates
from comments.engine.features import features
from comments.engine.phrases import Phrases
from comments.engine.ranker import Ranker
from comments.engine.results import Mining, Suggestion
from comments.engine.site import Site
from comments.engine.thread import Thread
from comments.engine.tokens import Kind, joined_hash
from comments.engine.topics import map_topics
from comments.engine.wording import Wording

MAPPED_TAGS = 30
CONTEXT_WORDS = 80


def mine(
    thread: Thread,
    site: Site,
    ranker: Ranker,
    limit: int = MAPPED_TAGS,
    is_dismissed: Callable[[Suggestion], bool] | None = None,
) -> Mining:
    """With `is_dismissed`, the whole ranking is returned, and tags that the map was not trained on get a cell too."""
    if not thread.profile:
        return Mining()
    candidates = Candidates(thread, site)
    if not candidates.keys:
        return Mining()
    ranking = Wording(candidates, ranker.score(*features(candidates))).suggestions()
    mapped_count = max(limit, MAPPED_TAGS)
    suggestions = list(ranking if is_dismissed else islice(ranking, mapped_count))
    best = list(islice(filterfalse(is_dismissed, suggestions), mapped_count)) if is_dismissed else suggestions
    context = np.flatnonzero((candidates.kinds == Kind.WORD) & (thread.voices >= 2))
    context = context[np.argsort(-thread.voices[context], kind="stable")[: 3 * CONTEXT_WORDS]]
    context = context[np.argsort(-candidates.keyness(context), kind="stable")[:CONTEXT_WORDS]]
    mapped = [one for one in best if len(one.comments)]
    projected = [one for one in suggestions if len(one.comments) and one not in mapped]
    cells = map_topics(thread, context, mapped, projected)
    _add_remaining_mentions(candidates.phrases, suggestions)
    return Mining(suggestions, cells)


def _add_remaining_mentions(phrases: Phrases, suggestions: list[Suggestion]) -> None:
    """Count a new word as a site tag is counted: also inside a longer name, and however it is spaced."""
    hashes = [(one, joined_hash(one.label)) for one in suggestions if one.tag_id is None]
    matches = phrases.find(np.array(sorted({code for _, code in hashes}), np.uint64))
    for suggestion, code in hashes:
        if code in matches:
            suggestion.comments = np.union1d(suggestion.comments, phrases.thread.comment[matches[code].starts])
