"""A change in the making."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from django.utils.translation import gettext as _

from common.errors import ConflictError
from common.models import User
from ontology_admin.bulk import select
from ontology_admin.changes.addresses import wished_slug
from ontology_admin.changes.storing import commit, taking_turns
from ontology_admin.changes.tables import load_facts
from ontology_admin.engine.facts import FLAG, PARENT, RELATED, SLUG, URI, Fact, Patch, terms, values
from ontology_admin.engine.records import Term, display_name
from ontology_admin.models import Change, Edge


def quote_names(names: list[str]) -> str:
    """For the history: “Rice”, “Tea”, “Milk” +3."""
    first = ", ".join(f"“{name}”" for name in names[:3])
    return f"{first} +{len(names) - 3}" if len(names) > 3 else first


class Draft:
    """The facts of the concepts that a change has looked at, as they would be after it."""

    def __init__(self) -> None:
        self.patch = Patch()
        self.change: Change | None = None
        self.ids: dict[int, int] = {}  # once committed, the real id of each new concept
        self._facts: dict[int, set[Fact]] = {}
        self._children: dict[int, set[int]] = defaultdict(set)
        self._newest = 0

    def load(self, concepts: Iterable[int]) -> None:
        """Read these at one go, rather than as each is needed."""
        wanted: dict[int, set[Fact]] = {concept: set() for concept in concepts if concept not in self._facts}
        self._facts |= wanted
        for fact in load_facts(wanted) if wanted else ():
            wanted[fact.concept].add(fact)

    def require(self, concepts: Collection[int]) -> None:
        self.load(concepts)
        if not all(self._facts[concept] for concept in concepts):
            raise ConflictError(_("That concept has just been merged or deleted."))

    def facts(self, concept: int) -> set[Fact]:
        if concept not in self._facts:
            self.load([concept])
        return self._facts[concept]

    def name(self, concept: int) -> str:
        return display_name(terms(self.facts(concept)))

    def names(self, concepts: Collection[int]) -> str:
        return quote_names([self.name(concept) for concept in concepts])

    def parents(self, concept: int) -> list[int]:
        return values(self.facts(concept), PARENT)

    def ancestors(self, concept: int) -> set[int]:
        """With the concept itself."""
        found, level = set(), {concept}
        while level:
            found |= level
            self.load(level)
            level = {parent for below in level for parent in self.parents(below)} - found
        return found

    def children(self, concepts: Collection[int]) -> set[int]:
        found = set(select(Edge.objects.all(), "parent", concepts, "child")).union(
            *(self._children[c] for c in concepts)
        )
        self.load(found)
        return {child for child in found if any(parent in concepts for parent in self.parents(child))}

    def has_flag(self, concept: int, flag: str) -> bool:
        return Fact(concept, FLAG, flag) in self.facts(concept)

    def create(self, uri: str, labels: list[Term]) -> int:
        self._newest = concept = self._newest - 1
        facts = {Fact(concept, *term) for term in labels}
        facts |= {Fact(concept, URI, "", uri), Fact(concept, SLUG, "", wished_slug(display_name(labels)))}
        self._facts[concept] = facts
        self.patch.added |= facts
        return concept

    def add(self, fact: Fact) -> None:
        if fact not in (known := self.facts(fact.concept)):
            known.add(fact)
            self.patch.removed.discard(fact) if fact in self.patch.removed else self.patch.added.add(fact)
            if fact.kind == RELATED:
                self.add(Fact(fact.value, RELATED, "", fact.concept))
            elif fact.kind == PARENT:
                self._children[fact.value].add(fact.concept)

    def remove(self, fact: Fact) -> None:
        if fact in (known := self.facts(fact.concept)):
            known.remove(fact)
            self.patch.added.discard(fact) if fact in self.patch.added else self.patch.removed.add(fact)
            if fact.kind == RELATED:
                self.remove(Fact(fact.value, RELATED, "", fact.concept))

    def replace(self, concept: int, kinds: Collection[str], facts: Iterable[Fact]) -> None:
        """Make these the concept's only facts of those kinds."""
        wanted = set(facts)
        for fact in [fact for fact in self.facts(concept) if fact.kind in kinds and fact not in wanted]:
            self.remove(fact)
        for fact in wanted:
            self.add(fact)

    def set_flag(self, concept: int, flag: str, is_set: bool) -> None:
        (self.add if is_set else self.remove)(Fact(concept, FLAG, flag))

    def put_under(self, concept: int, parent: int) -> None:
        self.add(Fact(concept, PARENT, "", parent))

    def describe(self, action: Change.Action, subject: str, target: str = "") -> None:
        self.change = Change(action=action, subject=subject, target=target)


@contextmanager
def changing(user: User | None) -> Iterator[Draft]:
    """Commits the draft at the end of the block. If it changes nothing, its `change` is None."""
    with taking_turns():
        yield (draft := Draft())
        if draft.patch and draft.change:
            draft.change.user = user
            draft.ids = commit(draft.patch, draft.change)
        else:
            draft.change = None
