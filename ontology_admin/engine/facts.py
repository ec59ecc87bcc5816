"""The ontology as a set of small facts, and a change to it as the facts added and removed."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ontology_admin.engine.records import HIDDEN, PREFERRED, SYNONYM, Record, Term

# A concept exists for as long as it has a URI fact.
URI, SLUG, FLAG, DEFINITION, PARENT, RELATED, OLD_ADDRESS = (
    "uri",
    "slug",
    "flag",
    "definition",
    "parent",
    "related",
    "old",
)
LABELS = (PREFERRED, SYNONYM, HIDDEN)
LINKS = (PARENT, RELATED)
SINGLE_VALUED = (URI, SLUG, PREFERRED, DEFINITION)


class Fact(NamedTuple):
    """`key` is a language, a flag's name or the kind of old address. A link's value is a concept's id.

    A concept that is yet to be stored has a negative id.
    """

    concept: int
    kind: str
    key: str = ""
    value: Any = ""

    @property
    def slot(self) -> tuple[Any, ...]:
        """Two facts that cannot both hold, such as two English names, have the same slot."""
        return self[:3] if self.kind in SINGLE_VALUED else self[:]


@dataclass
class Patch:
    added: set[Fact] = field(default_factory=set)
    removed: set[Fact] = field(default_factory=set)

    def __bool__(self) -> bool:
        return bool(self.added or self.removed)

    def reversed(self) -> Patch:
        return Patch(set(self.removed), set(self.added))

    @property
    def created(self) -> dict[int, str]:
        return {concept: value for concept, kind, _, value in self.added if kind == URI}

    @property
    def deleted(self) -> dict[int, str]:
        return {concept: value for concept, kind, _, value in self.removed if kind == URI}

    def concepts(self, *kinds: str) -> set[int]:
        """The concepts that gain or lose a fact of these kinds, or of any."""
        return {f.concept for facts in (self.added, self.removed) for f in facts if not kinds or f.kind in kinds}

    def linked(self) -> set[int]:
        return {fact.value for facts in (self.added, self.removed) for fact in facts if fact.kind in LINKS}

    def successors(self) -> dict[int, int | None]:
        """Each deleted concept with the one that takes over its URI, as in a merge."""
        heirs = {fact.value: fact.concept for fact in self.added if fact[1:3] == (OLD_ADDRESS, URI)}
        return {concept: heirs.get(uri) for concept, uri in self.deleted.items()}

    def compute_digest(self, *context: object) -> str:
        """Hash the facts and `context`. The URIs of unsaved concepts are left out, as they may be random."""
        facts = [
            sorted(fact for fact in side if fact.concept > 0 or fact.kind != URI) for side in (self.added, self.removed)
        ]
        return hashlib.sha256(json.dumps([facts, context]).encode()).hexdigest()[:32]

    def as_json(self) -> dict[str, list[Fact]]:
        return {"added": list(self.added), "removed": list(self.removed)}

    @classmethod
    def from_json(cls, stored: dict[str, list[list[Any]]]) -> Patch:
        return cls(set(map(Fact._make, stored["added"])), set(map(Fact._make, stored["removed"])))


def by_concept(facts: Iterable[Fact]) -> dict[int, set[Fact]]:
    grouped = defaultdict(set)
    for fact in facts:
        grouped[fact.concept].add(fact)
    return grouped


def terms(facts: Iterable[Fact]) -> list[Term]:
    found = (Term(fact.kind, fact.key, fact.value) for fact in facts if fact.kind in LABELS)
    return sorted(found, key=lambda term: (LABELS.index(term.kind), term))


def values(facts: Iterable[Fact], kind: str) -> list[Any]:
    return sorted(fact.value for fact in facts if fact.kind == kind)


def as_record(facts: set[Fact], uris: dict[int, str]) -> Record:
    """One concept's facts, without its links to concepts that `uris` lacks."""
    record = Record("", terms(facts))
    for concept, kind, key, value in sorted(fact for fact in facts if fact.kind not in LABELS):
        if kind == URI:
            record.uri = uris[concept]
        elif kind == FLAG:
            setattr(record, key, True)
        elif kind == DEFINITION:
            record.definitions[key] = value
        elif kind in LINKS and value in uris:
            (record.parents if kind == PARENT else record.related).append(uris[value])
    return record
