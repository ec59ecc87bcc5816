"""How an OWL or RDFS ontology reads as a vocabulary."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ontology_admin.engine.namespaces import OWL, RDF, RDFS, SCHEME, SKOS, label_from_iri, local_name
from ontology_admin.engine.records import PREFERRED, Record, Term, Vocabulary
from ontology_admin.engine.statements import Statements, is_blank

WORDS = re.compile(r"[A-Za-z]{3}[A-Za-z ]*")


def _is_topic(node: str) -> bool:
    return not is_blank(node) and not node.startswith((OWL, RDF, RDFS, SKOS))


def classes(statements: Statements) -> list[str]:
    """The declared classes or, in a file that declares none, those that subclass statements name."""
    declared = statements.typed(OWL + "Class", RDFS + "Class", OWL + "DeprecatedClass")
    return list(
        filter(_is_topic, declared or dict.fromkeys(end for pair in statements.links["subclass"] for end in pair))
    )


def individuals(statements: Statements, named_classes: list[str]) -> list[str]:
    known = set(named_classes)
    return [uri for uri, kind in statements.links["type"] if kind in known and uri not in known]


def add_class_structure(vocabulary: Vocabulary, statements: Statements) -> None:
    records = vocabulary.records
    for child, parent in _class_parents(statements, records):
        if child in records and child != parent and _is_topic(parent):
            records[child].parents.append(parent)
    if SCHEME not in statements.typed(OWL + "Ontology"):
        for record in records.values():
            _add_iri_name(record)
    _fold_equivalents(records, statements)


def _class_parents(statements: Statements, records: dict[str, Record]) -> Iterator[tuple[str, str]]:
    declared = set(classes(statements))
    yield from ((uri, kind) for uri, kind in statements.links["type"] if kind in declared and uri not in declared)
    parts: dict[str, list[str]] = defaultdict(list)
    for meaning in ("intersection", "first", "rest"):
        for node, part in statements.links[meaning]:
            parts[node].append(part)
    equivalents = [pair for a, b in statements.links["equivalent"] for pair in ((a, b), (b, a)) if is_blank(pair[1])]
    for child, expression in [*statements.links["subclass"], *statements.links["intersection"], *equivalents]:
        if child in records:
            yield from ((child, parent) for parent in _named_members(expression, parts))


def _named_members(expression: str, parts: dict[str, list[str]]) -> list[str]:
    """The class itself or, through any depth of intersections, their named members."""
    nodes, seen = [expression], {expression}
    for node in nodes:
        if is_blank(node):
            fresh = [part for part in parts.get(node, ()) if part not in seen]
            seen.update(fresh)
            nodes.extend(fresh)
    return [node for node in nodes if not is_blank(node)]


def _add_iri_name(record: Record) -> None:
    """Many ontologies keep the English name in the IRI, and use labels only for translations."""
    if any(term.kind == PREFERRED and term.language.partition("-")[0] in ("", "en") for term in record.labels):
        return
    name = label_from_iri(record.uri)
    spelt = {term.text.replace(" ", "").casefold() for term in record.labels}
    if WORDS.fullmatch(name) and name.replace(" ", "").casefold() not in spelt:
        record.labels.append(Term(PREFERRED, "", name))


def _fold_equivalents(records: dict[str, Record], statements: Statements) -> None:
    """Equivalent classes become one concept, which keeps the URI of whichever is best placed in the hierarchy."""
    survivors: dict[str, str] = {}

    def survivor(uri: str) -> str:
        while uri in survivors:
            uri = survivors[uri]
        return uri

    with_children = {parent for record in records.values() for parent in record.parents}
    for pair in statements.links["equivalent"]:
        kept, other = sorted(
            map(survivor, pair),
            key=lambda uri: (
                uri not in records,
                uri not in with_children,
                not (uri in records and records[uri].parents),
            ),
        )
        if kept == other or kept not in records or not _is_topic(other):
            continue
        if other in records:
            _absorb(records[kept], records.pop(other))
            survivors[other] = kept
        elif other.removesuffix(local_name(other)) == kept.removesuffix(local_name(kept)):
            _absorb(records[kept], Record(other, [Term(PREFERRED, "", label_from_iri(other))]))
    for record in records.values() if survivors else ():
        record.parents = [uri for uri in map(survivor, record.parents) if uri != record.uri]
        record.related = [uri for uri in map(survivor, record.related) if uri != record.uri]


def _absorb(record: Record, other: Record) -> None:
    record.labels += other.labels
    record.definitions = other.definitions | record.definitions
    record.parents += other.parents
    record.related += other.related
