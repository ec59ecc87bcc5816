"""The numbers behind the dendrogram, the map and the shares over time."""

from typing import Any

import numpy as np

from surveys.engine.clustering.latent import as_shares
from surveys.engine.clustering.space import Space, sample_rows
from surveys.engine.clustering.ward import Tree
from surveys.engine.columns import Floats, Ints
from surveys.engine.kinds import MAX_SEGMENTS

TWIGS = MAX_SEGMENTS + 4
MAP_POINTS = 1_500
MOST_PERIODS = 24


def dendrogram(tree: Tree, labels: Ints, k: int) -> dict[str, Any]:
    """The top of the tree. Each part below the cut has the segment that most of its respondents ended in."""
    twigs = min(TWIGS, tree.size)
    nodes, twig_of = np.unique(tree.branches(twigs), return_inverse=True)
    members = np.bincount(twig_of[tree.leaves] * k + labels, minlength=twigs * k).reshape(twigs, k)
    counts = dict(zip(nodes.tolist(), members, strict=True))
    drawn: dict[str, list[Any]] = {"twigs": [], "links": []}

    def draw(node: int) -> tuple[float, float]:
        if node in counts:
            drawn["twigs"].append({"segment": int(counts[node].argmax()), "size": int(counts[node].sum())})
            return len(drawn["twigs"]), 0.0
        left, right, height, _ = tree.merges[node - tree.size].tolist()
        (x0, y0), (x1, y1) = draw(int(left)), draw(int(right))
        counts[node] = counts[int(left)] + counts[int(right)]
        segment = int(counts[node].argmax()) if node < 2 * tree.size - k else None
        drawn["links"].append({"x": [x0, x0, x1, x1], "y": [y0, height, height, y1], "segment": segment})
        return (x0 + x1) / 2, height

    draw(2 * tree.size - 2)
    heights = [*tree.merges[::-1, 2][: twigs - 1].tolist(), 0.0]
    above = [1.08 * heights[0], *heights]
    return {**drawn, "cuts": [(high + low) / 2 for high, low in zip(above, heights[:MAX_SEGMENTS], strict=False)]}


def respondent_map(space: Space, labels: Ints, k: int, seed: int) -> dict[str, list[Any]]:
    """A sample of respondents on the two axes that part the segments most."""
    rows = sample_rows(len(labels), MAP_POINTS, seed)
    vectors = space.vectors(rows).astype(float)
    vectors = np.pad(vectors - vectors.mean(axis=0), ((0, 0), (0, max(0, 2 - vectors.shape[1]))))
    members = as_shares(labels[rows], k)
    centres = members @ vectors / np.sqrt(np.maximum(members.sum(axis=1, keepdims=True), 1))
    # A little of the plain spread supplies an axis where there are too few segments for two.
    points = vectors @ np.linalg.eigh(centres.T @ centres + 0.01 * vectors.T @ vectors)[1][:, :-3:-1]
    # People who answered alike would hide one another.
    points += np.random.default_rng(seed).normal(0, 0.03 * points.std(), points.shape)
    return {"x": points[:, 0].round(2).tolist(), "y": points[:, 1].round(2).tolist(), "segment": labels[rows].tolist()}


def timeline(days: np.ndarray, labels: Ints, weights: Floats, k: int) -> dict[str, Any]:
    """Shares by day, week, month or year: the finest that gives few periods. `days` are datetime64[D]."""
    mondays = days - ((days.astype(int) + 3) % 7).astype("m8[D]")
    units = {"day": days, "week": mondays, "month": days.astype("M8[M]"), "year": days.astype("M8[Y]")}
    unit = next((unit for unit, periods in units.items() if len(np.unique(periods)) <= MOST_PERIODS), "year")
    periods, period_of = np.unique(units[unit], return_inverse=True)
    table = np.bincount(period_of * k + labels, weights, len(periods) * k).reshape(-1, k)
    return {
        "unit": unit,
        "periods": periods.astype(str).tolist(),
        "respondents": np.bincount(period_of).tolist(),
        "shares": (table / table.sum(axis=1, keepdims=True)).round(4).T.tolist(),
    }
