"""Telling which rows of a later export a survey already has."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from surveys.engine.columns import Column, answer_key, is_missing
from surveys.engine.kinds import Answer, Kind, answer_text

# Short ids start again from 1 in each survey. Longer ones name one response for good.
SHORTEST_LASTING_ID = 8
TWINS_BY_CHANCE = 0.01


@dataclass(frozen=True)
class Identities:
    """A number for each row's answers, and for its lasting id or else 0."""

    fingerprints: list[int]
    sources: list[int]
    anonymous: bool


def identify(columns: Sequence[Column]) -> Identities:
    """Column order, letter case and number formats do not change a fingerprint; nor does a column that is blank."""
    total = np.zeros(len(columns[0].codes), np.int64)
    for column in columns:
        title = answer_key(column.title)
        total += np.array([_digest(title, level) for level in column.levels], np.int64)[column.codes]
    lasting = next((column for column in columns if column.kind == Kind.ID and _is_lasting(column)), None)
    sources = [_digest("", answer) for answer in lasting.answers()] if lasting else [0] * len(total)
    anonymous = not any(column.kind in (Kind.ID, Kind.TIMESTAMP) and column.answered() for column in columns)
    return Identities(total.tolist(), sources, anonymous)


def exported_row(respondent: str, time: str) -> int:
    """A number for a row of our own export. Other sites have the same respondent numbers, at other times."""
    return _digest(respondent, time[:16].replace("T", " "))


def hash_respondent_number(respondent: str) -> int:
    return _digest("respondent", respondent)


def _is_lasting(column: Column) -> bool:
    ids = column.answered()
    return bool(ids) and max(ids.values()) == 1 and min(map(len, ids)) >= SHORTEST_LASTING_ID


def _digest(title: str, answer: Answer) -> int:
    if is_missing(answer):
        return 0
    text = answer_key(answer) if isinstance(answer, str) else answer_text(sorted(map(answer_key, answer)))
    if len(text) == 19 and text[4] == "-" and text[16] == ":":  # A spreadsheet drops the seconds when it saves.
        text = text[:16]
    return int.from_bytes(hashlib.blake2b(f"{title}\0{text}".encode(), digest_size=8).digest(), signed=True)


def repeated_rows(identities: Identities, earlier: Iterable[Counter[int]]) -> list[bool]:
    """Whether each row is stored already. `earlier` has the fingerprints of each import so far.

    With no id or time, and so few questions that people answer alike by chance, a match proves nothing. Then rows
    count as repeats only if the file holds the whole of an earlier import.
    """
    fresh = Counter(identities.fingerprints)
    by_chance = identities.anonymous and len(fresh) < (1 - TWINS_BY_CHANCE) * fresh.total()
    stored: Counter[int] = Counter()
    for wave in earlier:
        if not by_chance or stored + wave <= fresh:
            stored += wave
    repeated = []
    for fingerprint in identities.fingerprints:
        repeated.append(stored[fingerprint] > 0)
        stored[fingerprint] -= 1
    return repeated
