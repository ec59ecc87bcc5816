"""Ward's tree over weighted points, in memory that grows with the points and not with their pairs."""

from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans

from surveys.engine.clustering.space import Space, sample_rows
from surveys.engine.columns import Floats, Ints, encode

LEAVES = 1_000
LEAF_SAMPLE_ROWS = 20_000


@dataclass(frozen=True)
class Tree:
    """Respondent i is in leaf `leaves[i]`. `merges` has SciPy's linkage layout, with weights for sizes."""

    leaves: Ints
    merges: Floats

    @property
    def size(self) -> int:
        return len(self.merges) + 1

    def branches(self, k: int) -> Ints:
        """For each leaf, the node above it when the tree is cut into k branches."""
        top = np.arange(2 * self.size - 1)
        for step in range(self.size - k - 1, -1, -1):
            top[self.merges[step, :2].astype(int)] = top[self.size + step]
        return top[: self.size]

    def cut(self, k: int) -> Ints:
        return np.unique(self.branches(k), return_inverse=True)[1][self.leaves]


def grow(space: Space, weights: Floats, exact_rows: int, seed: int) -> Tree:
    """A leaf for each distinct respondent, or past `exact_rows` for each of LEAVES tight groups."""
    leaves = _twins(space) if len(space) <= exact_rows else _micro_clusters(space, seed)
    sizes = np.bincount(leaves, weights).astype(float)
    sums, start = np.zeros(1), 0
    for chunk in space.chunks(np.arange(len(space))):
        rows = slice(start, start := start + len(chunk))
        sums = sums + np.stack(
            [np.bincount(leaves[rows], weights[rows] * axis, len(sizes)) for axis in chunk.T], axis=1
        )
    return Tree(leaves, ward(sums / sizes[:, None], sizes))


def _twins(space: Space) -> Ints:
    return encode(zip(*(feature.codes.tolist() for feature in space.features), strict=True))[0]


def _micro_clusters(space: Space, seed: int) -> Ints:
    sample = space.vectors(sample_rows(len(space), LEAF_SAMPLE_ROWS, seed))
    distinct, counts = np.unique(sample, axis=0, return_counts=True)
    starts = distinct[sample_rows(len(distinct), LEAVES, seed)]
    model = KMeans(len(starts), init=starts, n_init=1, max_iter=3).fit(distinct, sample_weight=counts)
    nearest = np.concatenate([model.predict(chunk) for chunk in space.chunks(np.arange(len(space)))])
    return np.unique(nearest, return_inverse=True)[1]


def ward(points: Floats, sizes: Floats) -> Floats:
    """The nearest-neighbour chain. SciPy's needs all the distances at once, and takes no weights."""
    points, sizes = points.astype(float), sizes.astype(float)
    norms = (points**2).sum(axis=1)
    nodes = np.arange(total := len(points))
    merges = np.empty((total - 1, 4))
    chain: list[int] = []
    for step, live in enumerate(range(total, 1, -1)):
        chain = chain or [0]
        while True:
            a = chain[-1]
            costs = (norms[:live] + norms[a] - 2 * (points[:live] @ points[a])) / (1 / sizes[:live] + 1 / sizes[a])
            costs[a] = np.inf
            # Costs only fall along the chain, so an earlier link can be nearest only by a tie.
            if (nearest := int(costs.argmin())) in chain:
                break
            chain.append(nearest)
        a, b = sorted((chain.pop(), chain.pop()))
        size, gap = sizes[a] + sizes[b], points[a] - points[b]
        merges[step] = nodes[a], nodes[b], np.sqrt(2 * sizes[a] * sizes[b] / size * (gap @ gap)), size
        points[a] -= gap * sizes[b] / size
        norms[a], sizes[a], nodes[a] = points[a] @ points[a], size, total + step
        last = live - 1  # Keep the live clusters at the front.
        points[b], norms[b], sizes[b], nodes[b] = points[last], norms[last], sizes[last], nodes[last]
        chain = [b if link == last else link for link in chain]
    return _by_height(merges)


def _by_height(merges: Floats) -> Floats:
    total = len(merges) + 1
    children = merges[:, :2].astype(int)
    heights = np.concatenate([np.zeros(total), merges[:, 2]])
    for step, pair in enumerate(children):  # Rounding must not put a merge below its own parts.
        heights[total + step] = max(heights[total + step], heights[pair[0]], heights[pair[1]])
    order = np.argsort(heights[total:], kind="stable")
    renamed = np.concatenate([np.arange(total), total + np.argsort(order)])
    return np.column_stack([np.sort(renamed[children], axis=1), heights[total:], merges[:, 3]])[order]
