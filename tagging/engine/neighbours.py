"""The remembered posts that are most like a new one, and what their tags say of it."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from tagging.engine.archive import Array

VOTERS = 20


def nearest(similarity: Array, count: int) -> Array:
    """Along the last axis, nearest first."""
    if similarity.shape[-1] <= count:
        return np.argsort(-similarity, kind="stable")
    found = np.argpartition(-similarity, count)[..., :count]
    return np.take_along_axis(found, np.argsort(-np.take_along_axis(similarity, found, -1), kind="stable"), -1)


class Neighbours(NamedTuple):
    rows: Array  # of the corpus: posts × voters, nearest first
    closeness: Array

    @classmethod
    def by(cls, cosines: Array, first_row: int = 0) -> Neighbours:
        """`cosines` is posts × the corpus's rows from `first_row` on."""
        found = nearest(cosines, VOTERS)
        return cls(first_row + found, np.take_along_axis(cosines, found, 1))

    def poll(self, marks: csr_array, weights: Array) -> Array:
        """For each post, the weighted sum of its neighbours' marks."""
        posts, voters = self.rows.shape
        ballots = (weights.ravel(), self.rows.ravel(), np.arange(posts + 1) * voters)
        return (csr_array(ballots, (posts, marks.shape[0])) @ marks).toarray()

    def closest(self, tags: csr_array, columns: Array) -> tuple[Array, Array]:
        """For each post's `columns`: how close the nearest neighbour with that tag is, and the nearest without it."""
        rows, wanted = np.broadcast_arrays(self.rows[:, :, None], columns[:, None, :])
        carried = tags[rows.ravel(), wanted.ravel()].reshape(rows.shape) > 0 if rows.size else rows > 0
        closeness = np.broadcast_to(self.closeness[:, :, None], rows.shape)
        return closeness.max(axis=1, where=carried, initial=0), closeness.max(axis=1, where=~carried, initial=0)
