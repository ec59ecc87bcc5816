"""Numbers that stand for no answer, as Qualtrics and statistics programs write them: -99, 999, or 9 after 1 to 5."""

from dataclasses import dataclass

import numpy as np

from surveys.engine.columns import Column
from surveys.engine.reading.numbers import parse_numbers

QUALTRICS_UNANSWERED = -99
USUAL_CODES = {-99, -999, -9999}
NEGATIVE_CODES = {*USUAL_CODES, -66, -77, -88, -97, -98, -666, -777, -888, -997, -998}
SMALL_CODES = {-9, -8, -7, -1, 8, 9}
LARGE_CODES = {77, 88, 97, 98, 99, 777, 888, 997, 998, 999, 9997, 9998, 9999}
CODE_BY_TEXT = {
    f"{code}{suffix}": code
    for code in NEGATIVE_CODES | SMALL_CODES | LARGE_CODES
    for suffix in ("", ".0", ",0", ".00", ",00")
}
MAX_RATING = 11
MIN_GAP_RATIO = 3
SAMPLE_ANSWERS = 2_000


@dataclass(frozen=True)
class MissingCodes:
    """The texts that can only be codes, and those that may also be answers."""

    certain: list[str]
    possible: list[str]


def find_missing_codes(column: Column, file_mark: str, is_qualtrics: bool) -> MissingCodes:
    """A code is one of the conventional numbers, and lies apart from the column's other numbers."""
    if not any(map(CODE_BY_TEXT.__contains__, column.levels)):
        return MissingCodes([], [])
    counts = column.answered()
    present = {text: CODE_BY_TEXT[text] for text in counts if text in CODE_BY_TEXT}
    others = [text for text in counts if text not in present]
    # More answers can only close a gap, so a sample without one is enough.
    for texts in (others[:SAMPLE_ANSWERS], others):
        values = parse_numbers(texts, file_mark).values
        is_numeric = sum(counts[texts[index]] for index in np.flatnonzero(np.isnan(values))) <= 0.1 * sum(
            counts.values()
        )
        nine_count = sum(counts[text] for text, code in present.items() if code == 9)
        certain, possible = _classify_codes(set(present.values()), values[~np.isnan(values)], nine_count)
        if len(others) <= SAMPLE_ANSWERS or not (certain or possible):
            break
    if is_qualtrics:
        certain.add(QUALTRICS_UNANSWERED)
    return MissingCodes(
        [text for text, code in present.items() if code in certain],
        [text for text, code in present.items() if is_numeric and code in possible - certain],
    )


def _classify_codes(codes: set[int], values: np.ndarray, nine_count: int) -> tuple[set[int], set[int]]:
    """The certain and the possible codes among `codes`, given the other `values` of the column."""
    inner = np.concatenate([values, list(codes & SMALL_CODES)])
    lowest, highest = inner.min(initial=0), inner.max(initial=0)
    is_rating = max(-lowest, highest) <= MAX_RATING
    negative = {code for code in codes & NEGATIVE_CODES if code <= MIN_GAP_RATIO * lowest}
    certain = {code for code in negative if is_rating or (code in USUAL_CODES and lowest > -MAX_RATING)}
    if len(np.unique(values)) < 2:
        return certain, negative
    # 99 among 10 to 90 is an answer, and then 999 is measured from 99.
    highest = max([highest, *(code for code in codes & LARGE_CODES if code < MIN_GAP_RATIO * highest)])
    possible = negative | {code for code in codes & LARGE_CODES if code >= MIN_GAP_RATIO * highest}
    if values.min() >= 0:
        possible |= codes & ({-9, -8, -7, -1} if values.min() >= 1 else {-9, -8, -7})
    if nine_count >= 3 and values.min() <= 1 and values.max() <= (5 if 8 in codes else 7) and not (values % 1).any():
        possible |= codes & {8, 9}
    return certain, possible
