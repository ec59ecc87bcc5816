"""The concepts in the shape that tagging needs. Inside the engine a concept is its position in `concepts`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from common.language.matching import InitialsMatcher, LabelMatcher, Match
from common.language.words import Token
from ontology_admin.engine.hierarchy import closure, onto_weights
from tagging.engine.prose import Reading
from tagging.engine.types import Concept

MAX_QUOTED_WORDS = 3


@dataclass(slots=True)
class Mention:
    """How a post names one concept."""

    count: int = 0
    in_title: int = 0
    exact: int = 0  # by the label itself, not only its stems
    plain: int = 0  # exact, not part of a longer label, and with no other concept under the same words
    plain_in_title: int = 0
    shared: int = 0  # the same words name another concept too
    inside: int = 0  # part of a longer label
    first: int = -1  # position in the body, in words
    phrases: list[Sequence[Token]] = field(default_factory=list)

    @property
    def is_stressed(self) -> bool:
        return self.in_title > 0 or self.count >= 3

    @property
    def is_sure(self) -> bool:
        """An unambiguous label that is in the title, or said three times."""
        return self.plain_in_title > 0 or self.plain >= 3

    @property
    def words(self) -> tuple[str, ...]:
        distinct: dict[str, str] = {}
        for phrase in self.phrases:
            distinct.setdefault("".join(token.word for token in phrase), _quote(phrase))
        return tuple(distinct.values())[:MAX_QUOTED_WORDS]


def _quote(phrase: Sequence[Token]) -> str:
    text, end = phrase[0].written, phrase[0].offset + len(phrase[0].written)
    for token in phrase[1:]:
        text += token.written if token.offset == end else f" {token.written}"
        end = token.offset + len(token.written)
    return text


def _overlaps(matches: Sequence[Match[int]]) -> Iterable[tuple[Match[int], bool, bool]]:
    """Each match, with whether it shares its words with an equally good one, and whether a longer one holds it."""
    reach, reach_start = 0, 0
    for at, match in enumerate(matches):
        inside = match.end < reach or (match.end == reach and match.start > reach_start)
        if match.end > reach:
            reach, reach_start = match.end, match.start
        shared = False
        for other in matches[max(at - 1, 0) : at + 2]:
            if other.start == match.start and other.end == match.end and other is not match:
                shared = shared or other.exact >= match.exact
        yield match, shared, inside


class Vocabulary:
    def __init__(self, concepts: Iterable[Concept], by_initials: bool = False) -> None:
        self.concepts = sorted(concepts, key=lambda concept: concept.id)
        self.position = {concept.id: at for at, concept in enumerate(self.concepts)}
        self.parents = {at: self.positions(concept.parents) for at, concept in enumerate(self.concepts)}
        self.broader = {parent for parents in self.parents.values() for parent in parents}
        weights, lineage = onto_weights(self.parents), closure(self.parents)
        self.onto_weights = [weights[at] for at in self.parents]
        self.lineage = [lineage[at].keys() for at in self.parents]  # a concept and all its ancestors
        self.domains = {at for at, concept in enumerate(self.concepts) if concept.is_domain}
        self.domains_of = [tuple(above for above in line if above in self.domains) for line in self.lineage]
        labels = [
            (at, label)
            for at, concept in enumerate(self.concepts)
            if concept.suggestible or concept.is_domain
            for label in dict.fromkeys(concept.labels)
        ]
        self._matcher, self._initials = LabelMatcher(labels), InitialsMatcher(labels if by_initials else ())

    def __len__(self) -> int:
        return len(self.concepts)

    def positions(self, ids: Iterable[int | None]) -> list[int]:
        """The positions of those ids that are still concepts."""
        return [self.position[id_] for id_ in ids if id_ in self.position]

    def related(self, one: int, other: int) -> bool:
        """Whether one is above the other."""
        return one in self.lineage[other] or other in self.lineage[one]

    def _matches(self, text: Sequence[Token]) -> list[Match[int]]:
        """In order, and the longest first of those that start together."""
        return sorted(self._matcher.find(text) + self._initials.find(text), key=lambda match: match.start)

    def mentions(self, reading: Reading) -> dict[int, Mention]:
        found: dict[int, Mention] = {}
        for text, is_title in ((reading.title, True), (reading.body, False)):
            for match, shared, inside in _overlaps(self._matches(text)):
                mention = found.get(match.key) or found.setdefault(match.key, Mention())
                plain = match.exact and not shared and not inside
                mention.count += 1
                mention.exact += match.exact
                mention.plain += plain
                mention.shared += shared
                mention.inside += inside
                if is_title:
                    mention.in_title += 1
                    mention.plain_in_title += plain
                elif mention.first < 0:
                    mention.first = match.start
                if mention.count <= 2 * MAX_QUOTED_WORDS:
                    mention.phrases.append(text[match.start : match.end])
        return found
