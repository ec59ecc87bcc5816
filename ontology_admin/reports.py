"""Saying in words what a patch does, for previews and the history."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NotRequired, TypedDict

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from common.errors import ConflictError
from ontology_admin.changes.draft import Draft
from ontology_admin.engine.facts import (
    DEFINITION,
    FLAG,
    LINKS,
    OLD_ADDRESS,
    PARENT,
    RELATED,
    SLUG,
    URI,
    Fact,
    Patch,
    by_concept,
)
from ontology_admin.engine.records import HIDDEN, PREFERRED, SYNONYM, Skip
from ontology_admin.models import Change
from ontology_admin.usage import registry

SHOWN = 100
KIND_NAMES = {
    PARENT: gettext_lazy("parent"),
    FLAG: gettext_lazy("marked as"),
    PREFERRED: gettext_lazy("name"),
    SYNONYM: gettext_lazy("synonym"),
    HIDDEN: gettext_lazy("hidden label"),
    DEFINITION: gettext_lazy("definition"),
    RELATED: gettext_lazy("related"),
    SLUG: gettext_lazy("address"),
    OLD_ADDRESS: gettext_lazy("redirect from"),
}
FLAG_NAMES = {
    "is_domain": gettext_lazy("domain"),
    "is_barred": gettext_lazy("never automatic"),
    "is_retired": gettext_lazy("retired"),
    "is_invented": gettext_lazy("author's tag"),
}


class Difference(TypedDict):
    """What happens to one concept."""

    name: str
    fate: str  # "added", "changed" or "deleted"
    gains: list[str]
    losses: list[str]


class Use(TypedDict):
    what: str
    count: int


class Impact(TypedDict):
    uses: list[Use]
    concepts: int
    differences: list[Difference]
    version: str  # identifies this impact, so that a write can be checked against its preview


class UnconfirmedImpactError(ConflictError):
    """The write would touch something that the caller has not been shown. Repeat it with `impact["version"]`."""

    def __init__(self, impact: Impact, *, is_stale: bool) -> None:
        super().__init__(
            _("Something has changed since your preview, so nothing was done. Check it again.")
            if is_stale
            else _("This touches posts or other records. Check its impact, and confirm it with that version.")
        )
        self.impact, self.is_stale = impact, is_stale


class Skipped(TypedDict):
    why: str
    count: int
    examples: list[str]


class ImportReport(TypedDict):
    concepts: int
    added: int
    changed: int
    unchanged: int
    differences: list[Difference]
    skipped: list[Skipped]
    version: NotRequired[str]  # of a preview's patch


def differences(patch: Patch, name: Callable[[int], str]) -> list[Difference]:
    """The first few: deletions, then changes, then additions."""
    fates = dict.fromkeys(patch.created, "added") | dict.fromkeys(patch.deleted, "deleted")
    order = ["deleted", "changed", "added"]
    concepts = sorted(patch.concepts(), key=lambda concept: (order.index(fates.get(concept, "changed")), abs(concept)))
    shown = dict.fromkeys(concepts[:SHOWN])
    gains, losses = (
        by_concept(fact for fact in facts if fact.concept in shown) for facts in (patch.added, patch.removed)
    )

    def phrases(concept: int, facts: Iterable[Fact]) -> list[str]:
        # The name of a concept that comes or goes is already on its line.
        said = (fact for fact in facts if concept not in fates or (fact.kind != SLUG and fact.value != name(concept)))
        said = (fact for fact in said if URI not in fact[1:3])
        ordered = sorted(said, key=lambda fact: (list(KIND_NAMES).index(fact.kind), fact))
        limit = 5 if concept in fates else 20
        rest = [_("%(count)d more") % {"count": len(ordered) - limit}] if len(ordered) > limit else []
        return [_phrase(fact, name) for fact in ordered[:limit]] + rest

    return [
        Difference(name=name(c), fate=fates.get(c, "changed"), gains=phrases(c, gains[c]), losses=phrases(c, losses[c]))
        for c in shown
    ]


def _phrase(fact: Fact, name: Callable[[int], str]) -> str:
    if fact.kind == FLAG:
        return f"{KIND_NAMES[FLAG]}: {FLAG_NAMES[fact.key]}"
    if fact.kind in LINKS:
        return f"{KIND_NAMES[fact.kind]}: {name(fact.value)}"
    if fact.kind in (SLUG, OLD_ADDRESS):
        return f"{KIND_NAMES[fact.kind]}: /tags/{fact.value}/"
    text = fact.value if len(fact.value) <= 120 else fact.value[:119] + "…"
    return f"{KIND_NAMES[fact.kind]} ({fact.key}): {text}" if fact.key else f"{KIND_NAMES[fact.kind]}: {text}"


def impact(patch: Patch, names: Callable[[int], str] | None = None) -> Impact:
    """What a patch that is yet to be stored would touch."""
    gone, usages = patch.deleted, registry.get_reported_usages()
    counts = {usage.name: count for usage in usages if (count := sum(usage.counts(gone).values()))}
    return Impact(
        uses=[Use(what=str(usage.description), count=counts[usage.name]) for usage in usages if usage.name in counts],
        concepts=len(patch.concepts()),
        differences=differences(patch, names or Draft().name),
        version=patch.compute_digest(counts),
    )


def check_impact(current: Impact, version: str) -> None:
    """`version` comes from the preview that the caller saw, and is empty if there was none."""
    if version != current["version"]:
        raise UnconfirmedImpactError(current, is_stale=bool(version))


def what_it_did(change: Change) -> list[Difference]:
    return differences(Patch.from_json(change.patch), names_then(change))


def names_then(change: Change) -> Callable[[int], str]:
    return dict(change.mentions.values_list("concept", "name")).__getitem__


def report_import(draft: Draft, concepts: int, skipped: list[Skip]) -> ImportReport:
    added, touched = len(draft.patch.created), len(draft.patch.concepts())
    items_by_reason = defaultdict(list)
    for skip in skipped:
        items_by_reason[skip.why].append(skip.what)
    return ImportReport(
        concepts=concepts,
        added=added,
        changed=touched - added,
        unchanged=max(concepts - touched, 0),
        differences=differences(draft.patch, draft.name),
        skipped=[
            Skipped(why=why, count=len(items), examples=items)
            for why, items in sorted(items_by_reason.items(), key=lambda pair: -len(pair[1]))
        ],
    )


def summarise_import(report: ImportReport) -> str:
    counts = {**report, "skipped": sum(group["count"] for group in report["skipped"])}
    return _("%(added)d added, %(changed)d changed, %(unchanged)d unchanged, %(skipped)d skipped") % counts
