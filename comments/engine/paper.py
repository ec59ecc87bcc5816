"""The method of Ellouze (2022), "How can users' comments posted on social media videos be a source of effective tags?"

Frequent words go on a self-organising map, and those in its dense, smooth regions become tags.
"""

import math
from collections.abc import Callable

import numpy as np

from comments.engine.results import Mining, Suggestion
from comments.engine.site import Site
from comments.engine.som import incidence, train_map
from comments.engine.thread import Thread
from comments.engine.tokens import Kind, joined_hash
from comments.engine.topics import label_topics
from common.errors import InputError
from common.language.lexicon import NOUN_LIKE, part_of_speech
from common.language.wordnet import get_wordnet

PARETO = 0.2
# The similarity matrix grows with the square of this.
MAX_WORDS = 300
PASSES = 10

Similarity = Callable[[Thread, Site, list[int], list[str]], np.ndarray]


def normalised_distance(first: np.ndarray, second: np.ndarray, both: np.ndarray, total: float) -> np.ndarray:
    """The normalised Google distance, from counts of pages. Words that never meet are infinitely far apart."""
    with np.errstate(divide="ignore"):
        rarer, commoner = np.log(np.minimum(first, second)), np.log(np.maximum(first, second))
        return (commoner - np.log(both)) / np.maximum(math.log(total) - rarer, 1e-9)


def google_similarity(thread: Thread, site: Site, words: list[int], labels: list[str]) -> np.ndarray:
    """NGD counted in the site's own text. The pages are this thread's comments, and each other thread as a whole."""
    first = int(thread.comment[-1]) + 1
    others = [post.profile for post in site.posts if post.profile is not thread.profile]
    pages = []
    for word in words:
        elsewhere = [first + page for page, profile in enumerate(others) if thread.keys[word] in profile]
        pages.append(np.concatenate([thread.comments_with(word), np.array(elsewhere, int)]))
    holds = incidence(pages)
    counts = holds.sum(axis=1, dtype=float)
    return 1 - normalised_distance(counts[:, None], counts, holds @ holds.T, thread.size + len(others)).clip(0, 1)


def wordnet_similarity(thread: Thread, site: Site, words: list[int], labels: list[str]) -> np.ndarray:
    wordnet = get_wordnet()
    if wordnet is None:
        raise InputError("This method needs WordNet. Set TAGVINE_WORDNET_DIR to the folder of its database.")
    similarity = np.zeros((len(labels), len(labels)))
    for row, column in zip(*np.triu_indices(len(labels)), strict=True):
        similarity[row, column] = similarity[column, row] = wordnet.similarity(labels[row], labels[column])
    return similarity


def frequency_scores(thread: Thread) -> dict[int, float]:
    """Nouns, best first, by their count times the share of comments that hold them."""
    scores = thread.uses * thread.voices / max(thread.size, 1)
    order = np.argsort(-scores, kind="stable")
    words = order[(scores[order] > 0) & (thread.of_words("kind", np.int8)[order] >= Kind.FILLER)].tolist()
    return {word: float(scores[word]) for word in words if part_of_speech(thread.keys[word]) in NOUN_LIKE}


def chosen_cells(hits: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """The cells in the top fifth of the hit histogram that lie in the U-matrix's lower quartile."""
    fewest_hits = max(np.sort(hits)[::-1][math.ceil(PARETO * len(hits)) - 1], 1)
    return (hits >= fewest_hits) & (distances <= np.quantile(distances, 0.25))


def mine(thread: Thread, site: Site, similarity: Similarity) -> Mining:
    scores = frequency_scores(thread)
    words = list(scores)[: min(math.ceil(PARETO * len(scores)), MAX_WORDS)]
    if not words:
        return Mining()
    places = (np.flatnonzero(thread.word == word) for word in words)
    labels = [thread.spell(tokens, tokens) for tokens in places]
    word_map = train_map(labels, similarity(thread, site, words, labels), PASSES)
    hits = np.bincount(word_map.winners, minlength=len(word_map.cells))
    chosen = chosen_cells(hits, np.array([cell.distance for cell in word_map.cells]))
    suggestions = []
    for word, label, cell in zip(words, labels, word_map.winners.tolist(), strict=True):
        if chosen[cell]:
            tag_id = next(iter(site.vocabulary.tags_by_hash.get(joined_hash(label), ())), None)
            score = scores[word] / scores[words[0]]
            suggestions.append(Suggestion(label, score, thread.comments_with(word), tag_id, cell=cell))
    label_topics(word_map, suggestions)
    return Mining(suggestions, word_map.cells)
