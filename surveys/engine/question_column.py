"""The answers to a stored question, with what a file cannot say: its scale, and who was offered which option."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
from numpy.typing import NDArray

from surveys.engine.columns import Column, Ints
from surveys.engine.kinds import Answer, Kind
from surveys.engine.options.identity import Option

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Exposure:
    """Row i received question set `groups[i]`. Each mask has one entry per question set.

    `is_offered` is keyed by option text, and omits the options that every set offered.
    """

    groups: Ints
    is_asked: Mask
    is_offered: Mapping[str, Mask]

    def take(self, rows: Ints | Mask) -> Exposure:
        return replace(self, groups=self.groups[rows])

    def get_asked_rows(self) -> Mask:
        return self.is_asked[self.groups]

    def get_offered_rows(self, text: str) -> Mask | None:
        """Return `None` if the option was offered to everyone who was asked the question."""
        return self.is_offered[text][self.groups] if text in self.is_offered else None


@dataclass(frozen=True)
class QuestionColumn(Column):
    steps: Sequence[Option] = ()
    exposure: Exposure | None = None  # `None` if everyone was asked the same

    def take(self, rows: Ints | Mask) -> QuestionColumn:
        return replace(self, codes=self.codes[rows], exposure=self.exposure and self.exposure.take(rows))

    def map_answers(self, convert: Callable[[Answer], Answer]) -> QuestionColumn:
        return cast(QuestionColumn, self.map(convert))


def build_exposure(
    column: Column, groups: Ints, is_asked: Sequence[bool], offered_texts: Sequence[Set[str] | None]
) -> Exposure | None:
    """`is_asked` and `offered_texts` are per question set. `None` means every option.

    A set also counts as offering whatever one of its respondents chose, such as an imported write-in.
    """
    asked = np.array(is_asked, bool)
    is_offered = {}
    if column.kind in (Kind.SINGLE, Kind.MULTIPLE) and any(texts is not None for texts in offered_texts):
        chosen: list[set[str]] = [set() for _ in offered_texts]
        for pair in np.unique(groups.astype(np.int64) * len(column.levels) + column.codes).tolist():
            group, code = divmod(pair, len(column.levels))
            level = column.levels[code]
            chosen[group].update([level] if isinstance(level, str) else level)
        for text in column.options:
            pairs = zip(offered_texts, chosen, strict=True)
            mask = asked & np.array([texts is None or text in texts or text in own for texts, own in pairs], bool)
            if not np.array_equal(mask, asked):
                is_offered[text] = mask
    return Exposure(groups, asked, is_offered) if is_offered or not asked.all() else None
