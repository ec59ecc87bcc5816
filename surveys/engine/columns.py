"""A column keeps each distinct answer once, so that work on text costs the same for any number of rows."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import count

import numpy as np
from numpy.typing import NDArray

from common.language.normalise import fold
from surveys.engine.kinds import Answer, Kind

Ints = NDArray[np.integer]
Floats = NDArray[np.floating]

# What tools and people write for "no answer". "None" is not here: it is an answer to many questions.
SPREADSHEET_ERRORS = ["#n/a", "#div/0!", "#value!", "#ref!", "#null!", "#name?", "#num!", "#spill!", "#calc!"]
MISSING = frozenset(["", "n/a", "na", "n.a", "nan", "null", "-", "--", "?", *SPREADSHEET_ERRORS])


@lru_cache(4_096)
def answer_key(text: str) -> str:
    """Two spellings with one key are one answer."""
    return fold(text).rstrip(". ")


def is_missing(answer: Answer) -> bool:
    return isinstance(answer, str) and len(answer) < 12 and answer.strip().lower().rstrip(".") in MISSING


class Coder[T: Hashable]:
    """Numbers the distinct values of a stream, in order of first appearance."""

    def __init__(self) -> None:
        self._codes: dict[T, int] = defaultdict(count().__next__)
        self._parts = [np.empty(0, np.int32)]

    def add(self, values: Iterable[T]) -> None:
        self._parts.append(np.fromiter(map(self._codes.__getitem__, values), np.int32))

    def finish(self) -> tuple[Ints, list[T]]:
        return np.concatenate(self._parts), list(self._codes)


def encode[T: Hashable](values: Iterable[T]) -> tuple[Ints, list[T]]:
    coder: Coder[T] = Coder()
    coder.add(values)
    return coder.finish()


@dataclass(frozen=True)
class Column:
    """Row i answered `levels[codes[i]]`. `group` names the grid that the column is a row of."""

    key: str
    title: str
    codes: Ints
    levels: Sequence[Answer]
    kind: Kind | None = None
    options: Sequence[str] = ()
    group: str = ""
    notes: Sequence[str] = field(default=())

    @classmethod
    def of(cls, title: str, answers: Iterable[Answer], kind: Kind | None = None, options: Sequence[str] = ()) -> Column:
        return cls(title, title, *encode(answers), kind=kind, options=options)

    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.levels))

    def answered(self) -> dict[str, int]:
        """How often each text answer was given."""
        pairs = zip(self.levels, self.counts().tolist(), strict=True)
        return {level: rows for level, rows in pairs if rows and isinstance(level, str) and not is_missing(level)}

    def answers(self, rows: slice | Ints = slice(None)) -> list[Answer]:
        return list(map(self.levels.__getitem__, self.codes[rows].tolist()))

    def map(self, change: Callable[[Answer], Answer]) -> Column:
        recode, levels = encode(map(change, self.levels))
        return replace(self, codes=recode[self.codes], levels=levels)

    def take(self, rows: Ints | NDArray[np.bool_]) -> Column:
        return replace(self, codes=self.codes[rows])

    def noted(self, note: str) -> Column:
        return replace(self, notes=[*self.notes, note])


def usual_spellings(counts: dict[str, int]) -> dict[str, str]:
    """The commonest spelling of each answer, by its key, in order of first appearance."""
    spellings: dict[str, str] = {}
    for text, rows in counts.items():
        key = answer_key(text)
        if key not in spellings or rows > counts[spellings[key]]:
            spellings[key] = text
    return spellings
