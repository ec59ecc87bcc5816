"""Merging and deleting concepts, and showing first what that would touch."""

from collections.abc import Collection

from django.utils.translation import gettext as _

from common.errors import InputError
from common.language.normalise import fold
from common.models import User
from ontology_admin.changes.draft import Draft, changing
from ontology_admin.engine.facts import DEFINITION, OLD_ADDRESS, PARENT, RELATED, SLUG, URI, Fact, terms, values
from ontology_admin.engine.records import PREFERRED, SYNONYM, Term, get_base_language
from ontology_admin.models import Change
from ontology_admin.reports import Impact, check_impact, impact


def preview_merge(sources: Collection[int], target: int) -> Impact:
    draft_merge(draft := Draft(), sources, target)
    return impact(draft.patch)


def preview_deletion(concepts: Collection[int]) -> Impact:
    draft_deletion(draft := Draft(), concepts)
    return impact(draft.patch)


def check_removals(draft: Draft, version: str | None) -> None:
    """If `draft` removes a concept, `version` must be that of its current impact. `None` skips the check."""
    if version is not None and draft.patch.deleted:
        stored = Draft()
        check_impact(impact(draft.patch, lambda c: (draft if c < 0 else stored).name(c)), version)


def merge_concepts(
    user: User | None, sources: Collection[int], target: int, version: str | None = None
) -> Change | None:
    with changing(user) as draft:
        draft_merge(draft, sources, target)
        check_removals(draft, version)
    return draft.change


def delete_concepts(user: User | None, concepts: Collection[int], version: str | None = None) -> Change | None:
    with changing(user) as draft:
        draft_deletion(draft, concepts)
        check_removals(draft, version)
    return draft.change


class Merger:
    """Makes many merges in one draft, where a later one may name a concept that an earlier one removed."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self._merged: dict[int, int] = {}

    def survivor(self, concept: int) -> int:
        while concept in self._merged:
            concept = self._merged[concept]
        return concept

    def merge(self, source: int, target: int) -> bool:
        source, target = self.survivor(source), self.survivor(target)
        if source != target:
            draft_merge(self.draft, [source], target)
            self._merged[source] = target
        return source != target


def draft_deletion(draft: Draft, concepts: Collection[int]) -> None:
    """Narrower concepts move up a level."""
    gone = dict.fromkeys(concepts)
    draft.require(gone)
    draft.describe(Change.Action.DELETE, draft.names(gone))
    for child in draft.children(gone) - gone.keys():
        _lift(draft, child, gone)
    _erase(draft, gone)


def draft_merge(draft: Draft, sources: Collection[int], target: int) -> None:
    """The target takes the sources' labels, children, links and addresses; and their parents, if it has none."""
    gone = dict.fromkeys(concept for concept in sources if concept != target)
    if not gone:
        raise InputError(_("A concept cannot be merged into itself."))
    draft.require([*gone, target])
    draft.describe(Change.Action.MERGE, draft.names(gone), draft.names([target]))
    above = draft.ancestors(target)
    offered = {parent for source in gone for parent in draft.parents(source)}
    inheritable = [parent for parent in offered if draft.ancestors(parent).isdisjoint([target, *gone])]
    for child in draft.children(gone) - gone.keys():
        if child in above:  # Under the target it would make a cycle.
            _lift(draft, child, gone)
        else:
            draft.replace(child, [PARENT], {f for f in draft.facts(child) if f.kind == PARENT and f.value not in gone})
            draft.put_under(child, target)
    if not draft.parents(target) and not draft.has_flag(target, "is_domain"):
        for parent in inheritable:
            draft.put_under(target, parent)
    for source in gone:
        _hand_over(draft, source, target, gone)
    _erase(draft, gone)


def _lift(draft: Draft, child: int, gone: Collection[int]) -> None:
    """Swap each parent that is going for the nearest ancestors that stay."""
    parents = draft.parents(child)
    for parent in parents:
        if parent in gone:
            parents += [above for above in draft.parents(parent) if above not in parents]
    draft.replace(child, [PARENT], (Fact(child, PARENT, "", parent) for parent in parents if parent not in gone))


def _hand_over(draft: Draft, source: int, target: int, gone: Collection[int]) -> None:
    take_labels(draft, target, terms(draft.facts(source)))
    defined = {fact.key for fact in draft.facts(target) if fact.kind == DEFINITION}
    for fact in list(draft.facts(source)):
        is_link = fact.kind == RELATED and fact.value != target and fact.value not in gone
        if fact.kind in (URI, SLUG):
            draft.add(Fact(target, OLD_ADDRESS, fact.kind, fact.value))
        elif is_link or fact.kind == OLD_ADDRESS or (fact.kind == DEFINITION and fact.key not in defined):
            draft.add(fact._replace(concept=target))
    if draft.has_flag(source, "is_domain"):
        draft.set_flag(target, "is_domain", True)
    if not draft.has_flag(source, "is_invented"):
        draft.set_flag(target, "is_invented", False)


def take_labels(draft: Draft, concept: int, labels: list[Term]) -> None:
    """Another concept's name stays a name only in a language that this one has none for."""
    own = terms(draft.facts(concept))
    spelt = {(get_base_language(term), fold(term.text)) for term in own}
    named = {get_base_language(term) for term in own if term.kind == PREFERRED}
    for term in labels:
        if (get_base_language(term), fold(term.text)) not in spelt:
            is_taken = term.kind == PREFERRED and (
                get_base_language(term) in named or any(t[:2] == term[:2] for t in own)
            )
            draft.add(Fact(concept, SYNONYM if is_taken else term.kind, term.language, term.text))


def _erase(draft: Draft, concepts: Collection[int]) -> None:
    draft.load(other for concept in concepts for other in values(draft.facts(concept), RELATED))
    for concept in concepts:
        for fact in list(draft.facts(concept)):
            draft.remove(fact)
