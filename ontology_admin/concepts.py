"""Finding the concept that a typed tag means, or making it."""

import re
from collections.abc import Collection, Iterable

from django.utils.translation import gettext as _

from common.errors import InputError
from ontology_admin.bulk import chunks, select
from ontology_admin.changes.draft import Draft
from ontology_admin.changes.storing import store, taking_turns
from ontology_admin.changes.tables import label_key
from ontology_admin.editing import flag_concepts, new_uri, typed_label
from ontology_admin.engine.facts import LABELS, URI
from ontology_admin.engine.namespaces import is_valid_iri, label_from_iri
from ontology_admin.engine.records import PREFERRED, clean_label
from ontology_admin.models import Concept, Label, OldAddress, Revision

LOOKS_LIKE_URI = re.compile(r"(https?://|urn:\w+:)\S+")


def current_revision() -> int:
    """A number that grows with every write to the ontology, new tags included."""
    return Revision.objects.values_list("number", flat=True).first() or 0


def ids_by_uri(uris: Collection[str]) -> dict[str, int]:
    """The URI of a concept that was merged away leads to the survivor."""
    found = dict(select(Concept.objects.all(), "uri", uris, "uri", "pk"))
    found.update(select(OldAddress.objects.filter(kind=URI), "address", set(uris) - found.keys(), "address", "concept"))
    return found


def find_concepts(
    tags: Iterable[str], among: Collection[int] | None = None, *, names_only: bool = False
) -> dict[str, Concept]:
    """The concept for each URI or label that has one. A name beats a synonym, and a concept in use a retired one.

    `among` restricts label matches to those concept ids, and `names_only` to preferred labels.
    """
    texts = {tag: clean_label(tag) for tag in tags}
    by_uri = ids_by_uri({text for text in texts.values() if ":" in text})
    keys = {tag: label_key(text) for tag, text in texts.items() if text not in by_uri}
    labels = select(Label.objects.all(), "key", set(keys.values()), "key", "concept__is_retired", "kind", "concept")
    labels = (row for row in labels if (among is None or row[3] in among) and (not names_only or row[2] == PREFERRED))
    worst_first = sorted(labels, key=lambda row: (row[1], LABELS.index(row[2]), row[3]), reverse=True)
    by_key = {key: concept for key, _, _, concept in worst_first}
    ids = {tag: by_uri.get(text) or by_key.get(keys[tag], 0) for tag, text in texts.items()}
    concepts = {c.pk: c for chunk in chunks(set(ids.values()) - {0}) for c in Concept.objects.filter(pk__in=chunk)}
    return {tag: concepts[pk] for tag, pk in ids.items() if pk in concepts}


def find_unique_concept(tag: str) -> Concept | None:
    """`find_concepts` for one URI or label, but a label that fits several concepts equally well is an error."""
    if concept := find_concepts([tag]).get(tag):
        labels = Label.objects.filter(key=label_key(clean_label(tag)), concept__is_retired=concept.is_retired)
        if labels.filter(concept=concept, kind=PREFERRED).exists():
            labels = labels.filter(kind=PREFERRED)
        if labels.exclude(concept=concept).exists():
            message = _("Several concepts are named “%(name)s”. Choose one from the list, or give its URI.")
            raise InputError(message % {"name": tag[:100]})
    return concept


def resolve_tags(tags: Iterable[str]) -> dict[str, Concept]:
    """The concept for each URI or label. An unknown one makes a new concept, which waits in the builder's inbox."""
    wanted = dict.fromkeys(tags)
    found = find_concepts(wanted)
    if len(found) < len(wanted):
        with taking_turns():
            found = find_concepts(wanted)  # Someone may have made it while we waited.
            _invent([tag for tag in wanted if tag not in found])
            found = find_concepts(wanted)
    return found


def resolve_domain(label: str) -> Concept:
    """The concept with this label, found or made, and marked as a domain."""
    concept = resolve_tags([label])[label]
    if not concept.is_domain:
        flag_concepts(None, [concept.pk], "is_domain", True)
        concept.is_domain = True
    return concept


def invent_concept(name: str, *, uri: str = "", parent: Concept | None = None) -> Concept:
    """A new tag, even if another has its name, as two of a blog's categories may. A known URI gives its concept."""
    uri = uri if is_valid_iri(uri) else new_uri()
    with taking_turns():
        if not ids_by_uri([uri]):
            draft = Draft()
            draft.set_flag(concept := draft.create(uri, [typed_label(name)]), "is_invented", True)
            if parent:
                draft.put_under(concept, parent.pk)
            store(draft.patch)
        return find_concepts([uri])[uri]


def _invent(tags: list[str]) -> None:
    draft, seen = Draft(), set()
    for text in (" ".join(clean_label(tag).split()) for tag in tags):
        is_uri = bool(LOOKS_LIKE_URI.fullmatch(text)) and is_valid_iri(text)
        if is_uri and text.startswith("urn:uuid:"):
            raise InputError(_("There is no tag %(uri)s. It may have been deleted.") % {"uri": text})
        if (key := text if is_uri else label_key(text)) not in seen:
            seen.add(key)
            label = typed_label(label_from_iri(text) or text, language="") if is_uri else typed_label(text)
            draft.set_flag(draft.create(text if is_uri else new_uri(), [label]), "is_invented", True)
    store(draft.patch)
