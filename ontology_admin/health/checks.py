"""Checks for what makes an ontology tag badly, each with its fix."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

from django.utils.translation import gettext_lazy as _

from common.models import User
from ontology_admin.changes.draft import Draft, changing
from ontology_admin.duplicates import reject_duplicate_names
from ontology_admin.health import finding, fixing
from ontology_admin.health.finding import Finding, Grounds
from ontology_admin.merging import Merger, check_removals
from ontology_admin.models import Change, IgnoredFinding
from ontology_admin.tree import Brief, briefs
from ontology_admin.usage import registry


class Shown(TypedDict):
    key: str
    concept: Brief
    posts: int
    other: Brief | None
    other_posts: int
    note: str


@dataclass(frozen=True)
class Check:
    title: Any
    explanation: Any
    fix_name: Any
    find: Callable[[Grounds], Iterator[Finding]]
    fix: Callable[[Merger, Finding, str], None]
    other_heading: Any = ""
    asks_for: Any = ""  # what the editor must type for the fix


CHECKS = {
    "duplicates": Check(
        _("Likely duplicates"),
        _("One thing under two names splits its posts."),
        _("Merge"),
        finding.duplicates,
        fixing.merge,
        _("Merge into"),
    ),
    "clashes": Check(
        _("Clashing labels"),
        _("A word that names two concepts cannot be tagged with certainty."),
        _("Remove synonym"),
        finding.clashes,
        fixing.drop_synonym,
        _("Also a label of"),
    ),
    "unplaced": Check(
        _("Unplaced concepts"),
        _("Readers cannot browse to these, and they help no domain."),
        _("Place"),
        finding.unplaced,
        fixing.place,
        asks_for=_("Parent"),
    ),
    "unused": Check(
        _("Unused concepts"),
        _("No post has these. Retire those that none ever will."),
        _("Retire"),
        finding.unused,
        fixing.retire,
    ),
    "translations": Check(
        _("Missing translations"),
        _("These are not found in posts of the other language."),
        _("Save names"),
        finding.untranslated,
        fixing.translate,
        asks_for=_("Name"),
    ),
    "redundant": Check(
        _("Redundant parents"),
        _("These are already below that parent by a longer way."),
        _("Remove parent"),
        finding.redundant,
        fixing.unlink,
        _("Parent"),
    ),
}


def findings(name: str) -> list[Finding]:
    ignored = set(IgnoredFinding.objects.filter(check_name=name).values_list("key", flat=True))
    return _not_ignored(name, Grounds.now(), ignored)


def count_findings() -> dict[str, int]:
    grounds, ignored = Grounds.now(), list(IgnoredFinding.objects.values_list("check_name", "key"))
    return {name: len(_not_ignored(name, grounds, {key for of, key in ignored if of == name})) for name in CHECKS}


def _not_ignored(name: str, grounds: Grounds, ignored: set[str]) -> list[Finding]:
    named = {int(number) for key in ignored for number in key.split("-")[:2]}  # spares making every finding's keys
    return [
        f
        for f in CHECKS[name].find(grounds)
        if f.concept not in named or not {f.key, f._replace(concept=f.other, other=f.concept).key} & ignored
    ]


def present(found: Sequence[Finding]) -> list[Shown]:
    ids = {pk for item in found for pk in item[:2]} - {0}
    named, posts = briefs(ids), registry.post_counts(ids)
    return [
        Shown(
            key=f.key,
            concept=named[f.concept],
            posts=posts.get(f.concept, 0),
            other=named.get(f.other),
            other_posts=posts.get(f.other, 0),
            note=f.note,
        )
        for f in found
        if f.concept in named
    ]


def fix(user: User | None, name: str, values: Mapping[str, str], version: str | None = None) -> Change | None:
    """Fix the findings with these keys, as one change. Those that no longer hold are passed over.

    `version` confirms the impact of any merges: see `check_removals`.
    """
    with changing(user) as draft:
        _draft_fixes(draft, name, values)
        check_removals(draft, version)
        if not draft.patch.deleted:
            reject_duplicate_names(draft)
    return draft.change


def _draft_fixes(draft: Draft, name: str, values: Mapping[str, str]) -> None:
    chosen = [item for item in findings(name) if item.key in values]
    concepts = dict.fromkeys(item.concept for item in chosen)
    draft.load(concepts)
    subject, merger = draft.names(concepts), Merger(draft)
    for item in chosen:
        CHECKS[name].fix(merger, item, values[item.key])
    draft.describe(Change.Action.FIX, subject)


def ignore(name: str, keys: Sequence[str]) -> None:
    rows = [IgnoredFinding(check_name=name, key=item.key) for item in findings(name) if item.key in keys]
    IgnoredFinding.objects.bulk_create(rows, ignore_conflicts=True)


def stop_ignoring(name: str) -> None:
    IgnoredFinding.objects.filter(check_name=name).delete()
