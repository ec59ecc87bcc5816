"""Where word answers get their meaning: the site's ontology, or WordNet's nouns."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property, partial
from itertools import groupby, islice

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from common.language.normalise import fold
from common.language.wordnet import WordNet
from common.language.words import stems
from surveys.engine.grouping import Grouped

MAX_WORD_CHARACTERS = 80
PROPOSALS = 5
ALIKE = 78  # of 100


class Taxonomy(ABC):
    """Concepts are whole numbers."""

    def __init__(self) -> None:
        self._lineages: dict[int, frozenset[int]] = {}

    @abstractmethod
    def name(self, concept: int) -> str: ...

    @abstractmethod
    def parents(self, concept: int) -> Sequence[int]: ...

    @abstractmethod
    def candidates(self, word: str) -> tuple[str, Sequence[int]]:
        """How the word matches ("label", "inflection" or "typo") and what, likeliest first."""

    @abstractmethod
    def proposals(self, word: str, others: Set[int] = frozenset()) -> list[int]:
        """Concepts that a person might choose for the word. `others` are those of the column's other answers."""

    def expect(self, words: Iterable[str]) -> None:  # noqa: B027 - only some taxonomies gain by it
        """Get ready to give proposals for these words, which may be quicker for all at once."""

    def gloss(self, concept: int) -> str:
        return ", ".join(map(self.name, self.parents(concept)))

    def lineage(self, concept: int) -> frozenset[int]:
        """The concept with all its ancestors."""
        if concept not in self._lineages:
            found, waiting = {concept}, [concept]
            while waiting:
                above = set(self.parents(waiting.pop())) - found
                found |= above
                waiting += above
            self._lineages[concept] = frozenset(found)
        return self._lineages[concept]

    def closeness(self, concept: int, others: Set[int]) -> float:
        """How like its three nearest neighbours among the others the concept is, from 0 to 1."""
        own = self.lineage(concept)
        shares = sorted(len(own & other) / len(own | other) for other in map(self.lineage, others))
        return sum(shares[-3:]) / 3

    def upwards(self, concept: int) -> list[int]:
        """The lineage, with each concept before its ancestors."""
        return sorted(self.lineage(concept), key=lambda above: (-len(self.lineage(above)), above))

    def _said_in(self, phrase: str) -> list[int]:
        """Concepts named by a part of the phrase, longest part first."""
        words = phrase.split()[:12]
        parts = (words[start : start + size] for size in (3, 2, 1) for start in range(len(words) - size + 1))
        return [concept for part in parts if len(text := " ".join(part)) > 2 for concept in self.candidates(text)[1]]


