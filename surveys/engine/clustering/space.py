"""Respondents as points, such that the squared distance between two is the method's dissimilarity."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.utils.extmath import randomized_svd

from surveys.engine.columns import Floats, Ints
from surveys.engine.features import Feature, Form

AXES = 16
AXES_PER_FEATURE = 24
SAMPLE_ROWS = 10_000
CHUNK_CELLS = 2_000_000


@dataclass(frozen=True)
class Space:
    """For each feature, a point per level. The extra last row is the origin, where blanks (code -1) lie."""

    features: Sequence[Feature]
    points: Sequence[Floats]
    projection: Floats | None = None

    def __len__(self) -> int:
        return len(self.features[0].codes)

    def vectors(self, rows: Ints) -> Floats:
        return np.concatenate(list(self.chunks(rows)))

    def chunks(self, rows: Ints) -> Iterator[Floats]:
        step = max(1, CHUNK_CELLS // sum(points.shape[1] for points in self.points))
        for start in range(0, len(rows), step):
            some = rows[start : start + step]
            wide = np.hstack([p[f.codes[some]] for f, p in zip(self.features, self.points, strict=True)])
            yield wide if self.projection is None else wide @ self.projection


def sample_rows(total: int, most: int, seed: int) -> Ints:
    return np.arange(total) if total <= most else np.sort(np.random.default_rng(seed).choice(total, most, False))


def centred(points: Floats, counts: Floats) -> Floats:
    """Move the respondents' mean to the origin, and add the row for blanks."""
    return np.vstack([points - counts @ points / counts.sum(), np.zeros(points.shape[1])])


def level_points(feature: Feature) -> Floats:
    """Points whose squared distances are J for words, and 1 for categories that differ."""
    values, vectors = np.linalg.eigh(feature.overlap() / 2)
    points: Floats = vectors * np.sqrt(np.maximum(values, 0))
    return points


def default_space(features: Sequence[Feature], weights: Floats, seed: int) -> Space:
    """Each feature gets the same reach, then the main axes of them all are kept."""
    space = Space(features, [_balanced(feature, feature.counts(weights)) for feature in features])
    rows = sample_rows(len(space), SAMPLE_ROWS, seed)
    sample = space.vectors(rows)
    if sample.shape[1] <= AXES:
        return space
    sample *= np.sqrt(weights[rows, None], dtype=np.float32)
    return replace(space, projection=randomized_svd(sample, AXES, n_iter=3, random_state=seed)[2].T)


def _balanced(feature: Feature, counts: Floats) -> Floats:
    """Variance 1 along the feature's first principal axis; less if nearly everyone gave one answer."""
    shares = counts / counts.sum()
    if feature.ordered:
        points, reach = centred((shares.cumsum() - shares / 2)[:, None], counts), 1.0
    else:
        plain = level_points(feature) if feature.form == Form.WORD else np.eye(feature.size)
        points, reach = centred(plain, counts), min(1.0, 2 * (1 - shares @ shares))
    variances, axes = np.linalg.eigh((points[:-1].T * shares) @ points[:-1])
    kept = min(AXES_PER_FEATURE, int(np.sum(variances > 1e-9 * variances[-1])))
    scale = np.sqrt(feature.weight * reach / variances[-1])
    balanced: Floats = (points @ axes[:, -kept:] * scale).astype(np.float32)
    return balanced
