"""The concepts that imported tags, categories and domains stand for."""

import uuid
from collections.abc import Collection
from contextlib import suppress

from blogsite.transfer.engine.records import Term
from blogsite.transfer.models import OldTagAddress
from common.errors import InputError
from ontology_admin.concepts import find_concepts, invent_concept, resolve_domain, resolve_tags
from ontology_admin.editing import move_concepts
from ontology_admin.models import Closure, Concept
from posts.addresses import address_key


def is_made_up(uri: str) -> bool:
    """Whether a site made this URI for a tag of its own. Elsewhere it means less than the tag's label."""
    return uri.startswith("urn:uuid:")


class TermResolver:
    def __init__(self) -> None:
        self.by_uri: dict[str, Concept] = {}
        self.claimed: set[int] = set()

    def concepts_for(self, terms: Collection[Term]) -> dict[Term, Concept]:
        """Categories come first, so that a tag named like one means it."""
        found = {term: self._placed(term) for term in terms if term.key or (term.uri and term.name)}
        plain = {term: term.uri or term.name for term in terms if term not in found}
        by_word = resolve_tags(plain.values())
        found |= {term: by_word[word] for term, word in plain.items()}
        moved = (OldTagAddress(path=address_key(term.old_path), concept=found[term]) for term in terms if term.old_path)
        OldTagAddress.objects.bulk_create(moved, ignore_conflicts=True)
        return found

    def domain_for(self, term: Term) -> Concept:
        return resolve_domain(self.concepts_for([term])[term].uri)

    def _placed(self, term: Term) -> Concept:
        uri = term.uri or uuid.uuid5(uuid.NAMESPACE_URL, term.key or term.name).urn
        if uri not in self.by_uri:
            parent = self._placed(term.parent) if term.parent else None
            concept = find_concepts([uri]).get(uri) or (self._namesake(term, parent) if is_made_up(uri) else None)
            self.by_uri[uri] = concept or invent_concept(term.name, uri=uri, parent=parent)
            self.claimed.add(self.by_uri[uri].pk)
        return self.by_uri[uri]

    def _namesake(self, term: Term, parent: Concept | None) -> Concept | None:
        """The site's own concept of that name, unless another category of this import has taken it."""
        concept = find_concepts([term.name]).get(term.name)
        if concept is None or concept.pk in self.claimed:
            return None
        if parent and not Closure.objects.filter(ancestor=parent, descendant=concept).exists():
            with suppress(InputError):  # the ontology has them the other way round, and keeps it so
                move_concepts(None, [concept.pk], parent.pk, away_from=())
        return concept