class Labels:
    """Folded names and synonyms, with the concept of each."""

    def __init__(self, labels: Sequence[str], concepts: Sequence[int]) -> None:
        self.concepts = Grouped(labels, concepts)
        self.spellings = list(self.concepts)

    @cached_property
    def by_stem(self) -> Grouped[str]:
        return Grouped(list(map(_stem, self.spellings)), self.spellings)

    @cached_property
    def by_initial(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = defaultdict(list)
        for label in self.spellings:
            index[label[:1]].append(label)
        return index


class Ontology(Taxonomy):
    """Each set of labels comes with the concepts for which it does not hold."""

    def __init__(
        self,
        names: Mapping[int, str],
        parents: Mapping[int, Sequence[int]],
        labels: Mapping[Labels, Container[int]],
        retired: Container[int] = (),
    ) -> None:
        super().__init__()
        self._names, self._parents, self._labels, self._retired = names, parents, labels, retired
        self._candidates: dict[str, tuple[str, Sequence[int]]] = {}
        self._alike: dict[str, list[str]] = {}

    def name(self, concept: int) -> str:
        return self._names[concept]

    def parents(self, concept: int) -> Sequence[int]:
        return [parent for parent in self._parents.get(concept, ()) if parent in self._names]

    def candidates(self, word: str) -> tuple[str, Sequence[int]]:
        if (word := fold(word)) not in self._candidates:
            self._candidates[word] = self._look_up(word)
        return self._candidates[word]

    def _look_up(self, word: str) -> tuple[str, Sequence[int]]:
        if concepts := self._named(word):
            return "label", concepts
        if len(word) > MAX_WORD_CHARACTERS or not any(labels.spellings for labels in self._labels):
            return "", ()
        if stem := _stem(word):
            forms = (form for labels in self._labels for form in labels.by_stem.get(stem, ()))
            if concepts := self._named(*forms):
                return "inflection", concepts
        concepts = self._misspelt(word)
        return ("typo" if concepts else ""), concepts

    def _named(self, *spellings: str) -> list[int]:
        """A name beats a synonym, and a concept in use a retired one."""
        concepts = {
            concept
            for labels, left_out in self._labels.items()
            for spelling in spellings
            for concept in labels.concepts.get(spelling, ())
            if concept not in left_out and concept in self._names
        }
        return sorted(concepts, key=lambda c: (fold(self._names[c]) not in spellings, c in self._retired, c))

    def expect(self, words: Iterable[str]) -> None:
        new = list({_short(word) for word in words} - self._alike.keys())
        near: dict[str, set[str]] = {word: set() for word in new}
        for spellings in (labels.spellings for labels in self._labels if new):
            scores = process.cdist(new, spellings, scorer=fuzz.ratio, score_cutoff=ALIKE, dtype=np.uint8)
            for word, row in zip(new, scores, strict=True):
                near[word].update(spellings[place] for place in np.flatnonzero(row != 0))
        for word, found in near.items():
            self._alike[word] = sorted(found, key=partial(fuzz.ratio, word), reverse=True)

    def proposals(self, word: str, others: Set[int] = frozenset()) -> list[int]:
        self.expect([word])
        word = _short(word)
        spelt_alike = islice(self._spelt_alike(word, others), 2 * PROPOSALS)
        return list(dict.fromkeys([*self.candidates(word)[1], *self._said_in(word), *spelt_alike]))[:PROPOSALS]

    def _spelt_alike(self, word: str, others: Set[int]) -> Iterator[int]:
        """Of concepts whose labels are equally like the word, the one nearest the other answers goes first."""
        for _, labels in groupby(self._alike[word], key=partial(fuzz.ratio, word)):
            yield from sorted(self._named(*labels), key=lambda c: (c in self._retired, -self.closeness(c, others)))

    def _misspelt(self, word: str) -> list[int]:
        """A slip keeps the first letter and any digits, and is near to one meaning only."""
        if len(word) < 5 or any(map(str.isdigit, word)):
            return []
        within = partial(
            process.extract, word, scorer=OSA.distance, score_cutoff=1 if len(word) < 11 else 2, limit=None
        )
        found = (each for labels in self._labels for each in within(labels.by_initial.get(word[0], [])))
        near = {label: slips for label, slips, _ in found if self._named(label)}
        fewest = min(near.values(), default=0)
        meanings = [self._named(label) for label, slips in near.items() if slips == fewest and _is_slip(word, label)]
        return meanings[0] if meanings and all(meaning == meanings[0] for meaning in meanings) else []


def _short(word: str) -> str:
    return fold(word)[:MAX_WORD_CHARACTERS]


def _stem(text: str) -> str:
    return "".join(stems(text.removeprefix("the "), keep_stop_words=True))


def _is_slip(word: str, label: str) -> bool:
    """In a short word, one changed letter often makes another word: horse, house."""
    return len(label) >= 5 and (len(word) >= 8 or len(word) != len(label) or sorted(word) == sorted(label))


class WordNetTaxonomy(Taxonomy):
    def __init__(self, wordnet: WordNet) -> None:
        super().__init__()
        self._wordnet = wordnet

    def name(self, concept: int) -> str:
        return self._wordnet.sense(concept).words[0]

    def gloss(self, concept: int) -> str:
        return self._wordnet.sense(concept).gloss

    def parents(self, concept: int) -> Sequence[int]:
        return self._wordnet.sense(concept).hypernyms

    def candidates(self, word: str) -> tuple[str, Sequence[int]]:
        # Proper names go last: a visitor's "villa" is not Pancho Villa.
        senses = sorted(self._wordnet.senses(fold(word)), key=lambda sense: sense.words[0][0].isupper())
        return ("label" if senses else ""), [sense.id for sense in senses]

    def proposals(self, word: str, others: Set[int] = frozenset()) -> list[int]:
        return list(self.candidates(word)[1]) or list(dict.fromkeys(self._said_in(fold(word))))[: 2 * PROPOSALS]
