"""Grouping ranked tags into topics on the map."""

import numpy as np

from comments.engine.results import Cell, Suggestion
from comments.engine.som import WordMap, find_winners, incidence, train_map
from comments.engine.thread import Thread
from common.arrays import unit_rows

# The comments are split into this many subjects, this many times over. Topics may be more or fewer.
SUBJECTS, SPLITS, EM_STEPS = 4, 18, 10
SMOOTHING, SHARPNESS = 0.1, 0.9
PASSES = 3
MAX_TOPICS = 8
# Two groups are one topic while their cells have at least this cosine, on average.
SAME_TOPIC = 0.45


def map_topics(
    thread: Thread, context: np.ndarray, suggestions: list[Suggestion], projected: list[Suggestion]
) -> list[Cell]:
    """Give each suggestion a cell and a topic. Those in `projected` get their nearest, and do not change the map."""
    if len(suggestions) < 2:
        return []
    rows, projected_rows = _describe(thread, context, suggestions, projected)
    word_map = train_map([one.label for one in suggestions], rows, PASSES)
    for suggestion, winner in zip(suggestions, word_map.winners.tolist(), strict=True):
        suggestion.cell = winner
    label_topics(word_map, suggestions)
    for suggestion, winner in zip(projected, find_winners(word_map.weights, projected_rows).tolist(), strict=True):
        suggestion.cell, suggestion.topic = winner, word_map.cells[winner].topic
    return word_map.cells


def label_topics(word_map: WordMap, suggestions: list[Suggestion]) -> None:
    """Number the map's regions in the order of their best tags. A region with no tag is no topic."""
    groups = _group_cells(word_map).tolist()
    numbers: dict[int, int] = {}
    for suggestion in suggestions:
        if suggestion.cell is not None:
            suggestion.topic = numbers.setdefault(groups[suggestion.cell], len(numbers))
    for cell, group in zip(word_map.cells, groups, strict=True):
        cell.topic = numbers.get(group)


def _describe(
    thread: Thread, context: np.ndarray, suggestions: list[Suggestion], projected: list[Suggestion]
) -> tuple[np.ndarray, np.ndarray]:
    """Unit rows of the subjects that each tag's comments lean to. Tags that never meet can still lean the same way."""
    pages = [one.comments for one in suggestions] + [thread.comments_with(word) for word in context.tolist()]
    holds = incidence(pages)
    # A comment that names many things says little about any two of them.
    shares = _split_comments(holds / np.sqrt(holds.sum(axis=0)))
    leaning = shares - shares.mean(axis=1, keepdims=True)
    projected_rows = np.zeros((len(projected), len(leaning)))
    if projected:
        columns = np.unique(np.concatenate(pages))
        for row, suggestion in zip(projected_rows, projected, strict=True):
            row[:] = leaning[:, np.isin(columns, suggestion.comments)].sum(axis=1)
    return unit_rows((holds[: len(suggestions)] @ leaning.T).astype(float)), unit_rows(projected_rows)


def _split_comments(words: np.ndarray) -> np.ndarray:
    """Each comment's share in each subject of each split: mixtures of multinomials, fitted side by side by EM.

    One fit to short comments depends much on its random start. What most of the fits agree on does not.
    """
    shares = np.random.default_rng(0).random((SUBJECTS * SPLITS, words.shape[1]), np.float32)
    for _ in range(EM_STEPS):
        counts = shares @ words.T + SMOOTHING
        fit = (SHARPNESS * np.log(counts / counts.sum(axis=1, keepdims=True)) @ words).reshape(SUBJECTS, SPLITS, -1)
        odds = np.exp(fit - fit.max(axis=0))
        shares = (odds / odds.sum(axis=0)).reshape(shares.shape)
    return shares


def _group_cells(word_map: WordMap) -> np.ndarray:
    """Join the occupied cells by average linkage; every other cell goes with the occupied one most like it."""
    occupied, hits = np.unique(word_map.winners, return_counts=True)
    # A cell's weights are blurred with its neighbours', so it is judged by the rows that it won.
    centres = unit_rows((word_map.winners == occupied[:, None]) @ word_map.rows)
    likeness = centres @ centres.T
    np.fill_diagonal(likeness, -np.inf)
    groups = np.arange(len(occupied))
    for remaining in range(len(occupied), 1, -1):
        kept, joined = divmod(int(likeness.argmax()), len(occupied))
        if likeness[kept, joined] < SAME_TOPIC and remaining <= MAX_TOPICS:
            break
        mean = (hits[kept] * likeness[kept] + hits[joined] * likeness[joined]) / (hits[kept] + hits[joined])
        likeness[kept] = likeness[:, kept] = mean
        likeness[joined] = likeness[:, joined] = -np.inf
        hits[kept] += hits[joined]
        groups[groups == joined] = kept
    nearest = (word_map.weights @ centres.T).argmax(axis=1)
    nearest[occupied] = np.arange(len(occupied))
    return groups[nearest]
