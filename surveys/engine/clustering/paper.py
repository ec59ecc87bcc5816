"""The distance of Batet, Valls and Gibert (2011): d² = α·numeric + β·categorical + γ·semantic."""

import math
from collections.abc import Sequence

import numpy as np

from surveys.engine.clustering.space import Space, centred, level_points, sample_rows
from surveys.engine.columns import Floats
from surveys.engine.features import Feature, Form

EXACT_ROWS = 10_000
PERCENTILE = 0.95
BLOCK_ROWS = 256


def paper_space(features: Sequence[Feature], weights: Floats, seed: int) -> Space:
    shares = part_weights(features, weights, seed)
    return Space(features, [_points(f, weights) * math.sqrt(shares[_part(f)]) for f in features])


def part_weights(features: Sequence[Feature], weights: Floats, seed: int) -> dict[str, float]:
    """α, β and γ: each part's number of columns over its truncated maximum, scaled to sum to 1."""
    rows = sample_rows(len(weights), EXACT_ROWS, seed)
    raw = {}
    for part in dict.fromkeys(map(_part, features)):
        own = [feature for feature in features if _part(feature) == part]
        vectors = Space(own, [_points(feature, weights) for feature in own]).vectors(rows)
        raw[part] = sum(feature.weight for feature in own) / _truncated_maximum(vectors)
    return {part: value / sum(raw.values()) for part, value in raw.items()}


def _part(feature: Feature) -> str:
    return {Form.NUMBER: "numeric", Form.WORD: "semantic"}.get(feature.form, "categorical")


def _points(feature: Feature, weights: Floats) -> Floats:
    counts = feature.counts(weights)
    if feature.form == Form.NUMBER:  # (x - x')² / variance
        points = centred(feature.values[:, None], counts)
        points /= math.sqrt(counts @ points[:-1, 0] ** 2 / counts.sum())
    elif feature.form == Form.WORD:  # J
        points = centred(level_points(feature), counts)
    else:  # 1 / count(a) + 1 / count(b)
        points = centred(np.diag(np.where(counts > 0, counts, np.inf) ** -0.5), counts)
    return points * math.sqrt(feature.weight)


def _truncated_maximum(vectors: Floats) -> float:
    """The nearest-rank percentile of the squared distances. Pairs pass in blocks, and only the top ones stay."""
    pairs = math.comb(len(vectors), 2)
    keep = pairs - math.ceil(PERCENTILE * pairs) + 1
    norms = (vectors**2).sum(axis=1)
    top, floor = np.empty(0), -np.inf
    for start in range(0, len(vectors), BLOCK_ROWS):
        rows = slice(start, start + BLOCK_ROWS)
        block = norms[rows, None] + norms[start:] - 2 * vectors[rows] @ vectors[start:].T
        top = np.concatenate([top, block[np.triu(block > floor, 1)]])
        if len(top) >= keep:
            top = np.partition(top, -keep)[-keep:]
            floor = top[0]
    # Where 95% of the pairs agree the percentile is 0, and the true maximum stands in.
    return float(floor if floor > 1e-12 * top.max() else top.max()) or 1.0
