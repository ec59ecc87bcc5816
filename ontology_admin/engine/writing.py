"""Writing concepts as SKOS, OWL or a spreadsheet. Whatever is written here reads back the same."""

import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import pyoxigraph
from pyoxigraph import RdfFormat

from common.errors import InputError
from common.tables import write_csv, write_xlsx
from ontology_admin.engine.hierarchy import depths, onto_weights
from ontology_admin.engine.namespaces import (
    FLAG_TYPES,
    MEDIA_TYPES,
    OWL,
    PREFIXES,
    RDFS,
    SCHEME,
    SKOS,
    TAGVINE,
    TYPE,
    XSD,
    Text,
    Triple,
)
from ontology_admin.engine.records import FLAGS, HIDDEN, PREFERRED, SYNONYM, Record
from ontology_admin.engine.table_rows import join_values

SKOS_LABELS = {PREFERRED: SKOS + "prefLabel", SYNONYM: SKOS + "altLabel", HIDDEN: SKOS + "hiddenLabel"}
OWL_LABELS = SKOS_LABELS | {PREFERRED: RDFS + "label"}
LABEL_HEADINGS = {PREFERRED: "label", SYNONYM: "synonyms", HIDDEN: "hidden"}


def write_vocabulary(records: Sequence[Record], extension: str, *, owl: bool = False) -> bytes:
    if extension not in MEDIA_TYPES:
        raise InputError(f"Tagvine cannot write “.{extension}” files. Use one of: {', '.join(MEDIA_TYPES)}.")
    if extension not in ("csv", "xlsx"):
        return serialise(owl_triples(records) if owl else skos_triples(records), extension)
    if owl:
        raise InputError("OWL cannot be written as a spreadsheet. Use .owl, .ttl, .jsonld or .nt.")
    if extension == "xlsx":
        write_xlsx(workbook := io.BytesIO(), table(records))
        return workbook.getvalue()
    write_csv(text := io.StringIO(newline=""), table(records))
    return text.getvalue().encode("utf-8-sig")


def skos_triples(records: Sequence[Record]) -> Iterator[Triple]:
    """Links are stated both ways, so that a query or a reader needs no reasoner."""
    children = defaultdict(list)
    for record in records:
        for parent in record.parents:
            children[parent].append(record.uri)
    yield SCHEME, TYPE, SKOS + "ConceptScheme"
    yield from ((SCHEME, SKOS + "hasTopConcept", record.uri) for record in records if not record.parents)
    for record in records:
        yield from concept_triples(record, children.get(record.uri, ()))


def concept_triples(record: Record, children: Iterable[str]) -> Iterator[Triple]:
    yield record.uri, TYPE, SKOS + "Concept"
    yield from _description(record, SKOS_LABELS, SKOS + "broader")
    yield from ((record.uri, SKOS + "narrower", child) for child in children)
    yield record.uri, SKOS + "inScheme", SCHEME
    if not record.parents:
        yield record.uri, SKOS + "topConceptOf", SCHEME


def measure_triples(records: Sequence[Record]) -> Iterator[Triple]:
    """What SPARQL cannot work out for itself, as it cannot count the steps of a path."""
    parents = {record.uri: record.parents for record in records}
    weights = onto_weights(parents)
    for uri, depth in depths(parents).items():
        yield uri, TAGVINE + "depth", Text(str(depth), datatype=XSD + "integer")
        yield uri, TAGVINE + "ontoWeight", Text(f"{weights[uri]:.4f}", datatype=XSD + "decimal")


def owl_triples(records: Sequence[Record]) -> Iterator[Triple]:
    yield SCHEME, TYPE, OWL + "Ontology"
    for name in ("altLabel", "hiddenLabel", "definition", "related"):
        yield SKOS + name, TYPE, OWL + "AnnotationProperty"
    for record in records:
        yield record.uri, TYPE, OWL + "Class"
        yield from _description(record, OWL_LABELS, RDFS + "subClassOf")


def _description(record: Record, label_properties: dict[str, str], parent_property: str) -> Iterator[Triple]:
    uri = record.uri
    yield from ((uri, TYPE, kind) for flag, kind in FLAG_TYPES.items() if getattr(record, flag))
    yield from ((uri, label_properties[term.kind], Text(term.text, term.language)) for term in record.labels)
    yield from ((uri, SKOS + "definition", Text(text, language)) for language, text in record.definitions.items())
    yield from ((uri, parent_property, parent) for parent in record.parents)
    yield from ((uri, SKOS + "related", other) for other in record.related)
    if record.is_retired:
        yield uri, OWL + "deprecated", Text("true", datatype=XSD + "boolean")


def serialise(triples: Iterable[Triple], extension: str) -> bytes:
    """Streams, so it suits a whole ontology: rdflib's writers take several times as long."""
    nodes: dict[str, pyoxigraph.NamedNode] = {}

    def node(iri: str) -> pyoxigraph.NamedNode:
        return nodes.get(iri) or nodes.setdefault(iri, pyoxigraph.NamedNode(iri))

    def term(value: str | Text) -> pyoxigraph.NamedNode | pyoxigraph.Literal:
        if not isinstance(value, Text):
            return node(value)
        if value.datatype:
            return pyoxigraph.Literal(value.value, datatype=node(value.datatype))
        return pyoxigraph.Literal(value.value, language=value.language or None)

    statements = (pyoxigraph.Triple(node(s), node(p), term(o)) for s, p, o in triples)
    syntax = RdfFormat.from_media_type(MEDIA_TYPES[extension])
    return pyoxigraph.serialize(statements, format=syntax, prefixes=PREFIXES) or b""


def table(records: Sequence[Record]) -> Iterator[list[str]]:
    """A header, then a row per concept, with a column for each kind of label in each language."""
    used = {(term.kind, term.language) for record in records for term in record.labels} or {(PREFERRED, "")}
    labels = sorted(used, key=lambda column: (list(LABEL_HEADINGS).index(column[0]), column[1]))
    defined = sorted({language for record in records for language in record.definitions})
    headings = [*((LABEL_HEADINGS[kind], language) for kind, language in labels), *(("definition", d) for d in defined)]
    flags = [flag.removeprefix("is_") for flag in FLAGS]
    yield [
        "uri",
        *(f"{name}@{language}" if language else name for name, language in headings),
        "parents",
        "related",
        *flags,
    ]
    for record in records:
        texts = defaultdict(list)
        for term in record.labels:
            texts[term.kind, term.language].append(term.text)
        yield [
            record.uri,
            *("".join(texts[column]) if column[0] == PREFERRED else join_values(texts[column]) for column in labels),
            *(record.definitions.get(language, "") for language in defined),
            join_values(record.parents),
            join_values(record.related),
            *("yes" if getattr(record, flag) else "" for flag in FLAGS),
        ]
