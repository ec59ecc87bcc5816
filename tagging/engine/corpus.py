"""What a model remembers of the posts that it learnt from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from tagging.engine.archive import Array
from tagging.engine.ridge import Timeline
from tagging.engine.terms import count_known, scale_to_unit_length

WINDOW = 4_000  # the newest posts, over which the ridges are solved in full
MATCHED = 12_000  # the newest posts, in which labels are looked for
NO_ID = -1
DAY = 86_400


@dataclass(frozen=True)
class Lexicon:
    """Turns counted stems into sublinear, unit-length TF-IDF rows."""

    terms: list[str]
    idf: Array  # one more than the terms: the last is for any unknown stem

    @cached_property
    def columns(self) -> dict[str, int]:
        return {term: at for at, term in enumerate(self.terms)}

    def idf_of(self, stems: Iterable[str]) -> Array:
        """Scaled to end at 1, with a last entry for unknown stems."""
        return self.idf[[*(self.columns.get(stem, -1) for stem in stems), -1]] / self.idf[-1]

    def weigh(self, counts: csr_array) -> csr_array:
        """In place. Unknown stems count towards a row's length, and are then dropped."""
        np.log(counts.data, out=counts.data)
        counts.data += 1
        counts.data *= self.idf[counts.indices]
        scale_to_unit_length(counts)
        counts.data[counts.indices == len(self.terms)] = 0
        counts.eliminate_zeros()
        return counts

    def transform(self, posts: Iterable[Mapping[str, int]]) -> csr_array:
        return self.weigh(count_known(posts, self.columns))


class Tally:
    """Counts a concept's marks among any range of posts."""

    def __init__(self, marks: csr_array) -> None:
        self._stride = marks.shape[0] + 1
        posts, columns = marks.nonzero()
        self._keys = np.sort(columns.astype(np.int64) * self._stride + posts)

    def between(self, columns: Array, start: Array, end: Array, without: Array) -> Array:
        """A row of `columns` for each range, which leaves out the post `without` (-1 for none)."""
        base = columns * self._stride

        def before(post: Array) -> Array:
            return np.searchsorted(self._keys, base + post[:, None])

        counts = before(end) - before(start)
        if (inside := (start <= without) & (without < end)).any():
            counts -= (before(without + 1) - before(without)) * inside[:, None]
        return counts.astype(np.float32)


@dataclass(frozen=True)
class Corpus:
    """Rows are posts, oldest first. Columns of marks are `concepts`, then a blank one for any newer concept."""

    ids: Array
    times: Array  # empty if the posts are in no order, as after an import without dates
    concepts: Array
    words: csr_array
    vectors: Array  # of the window
    tags: csr_array
    refused: csr_array
    named: csr_array  # the post names the concept, and a person has judged that tag
    stressed: csr_array  # the same, in the title or three times

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def window(self) -> Array:
        return np.arange(max(len(self) - WINDOW, 0), len(self))

    @property
    def reach(self) -> float | None:
        """How many posts a tagging habit lasts."""
        return 0.3 * max(min(len(self), WINDOW), 50) if len(self.times) else None

    def places(self, moments: Array) -> Array:
        """The row at which each moment stands. Beyond the ends, rows are counted on at the site's usual pace."""
        if not len(self.times):
            return np.zeros(len(moments), int)
        first, last = self.times[0], self.times[-1]
        beyond = (moments - np.clip(moments, first, last)) * len(self) / max(last - first, DAY)
        return np.searchsorted(self.times, moments, side="right") + beyond.astype(int)

    def freshness(self, places: Array) -> Array:
        """A column: 1 for a place among the posts, falling to 0 far beyond either end."""
        beyond = np.abs(places - np.clip(places, 0, len(self)))
        return np.exp(-beyond / (self.reach or np.inf), dtype=np.float32)[:, None]

    def timeline(self, places: Array, rows: Array) -> Timeline:
        """Places × rows."""
        nearness = np.array(0.5, np.float32)
        if self.reach:
            apart = np.clip(places, 0, len(self)).astype(np.float32)[:, None] - rows.astype(np.float32)
            nearness = np.exp(np.abs(apart) / np.float32(-self.reach))
        return Timeline(nearness, self.freshness(places))

    @cached_property
    def rows(self) -> dict[int | None, int]:
        return {id_: row for row, id_ in enumerate(self.ids.tolist()) if id_ != NO_ID}

    @cached_property
    def tag_ids(self) -> list[list[int]]:
        ids = self.concepts[self.tags.indices].tolist()
        return [ids[start:end] for start, end in pairwise(self.tags.indptr.tolist())]

    @cached_property
    def tags_per_post(self) -> float:
        """Among the window's tagged posts."""
        counts = np.diff(self.tags.indptr)[-WINDOW:]
        return float(counts[counts > 0].mean())

    @cached_property
    def passed_over(self) -> set[int]:
        """The ids of concepts that some post stresses and was not given."""
        return set(self.concepts[(self.stressed > self.tags).indices].tolist())

    @cached_property
    def tallies(self) -> dict[str, Tally]:
        return {
            "tagged": Tally(self.tags),
            "named": Tally(self.named),
            "named_and_tagged": Tally(self.named * self.tags),
            "stressed": Tally(self.stressed),
            "stressed_and_tagged": Tally(self.stressed * self.tags),
        }

    def cosines(self, words: csr_array) -> Array:
        """Given posts × remembered posts."""
        return np.ascontiguousarray((self.words @ words.T.toarray(order="C")).T)
