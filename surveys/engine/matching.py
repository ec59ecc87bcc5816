"""Choosing a concept for each word answer of a column."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field

from surveys.engine.columns import answer_key
from surveys.engine.taxonomy import Taxonomy

MAX_WORDS = 5_000
CONTEXT_WORDS = 60
# How much closer to the column's other answers a sense must be to beat the one listed before it.
RARER_SENSE_PENALTY = 0.02


@dataclass(frozen=True)
class Match:
    """`how` is "label", "inflection", "typo", "chosen" (by a person) or "" (no match)."""

    concept: int | None
    how: str
    ambiguous: bool = False


class Context:
    """The concepts of a column's commonest matched answers."""

    def __init__(self, matches: Mapping[str, Match]) -> None:
        matched = [(word, match.concept) for word, match in matches.items() if match.concept is not None]
        self._commonest = matched[:CONTEXT_WORDS]

    def around(self, word: str) -> set[int]:
        return {concept for other, concept in self._commonest if other != word}


@dataclass(frozen=True)
class Meanings:
    """A taxonomy, and the choices that people made in it by answer key. None means "no concept fits"."""

    taxonomy: Taxonomy
    choices: Mapping[str, int | None] = field(default_factory=dict)

    def match(self, counts: Mapping[str, int]) -> dict[str, Match]:
        """A match for each of a column's commonest answers, by answer key."""
        words: Counter[str] = Counter()
        for text, rows in counts.items():
            words[answer_key(text)] += rows
        found = {word: self._candidates(word) for word, _ in words.most_common(MAX_WORDS)}
        matches = {word: Match(next(iter(senses), None), how) for word, (how, senses) in found.items()}
        for _ in range(2):  # The second round sees the first one's senses.
            context = Context(matches)
            for word, (how, senses) in found.items():
                if len(senses) > 1:
                    closest = self._closest(senses, context.around(word))
                    matches[word] = Match(closest, how, ambiguous=len(set(senses)) > 1)
        return matches

    def _candidates(self, word: str) -> tuple[str, Sequence[int]]:
        if word in self.choices:
            concept = self.choices[word]
            return "chosen", () if concept is None else (concept,)
        return self.taxonomy.candidates(word)

    def _closest(self, senses: Sequence[int], others: Set[int]) -> int:
        def closeness(rank: int) -> float:
            return self.taxonomy.closeness(senses[rank], others) - RARER_SENSE_PENALTY * rank

        return senses[max(range(len(senses)), key=closeness)]
