"""Triples sorted by what they mean for a vocabulary. Of the rest, only the subject and the property are kept."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from ontology_admin.engine.namespaces import OWL, RDF, RDFS, SKOS, SKOSXL, TYPE, Text, Triple, local_name

MEANINGS = {
    TYPE: "type",
    RDF + "first": "first",
    RDF + "rest": "rest",
    RDFS + "label": "label",
    RDFS + "comment": "comment",
    RDFS + "subClassOf": "subclass",
    OWL + "equivalentClass": "equivalent",
    OWL + "sameAs": "equivalent",
    OWL + "intersectionOf": "intersection",
    OWL + "imports": "imports",
    SKOS + "prefLabel": "pref",
    SKOS + "altLabel": "alt",
    SKOS + "hiddenLabel": "hidden",
    SKOS + "definition": "definition",
    SKOS + "scopeNote": "scope",
    SKOS + "broader": "broader",
    SKOS + "narrower": "narrower",
    SKOS + "related": "related",
    SKOSXL + "prefLabel": "pref",
    SKOSXL + "altLabel": "alt",
    SKOSXL + "hiddenLabel": "hidden",
    SKOSXL + "literalForm": "form",
    RDF + "value": "form",
    "http://purl.org/dc/terms/description": "comment",
    "http://purl.obolibrary.org/obo/IAO_0000115": "definition",
    "http://purl.obolibrary.org/obo/IAO_0000118": "keyword",
    "http://publications.europa.eu/ontology/euvoc#status": "status",
}
# These restate the hierarchy or name the file's scheme, so dropping them loses nothing.
REDUNDANT = {SKOS + name for name in ("inScheme", "topConceptOf", "broaderTransitive", "narrowerTransitive")}
# JSON-LD whose context lacks `"@type": "@id"` gives these as text, where a URI is meant.
BETWEEN_CONCEPTS = {"broader", "narrower", "related"}
# Ontologies coin their own properties for these two, so they are known by name in any namespace.
KEYWORD = re.compile(r"(has_?)?(keywords?\d*|(exact_?)?synonyms?|alternat(e|ive)_?name)", re.IGNORECASE)
RETIRED = re.compile(r"(is_?)?(deprecated|retired|obsolete)", re.IGNORECASE)


@lru_cache(maxsize=4096)
def _meaning(predicate: str) -> str:
    name = local_name(predicate)
    return MEANINGS.get(predicate) or (
        "keyword" if KEYWORD.fullmatch(name) else "retired" * bool(RETIRED.fullmatch(name))
    )


class Statements:
    def __init__(self, triples: Iterable[Triple]) -> None:
        self.links: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self.literals: dict[str, list[tuple[str, Text]]] = defaultdict(list)
        self.ignored: dict[str, set[str]] = defaultdict(set)  # the subjects of each unknown property
        for subject, predicate, value in triples:
            if meaning := _meaning(predicate):
                if isinstance(value, Text) and meaning in BETWEEN_CONCEPTS:
                    self.links[meaning].append((subject, value.value.strip()))
                elif isinstance(value, Text):
                    self.literals[meaning].append((subject, value))
                else:
                    self.links[meaning].append((subject, value))
            elif predicate not in REDUNDANT:
                self.ignored[predicate].add(subject)
        self.forms: dict[str, list[Text]] = defaultdict(list)
        for node, text in self.literals["form"]:
            self.forms[node].append(text)

    def typed(self, *types: str) -> list[str]:
        wanted = set(types)
        return list(dict.fromkeys(subject for subject, kind in self.links["type"] if kind in wanted))

    def texts(self, meaning: str) -> Iterator[tuple[str, Text]]:
        """Literals, whether given directly or through a node of their own, as in SKOS-XL."""
        yield from self.literals[meaning]
        for subject, node in self.links[meaning]:
            for text in self.forms.get(node, ()):
                yield subject, text


def is_blank(node: str) -> bool:
    return node.startswith("_:")
