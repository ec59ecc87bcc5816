"""Finding comments that repeat an earlier one with small changes, so that a flood cannot vote."""

import numpy as np

MIN_SHARED_WORDS = 4
MIN_SHARED_SHARE = 2 / 3
FLOOD = 3
# With fewer other comments than this, the repeated one may be all that there is to mine.
MIN_REMAINING = 5


def find_copies(comment: np.ndarray, word: np.ndarray) -> np.ndarray:
    """The comments to ignore, given each token's comment and word: copies, and the originals of floods."""
    if not len(comment):
        return comment
    starts = np.searchsorted(comment, np.arange(comment[-1] + 2)).tolist()
    original: dict[int, int] = {}
    for later, earlier in _likely_pairs(comment, word):
        ours, theirs = (set(word[starts[at] : starts[at + 1]].tolist()) for at in (later, earlier))
        if len(ours & theirs) >= max(MIN_SHARED_WORDS, MIN_SHARED_SHARE * max(len(ours), len(theirs))):
            original[later] = original.get(earlier, earlier)
    sources, copies = np.unique(np.fromiter(original.values(), int), return_counts=True)
    floods = sources[copies >= FLOOD]
    if len(starts) - 1 - len(original) - len(floods) < MIN_REMAINING:
        floods = floods[:0]
    return np.concatenate([np.fromiter(original, int), floods])


def _likely_pairs(comment: np.ndarray, word: np.ndarray) -> list[tuple[int, int]]:
    """Each comment with the earlier one that last used most of its word pairs, if that is a good share of them."""
    inside = comment[1:] == comment[:-1]
    owner, span = comment[1:][inside].astype(np.int64), int(comment[-1]) + 1
    pair = (word[:-1].astype(np.int64) * (int(word.max()) + 1) + word[1:])[inside]
    pair, holder = np.divmod(np.sort(pair * span + owner), span)
    repeated = (pair[1:] == pair[:-1]) & (holder[1:] != holder[:-1])
    links, shared = np.unique((holder[1:] * span + holder[:-1])[repeated], return_counts=True)
    later, earlier = np.divmod(links, span)
    likely = shared >= np.maximum(2, 0.2 * np.bincount(owner, minlength=span)[later])
    order = np.lexsort((shared[likely], later[likely]))
    return list(dict(zip(later[likely][order].tolist(), earlier[likely][order].tolist(), strict=True)).items())
