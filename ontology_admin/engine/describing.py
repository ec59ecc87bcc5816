"""One concept as a small, sorted document that people can read too."""

from collections.abc import Iterable

import rdflib

from ontology_admin.engine.namespaces import PREFIXES, Text
from ontology_admin.engine.records import Record
from ontology_admin.engine.writing import concept_triples


def describe_concept(record: Record, children: Iterable[str], media_type: str) -> bytes:
    graph = rdflib.Graph(bind_namespaces="none")
    for prefix, namespace in PREFIXES.items():
        graph.bind(prefix, namespace)
    for subject, predicate, value in concept_triples(record, children):
        graph.add((rdflib.URIRef(subject), rdflib.URIRef(predicate), _node(value)))
    return graph.serialize(format=media_type, encoding="utf-8", context=PREFIXES)


def _node(value: str | Text) -> rdflib.term.Node:
    if isinstance(value, Text):
        return rdflib.Literal(value.value, lang=value.language or None, datatype=value.datatype or None)
    return rdflib.URIRef(value)
