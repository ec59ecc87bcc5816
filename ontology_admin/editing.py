"""Creating, editing and moving concepts."""

import uuid
import zlib
from collections.abc import Collection, Iterable, Mapping
from typing import TypedDict

from django.utils.translation import gettext as _

from common.errors import ConflictError, InputError
from common.language.normalise import fold
from common.models import User
from ontology_admin.changes.addresses import wished_slug
from ontology_admin.changes.draft import Draft, changing
from ontology_admin.changes.tables import load_facts
from ontology_admin.duplicates import reject_duplicate_names
from ontology_admin.engine import records
from ontology_admin.engine.facts import (
    DEFINITION,
    LABELS,
    LINKS,
    OLD_ADDRESS,
    PARENT,
    RELATED,
    SLUG,
    Fact,
    terms,
    values,
)
from ontology_admin.engine.records import FLAGS, PREFERRED, Term
from ontology_admin.models import Change, Concept

Action = Change.Action
MAX_LABELS = 2000


class Details(TypedDict, total=False):
    """What is given replaces what the concept had. `name` replaces just the label that it is known by."""

    name: str
    slug: str
    labels: list[Term]
    definitions: dict[str, str]
    parents: list[int]
    related: list[int]
    is_domain: bool
    is_barred: bool
    is_retired: bool
    is_invented: bool


def new_uri() -> str:
    return uuid.uuid4().urn


def typed_label(text: str, kind: str = PREFERRED, language: str | None = None) -> Term:
    """A label as a person typed it, checked. With no `language`, its script selects Thai or English."""
    text = records.clean_label(text)
    if not fold(text) or len(text) > records.MAX_LABEL_LENGTH:
        raise InputError(_("A name must have 1 to %(limit)d characters.") % {"limit": records.MAX_LABEL_LENGTH})
    return Term(kind, records.infer_language(text) if language is None else _language(language), text)


def _language(tag: str) -> str:
    if not records.is_language(tag := records.clean_language(records.clean_label(tag))):
        raise InputError(_("“%(tag)s” is not a language code, such as en, th or pt-br.") % {"tag": tag[:40]})
    return tag


def version_of(concept: int) -> int:
    """A checksum of its labels, definitions, flags and address. Links are left out, as they are changed one by one."""
    return zlib.crc32(repr(sorted(fact for fact in load_facts([concept]) if fact.kind not in LINKS)).encode())


def create_concept(user: User | None, details: Details) -> tuple[Concept, Change | None]:
    with changing(user) as draft:
        concept = draft.create(new_uri(), [])
        _fill(draft, concept, details)
        draft.replace(
            concept, [SLUG], [Fact(concept, SLUG, "", wished_slug(details.get("slug") or draft.name(concept)))]
        )
        reject_duplicate_names(draft)
        draft.describe(Action.CREATE, draft.names([concept]))
    return Concept.objects.get(pk=draft.ids[concept]), draft.change


def update_concept(user: User | None, concept: int, details: Details, version: int | None = None) -> Change | None:
    """With the `version` that the editor saw, it refuses to overwrite what someone has saved since."""
    with changing(user) as draft:
        draft.require([concept])
        if version is not None and version != version_of(concept):
            raise ConflictError(_("Someone has changed this concept since you opened it. Reload it and try again."))
        old_name, quoted = draft.name(concept), draft.names([concept])
        _fill(draft, concept, details)
        reject_duplicate_names(draft)
        is_renamed = draft.name(concept) != old_name
        if details.get("slug") or wished_slug(draft.name(concept)) != wished_slug(old_name):
            _readdress(draft, concept, wished_slug(details.get("slug") or draft.name(concept)))
        draft.describe(Action.RENAME if is_renamed else Action.EDIT, quoted, draft.names([concept]) * is_renamed)
    return draft.change


def _fill(draft: Draft, concept: int, details: Details) -> None:
    parents, related = details.get("parents", ()), details.get("related", ())
    draft.require([*parents, *related])
    if concept in related:
        raise InputError(_("A concept cannot be related to itself."))
    labels = terms(draft.facts(concept))
    if "labels" in details:
        labels = [typed_label(text, kind, language) for kind, language, text in details["labels"]]
    if "name" in details:
        labels = _renamed(labels, details["name"])
    if not any(term.kind == PREFERRED for term in labels):
        raise InputError(_("A concept needs a name in at least one language."))
    if len(labels) > MAX_LABELS:
        raise InputError(_("A concept can have at most %(limit)d labels.") % {"limit": MAX_LABELS})
    draft.replace(concept, LABELS, (Fact(concept, *term) for term in records.tidy_labels(labels)))
    if "definitions" in details:
        draft.replace(concept, [DEFINITION], _definitions(concept, details["definitions"]))
    if "parents" in details:
        _set_parents(draft, concept, parents)
    if "related" in details:
        draft.replace(concept, [RELATED], (Fact(concept, RELATED, "", other) for other in related))
    for flag in details.keys() & FLAGS:
        draft.set_flag(concept, flag, bool(details.get(flag)))


