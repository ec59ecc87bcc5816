"""Counting stems into sparse rows."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import count, repeat

import numpy as np
from scipy.sparse import csr_array


class Rows:
    """Builds a sparse matrix a row at a time, at eight bytes an entry."""

    def __init__(self) -> None:
        self._columns, self._values, self._ends = array("i"), array("f"), array("i", [0])

    def add(self, columns: Iterable[int], values: Iterable[float]) -> None:
        self._columns.fromlist(list(columns))
        self._values.fromlist(list(values))
        self._ends.append(len(self._columns))

    def matrix(self, width: int) -> csr_array:
        arrays = np.asarray(self._values), np.asarray(self._columns), np.asarray(self._ends)
        return csr_array(arrays, shape=(len(self._ends) - 1, width))


class TermCounter:
    """Counts posts' stems, giving each new stem the next column."""

    def __init__(self) -> None:
        self.columns: dict[str, int] = defaultdict(count().__next__)
        self._rows = Rows()

    def add(self, counts: Mapping[str, int]) -> None:
        self._rows.add(map(self.columns.__getitem__, counts), counts.values())

    def matrix(self) -> csr_array:
        return self._rows.matrix(len(self.columns))


def count_known(posts: Iterable[Mapping[str, int]], columns: Mapping[str, int]) -> csr_array:
    """The posts' counts in the given columns. Stems with no column all fall in one more, at the end."""
    rows = Rows()
    for counts in posts:
        rows.add(map(columns.get, counts, repeat(len(columns))), counts.values())
    return rows.matrix(len(columns) + 1)


def scale_to_unit_length(matrix: csr_array) -> csr_array:
    """In place."""
    squares = csr_array((matrix.data**2, matrix.indices, matrix.indptr), shape=matrix.shape)
    lengths = np.sqrt(squares @ np.ones(matrix.shape[1], np.float32))
    matrix.data /= np.repeat(np.maximum(lengths, 1e-9), np.diff(matrix.indptr))
    return matrix
