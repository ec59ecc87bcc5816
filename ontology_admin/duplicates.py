"""Rejecting edits that leave two concepts with the same name and no parents to distinguish them."""

from collections import defaultdict

from django.utils.translation import gettext as _

from common.errors import ConflictError
from ontology_admin.bulk import select
from ontology_admin.changes.draft import Draft
from ontology_admin.changes.tables import label_key
from ontology_admin.engine.facts import PARENT, Patch, by_concept, terms, values
from ontology_admin.engine.records import PREFERRED, Term, get_base_language
from ontology_admin.models import Concept, Label

MAX_CHECKED_CONCEPTS = 900  # The health checks find the duplicates of a larger change.


class DuplicateNameError(ConflictError):
    """The edit would give `concept_id` the name of `duplicate`. Merging the two resolves it."""

    def __init__(self, concept_id: int, duplicate: Concept, name: str) -> None:
        message = _("“%(name)s” already exists there. If the two are the same, merge them.")
        super().__init__(message % {"name": name})
        self.concept_id, self.duplicate = concept_id, duplicate


def reject_duplicate_names(draft: Draft) -> None:
    """Check the names and parents that `draft` changes. Duplicates that existed before it are allowed."""
    added, removed = by_concept(draft.patch.added), by_concept(draft.patch.removed)

    def get_old_parents(concept: int) -> set[int]:
        return set(values(draft.facts(concept) - added[concept] | removed[concept], PARENT))

    names = {
        concept: [term for term in terms(draft.facts(concept)) if term.kind == PREFERRED]
        for concept in sorted(draft.patch.concepts(PREFERRED, PARENT))
    }
    concepts_by_key = _get_concepts_by_key({label_key(term.text) for own in names.values() for term in own})

    for concept, own_names in names.items():
        parents = set(draft.parents(concept))
        for name in own_names:
            key = label_key(name.text)
            is_new_name, is_main_name = concept not in concepts_by_key[key], name.text == draft.name(concept)
            for other in sorted(concepts_by_key[key] - {concept}):
                other_parents = set(draft.parents(other))
                if is_new_name:
                    is_visible = is_main_name or _has_name(draft, other, name)
                    is_duplicate = is_visible and _is_ambiguous(parents, other_parents)
                else:
                    were_siblings = _are_siblings(get_old_parents(concept), get_old_parents(other))
                    is_duplicate = is_main_name and not were_siblings and _are_siblings(parents, other_parents)
                if is_duplicate:
                    raise _build_error(concept, Concept.objects.get(pk=other), name.text)


def find_duplicate(patch: Patch) -> tuple[int, Concept] | None:
    """Return a concept that the stored `patch` left with a namesake, and that namesake.

    Merges, deletions and undos are not rejected for this, so pages offer the merge afterwards.
    """
    concepts = {fact.concept for fact in patch.added if fact.kind in (PREFERRED, PARENT)}
    if len(concepts) > MAX_CHECKED_CONCEPTS:
        return None
    draft = Draft()
    draft.load(concepts)
    keys = {concept: label_key(draft.name(concept)) for concept in sorted(concepts)}
    concepts_by_key = _get_concepts_by_key(set(keys.values()))
    for concept, key in keys.items():
        for other in sorted(concepts_by_key[key] - {concept}):
            if _is_ambiguous(set(draft.parents(concept)), set(draft.parents(other))):
                return max(concept, other), Concept.objects.get(pk=min(concept, other))
    return None


def _get_concepts_by_key(keys: set[str]) -> dict[str, set[int]]:
    concepts_by_key = defaultdict(set)
    for key, concept in select(Label.objects.filter(kind=PREFERRED), "key", keys, "key", "concept"):
        concepts_by_key[key].add(concept)
    return concepts_by_key


def _is_ambiguous(parents: set[int], other_parents: set[int]) -> bool:
    """A concept without parents has nothing that distinguishes it from a namesake anywhere."""
    return not parents or not other_parents or bool(parents & other_parents)


def _are_siblings(parents: set[int], other_parents: set[int]) -> bool:
    return bool(parents & other_parents) or not (parents or other_parents)


def _has_name(draft: Draft, concept: int, name: Term) -> bool:
    expected = (PREFERRED, get_base_language(name), label_key(name.text))
    return any(
        (term.kind, get_base_language(term), label_key(term.text)) == expected for term in terms(draft.facts(concept))
    )


def _build_error(concept: int, duplicate: Concept, name: str) -> ConflictError:
    if concept < 0:  # not stored yet, so there is nothing to merge
        return ConflictError(
            _("“%(name)s” already exists. Find it, and move it if need be.") % {"name": duplicate.label}
        )
    return DuplicateNameError(concept, duplicate, name)
