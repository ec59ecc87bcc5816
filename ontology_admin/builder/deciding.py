"""Acting on inbox entries. However many there are, they make one change, so one undo takes them back."""

from collections.abc import Sequence
from typing import NamedTuple

from django.utils.translation import gettext as _

from common.errors import InputError
from common.models import User
from ontology_admin.builder.dismissals import DISMISSALS, set_dismissed
from ontology_admin.builder.inbox import waiting
from ontology_admin.bulk import chunks
from ontology_admin.changes.draft import Draft, changing, quote_names
from ontology_admin.changes.tables import label_key
from ontology_admin.concepts import find_unique_concept
from ontology_admin.duplicates import reject_duplicate_names
from ontology_admin.editing import new_uri, typed_label
from ontology_admin.merging import Merger, check_removals, take_labels
from ontology_admin.models import Candidate, Change

ACTIONS = ("accept", "place", "merge", "dismiss", "restore")


class Decision(NamedTuple):
    """ "accept" follows the best proposal, provided that it is `target` if that is given.

    "place" with no target keeps the entry at the top.
    """

    entry: int
    action: str
    target: int | None = None
    target_name: str = ""  # in place of an id; a parent is made if need be


class Outcome(NamedTuple):
    change: Change | None
    done: int
    left: list[str]  # the names of entries that would have made a cycle, or had nothing to accept


def decide(user: User | None, decisions: Sequence[Decision], version: str | None = None) -> Outcome:
    """`version` confirms the impact of any merges: see `check_removals`."""
    with changing(user) as draft:
        done, left = _draft_decisions(draft, decisions)
        check_removals(draft, version)
        if not draft.patch.deleted:
            reject_duplicate_names(draft)
        previous = set_dismissed(
            (e.pk, decision.action != "restore") for e, decision in done if _only_marks(e, decision)
        )
        draft.describe(Change.Action.BUILD, quote_names([str(entry) for entry, _decision in done]))
        if previous and draft.change:
            draft.change.receipts = {DISMISSALS: previous}
    return Outcome(draft.change, len(done), left)


def _draft_decisions(draft: Draft, decisions: Sequence[Decision]) -> tuple[list[tuple[Candidate, Decision]], list[str]]:
    """Returns what can be done, and the names of the entries that are left."""
    if any(decision.action == "merge" and not (decision.target or decision.target_name) for decision in decisions):
        raise InputError(_("Choose the concept to merge into."))
    entries = {c.pk: c for chunk in chunks(d.entry for d in decisions) for c in waiting().filter(pk__in=chunk)}
    draft.require([decision.target for decision in decisions if decision.target])
    draft.load(entry.concept_id for entry in entries.values() if entry.concept_id)
    current = {decision.entry: decision for decision in decisions if decision.entry in entries}
    names = dict.fromkeys(decision.target_name for decision in current.values() if decision.target_name)
    known = {name: concept.pk for name in names if (concept := find_unique_concept(name))}
    for decision in current.values():
        if decision.action == "merge" and not decision.target and decision.target_name not in known:
            raise InputError(_("There is no concept named “%(name)s”.") % {"name": decision.target_name[:100]})
    new_names = {label_key(name): name for name in reversed(names) if name not in known}
    created = {key: draft.create(new_uri(), [typed_label(name)]) for key, name in new_names.items()}
    targets = {name: known.get(name) or created[label_key(name)] for name in names}
    merger, done, left = Merger(draft), [], []
    # The surest go first, so that where two propose each other, the better proposal wins.
    for decision in sorted(current.values(), key=lambda decision: -entries[decision.entry].score):
        entry = entries[decision.entry]
        decision = decision._replace(target=decision.target or targets.get(decision.target_name))
        if _only_marks(entry, decision) or _apply(draft, merger, entry, decision):
            done.append((entry, decision))
        else:
            left.append(str(entry))
    return done, left


def _only_marks(entry: Candidate, decision: Decision) -> bool:
    """Keeping a tag at the top changes no concept either: it just leaves the inbox."""
    is_kept = decision.action == "place" and entry.concept_id is not None and not decision.target
    return is_kept or decision.action in ("dismiss", "restore")


def _apply(draft: Draft, merger: Merger, entry: Candidate, decision: Decision) -> bool:
    action, target = decision.action, decision.target
    if action == "accept":
        if not entry.proposals or target not in (None, entry.proposals[0]["concept"]):
            return False
        action, target = entry.proposals[0]["action"], entry.proposals[0]["concept"]
    if target and not draft.facts(target := merger.survivor(target)):
        return False
    if action == "merge" and target:
        if entry.concept_id:
            return merger.merge(entry.concept_id, target)
        take_labels(draft, target, [typed_label(entry.term)])
        return True
    concept = (
        merger.survivor(entry.concept_id) if entry.concept_id else draft.create(new_uri(), [typed_label(entry.term)])
    )
    if target and concept in draft.ancestors(target):
        return False
    if target:
        draft.put_under(concept, target)
    return True
