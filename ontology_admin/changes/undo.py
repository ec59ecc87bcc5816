"""Taking back any change in the history, or saying which later ones are in the way."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from django.utils.translation import gettext as _

from common.errors import ConflictError
from common.models import User
from ontology_admin.builder.dismissals import DISMISSALS, set_dismissed
from ontology_admin.bulk import select
from ontology_admin.changes.closure import CycleRefusedError, ancestry_after
from ontology_admin.changes.storing import commit, taking_turns
from ontology_admin.changes.tables import load_facts
from ontology_admin.engine.facts import LINKS, OLD_ADDRESS, PARENT, URI, Fact, Patch
from ontology_admin.engine.records import PREFERRED
from ontology_admin.models import Change, Concept, Edge, Mention, OldAddress
from ontology_admin.reports import Impact, check_impact, impact, names_then
from ontology_admin.usage import registry

Slot = tuple[Any, ...]


class UndoBlockedError(ConflictError):
    def __init__(self, blockers: list[Change]) -> None:
        named = "; ".join(f"#{change.pk} {change}" for change in blockers[:10])
        super().__init__(
            _("Undo these later changes first: %(changes)s.") % {"changes": named}
            if blockers
            else _("This cannot be undone, as a new tag has taken the same URI. Delete that tag first.")
        )
        self.blockers = blockers


def undo(change_id: int, user: User | None, version: str | None = None) -> Change:
    """`version` is that of the previewed impact, or empty if the caller saw no preview. `None` skips the check.

    Without a preview, an undo is rejected if it removes a concept that records have started to use since the change.
    """
    with taking_turns():
        change = Change.objects.get(pk=change_id)
        patch = plan_undo(change)
        if version or (version is not None and _removes_unseen_rows(change, patch)):
            check_impact(impact(patch, names_then(change)), version)
        reversal = Change(action=change.action, subject=change.subject, target=change.target, user=user)
        reversal.undoes, reversal.is_reversal = change, not change.is_reversal
        if dismissals := change.receipts.get(DISMISSALS):
            reversal.receipts = {DISMISSALS: set_dismissed(dismissals)}
        commit(patch, reversal)
    return reversal


def _removes_unseen_rows(change: Change, patch: Patch) -> bool:
    # A redo may touch the rows that the original merge or deletion touched.
    receipts = change.undoes.receipts if change.is_reversal and change.undoes else {}
    deleted = patch.deleted
    return any(
        usage.has_rows_outside(receipts.get(usage.name, {}), deleted) for usage in registry.get_reported_usages()
    )


def preview_undo(change: Change) -> Impact:
    return impact(plan_undo(change), names_then(change))


def plan_undo(change: Change) -> Patch:
    """The patch that takes the change back, if what it did is still as it left it."""
    if change.is_undone:
        raise ConflictError(_("That change has already been undone."))
    patch = Patch.from_json(change.patch).reversed()
    obstacles = set(_obstacles(patch))
    try:
        if not obstacles:
            ancestry_after(patch)
            return patch
    except CycleRefusedError as cycle:
        obstacles = {Fact(child, PARENT, "", parent).slot for child, parent in pairwise(cycle.path)}
    raise UndoBlockedError(_last_to_touch(obstacles, change))


def _obstacles(patch: Patch) -> Iterator[Slot]:
    created, deleted = patch.created, patch.deleted
    now = set(load_facts(patch.concepts() | patch.linked()))
    staying = now - patch.removed
    # What it added is gone, or something else stands where it removed a fact.
    yield from (fact.slot for fact in patch.removed - now)
    yield from {fact.slot for fact in patch.added}.intersection(fact.slot for fact in staying)
    # A concept that it needs is gone, or would be left with no name.
    alive = {fact.concept for fact in staying if fact.kind == URI} | created.keys()
    needed = {fact.concept for fact in patch.added} | {fact.value for fact in patch.added if fact.kind in LINKS}
    yield from ((concept, URI, "") for concept in needed - alive)
    named = {fact.concept for facts in (staying, patch.added) for fact in facts if fact.kind == PREFERRED}
    yield from ((concept, PREFERRED) for concept in alive - named)
    # A concept that it made has since been given more.
    yield from (fact.slot for fact in staying if fact.concept in deleted)
    children = (
        Fact(child, PARENT, "", parent)
        for child, parent in select(Edge.objects.all(), "parent", deleted, "child", "parent")
    )
    yield from (fact.slot for fact in children if fact not in patch.removed)
    # A URI that it would bring back has come in again.
    uris = {fact.value for fact in patch.added if fact.kind == URI or fact[1:3] == (OLD_ADDRESS, URI)}
    holders = [Fact(pk, URI, "", uri) for pk, uri in select(Concept.objects.all(), "uri", uris, "pk", "uri")]
    old = select(OldAddress.objects.filter(kind=URI), "address", uris, "concept", "address")
    holders += [Fact(pk, OLD_ADDRESS, URI, uri) for pk, uri in old]
    yield from (fact.slot for fact in holders if fact not in patch.removed)


def _last_to_touch(obstacles: set[Slot], change: Change) -> list[Change]:
    """For each obstacle, the newest change that has a hand in it; newest first."""
    mentions = Mention.objects.filter(change__gt=change.pk)
    blockers = []
    for pk in sorted(set(select(mentions, "concept", {slot[0] for slot in obstacles}, "change")), reverse=True):
        later = Change.objects.get(pk=pk)
        patch = Patch.from_json(later.patch)
        if touched := obstacles & {slot for fact in patch.added | patch.removed for slot in (fact.slot, fact[:2])}:
            obstacles -= touched
            blockers.append(later)
        if not obstacles:
            break
    return blockers
