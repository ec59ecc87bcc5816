"""The self-organising map that both methods train."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from minisom import MiniSom

from comments.engine.results import Cell


def incidence(pages: Sequence[np.ndarray]) -> np.ndarray:
    """Given each word's pages: a row per word, and a column per page that holds any of them."""
    used, column = np.unique(np.concatenate(pages), return_inverse=True)
    holds = np.zeros((len(pages), len(used)), np.float32)
    holds[np.repeat(np.arange(len(pages)), [len(found) for found in pages]), column] = 1
    return holds


@dataclass
class WordMap:
    cells: list[Cell]
    rows: np.ndarray
    weights: np.ndarray
    winners: np.ndarray


def find_winners(weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The index of the cell whose `weights` are nearest to each row."""
    return ((weights**2).sum(axis=1) - 2 * rows @ weights.T).argmin(axis=1)


def train_map(labels: Sequence[str], rows: np.ndarray, passes: int) -> WordMap:
    """A hexagonal map of about 5√N cells, wider than tall, with each label in the cell nearest to its row."""
    size = 5 * math.sqrt(len(rows))
    # MiniSom's U-matrix assumes that even rows are shifted left; its coordinates agree only for an odd height.
    height = max(3, 2 * int(math.sqrt(size / 1.3) / 2) + 1)
    width = max(2, round(size / height))
    som = MiniSom(
        width,
        height,
        rows.shape[1],
        sigma=max(width / 3, 1),
        topology="hexagonal",
        neighborhood_function="gaussian",
        sigma_decay_function="linear_decay_to_one",
        random_seed=0,
    )
    som.train(rows, passes * len(rows), random_order=True)
    weights = som.get_weights().reshape(width * height, -1)
    winners = find_winners(weights, rows)
    xs, ys = (axis.ravel().tolist() for axis in som.get_euclidean_coordinates())
    distances = som.distance_map(scaling="mean").ravel().tolist()
    cells = [Cell(x, y, distance) for x, y, distance in zip(xs, ys, distances, strict=True)]
    for label, winner in zip(labels, winners.tolist(), strict=True):
        cells[winner].words.append(label)
    return WordMap(cells, rows, weights, winners)