def _renamed(labels: list[Term], name: str) -> list[Term]:
    """A Thai name replaces the Thai label, and any other the label that English readers see."""
    new = typed_label(name)
    is_thai = new.language == "th"
    rivals = [
        term for term in labels if term.kind == PREFERRED and (records.get_base_language(term) == "th") == is_thai
    ]
    if len([term for term in labels if term.kind == PREFERRED]) == 1 and not rivals:
        return [new, *(term for term in labels if term.kind != PREFERRED)]
    old = min(rivals, key=lambda term: records.language_rank(term.language, "en"), default=new)
    return [old._replace(text=new.text), *(term for term in labels if term != old)]


def _definitions(concept: int, definitions: dict[str, str]) -> list[Fact]:
    texts = {_language(language): records.clean_text(text) for language, text in definitions.items()}
    if any(len(text) > records.MAX_DEFINITION_LENGTH for text in texts.values()):
        raise InputError(
            _("A definition can have at most %(limit)d characters.") % {"limit": records.MAX_DEFINITION_LENGTH}
        )
    return [Fact(concept, DEFINITION, language, text) for language, text in texts.items() if text]


def _set_parents(draft: Draft, concept: int, parents: Collection[int]) -> None:
    draft.replace(concept, [PARENT], ())
    for parent in parents:
        draft.put_under(concept, parent)


def _readdress(draft: Draft, concept: int, slug: str) -> None:
    (old,) = values(draft.facts(concept), SLUG)
    if slug != old:
        draft.replace(concept, [SLUG], [Fact(concept, SLUG, "", slug)])
        draft.remove(Fact(concept, OLD_ADDRESS, SLUG, slug))
        draft.add(Fact(concept, OLD_ADDRESS, SLUG, old))


def _check_parent(draft: Draft, concept: int, expected_parent: int | None) -> None:
    parents = draft.parents(concept)
    is_as_expected = expected_parent in parents if expected_parent else not parents
    if not is_as_expected:
        message = _("Someone has moved “%(name)s” since you opened the tree. Reload it and try again.")
        raise ConflictError(message % {"name": draft.name(concept)})


def move_concepts(
    user: User | None,
    concepts: Collection[int],
    to: int | None,
    away_from: Iterable[int] | None = None,
    expected_parents: Mapping[int, int | None] | None = None,
) -> Change | None:
    """Put concepts under `to`, and out of the parents in `away_from`: by default, all the others.

    `expected_parents` has the parent that the editor saw each concept under, or `None` for the top level.
    """
    leaving = None if away_from is None else list(away_from)
    with changing(user) as draft:
        draft.require([*concepts, *filter(None, [to]), *(leaving or ())])
        for concept in concepts:
            if expected_parents and concept in expected_parents:
                _check_parent(draft, concept, expected_parents[concept])
            kept = [parent for parent in draft.parents(concept) if leaving is not None and parent not in leaving]
            _set_parents(draft, concept, [*kept, to] if to else kept)
        reject_duplicate_names(draft)
        if to:
            draft.describe(Action.LINK if leaving == [] else Action.MOVE, draft.names(concepts), draft.names([to]))
        else:
            draft.describe(Action.UNLINK if leaving else Action.LIFT, draft.names(concepts), draft.names(leaving or ()))
    return draft.change


def flag_concepts(user: User | None, concepts: Collection[int], flag: str, is_set: bool) -> Change | None:
    with changing(user) as draft:
        draft.require(concepts)
        for concept in concepts:
            draft.set_flag(concept, flag, is_set)
        draft.describe(Action.RETIRE if flag == "is_retired" and is_set else Action.EDIT, draft.names(concepts))
    return draft.change


def relate_concepts(user: User | None, concept: int, other: int, is_related: bool) -> Change | None:
    with changing(user) as draft:
        draft.require([concept])
        related = set(values(draft.facts(concept), RELATED))
        _fill(draft, concept, {"related": list(related | {other} if is_related else related - {other})})
        draft.describe(Action.EDIT, draft.names([concept]))
    return draft.change
