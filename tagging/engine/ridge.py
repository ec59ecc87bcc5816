"""Kernel ridge regression from posts to their tags."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve, solve_triangular

from tagging.engine.archive import Array

_BLOCK = 64
_DRIFT = 0.25  # the share of two posts' likeness that counts only if they are near in time


def meaning_kernel(cosines: Array) -> Array:
    return np.exp(2 * (cosines - 1))


class Timeline(NamedTuple):
    """How alike posts are tagged for standing near each other in time."""

    nearness: Array  # from 0 to 1, for each pair
    freshness: Array  # from 0 to 1, for each post: less for one from long before or after those learnt from

    def applied(self, kernel: Array) -> Array:
        """In place. A change in how a subject is tagged stands until the next; a tag's run of favour wears off."""
        kernel *= 1 - _DRIFT + _DRIFT * self.nearness
        kernel += 0.02 + 0.1 * self.freshness * self.nearness
        return kernel


class Fit:
    """With posts in date order, factor K + λI = CCᵀ and solve CZ = Y. Then C[i, :i] Z[:i] is post i's score from the
    earlier posts alone, so one fit gives honest scores for the training posts too.
    """

    def __init__(self, kernel: Array, penalty: float, targets: Array) -> None:
        """Overwrites `kernel`. A target of NaN is unknown, and takes the value that earlier posts predict."""
        kernel[np.diag_indices_from(kernel)] += penalty
        self._factor = factor = cholesky(kernel, lower=True, overwrite_a=True, check_finite=False)
        self._steps = steps = np.empty_like(targets)
        for start in range(0, len(kernel), _BLOCK):
            block = slice(start, start + _BLOCK)
            surprises = targets[block] - factor[block, :start] @ steps[:start]
            for at, surprise in enumerate(surprises, start):
                surprise -= factor[at, start:at] @ steps[start:at]
                steps[at] = np.where(np.isnan(surprise), 0, surprise / factor[at, at])

    def coefficients(self) -> Array:
        """A new post's kernel row times these gives its scores."""
        if not self._steps.size:
            return self._steps
        return solve_triangular(self._factor, self._steps, lower=True, trans="T", check_finite=False)

    def scores_from_earlier(self, posts: Array) -> Array:
        return (self._factor[posts] * (np.arange(len(self._factor)) < posts[:, None])) @ self._steps


def local_weights(kernel: Array, penalty: float, row: Array) -> Array:
    """A ridge solved for one post over a few neighbours: the weight of each neighbour's tags."""
    return solve(kernel + penalty * np.eye(len(kernel), dtype=np.float32), row, assume_a="pos", check_finite=False)
