"""Concepts from SKOS, SKOS-XL, OWL or RDFS."""

from collections import defaultdict
from collections.abc import Iterable

from ontology_admin.engine import owl
from ontology_admin.engine.namespaces import FLAG_TYPES, OWL, SKOS, Triple, label_from_iri
from ontology_admin.engine.records import (
    HIDDEN,
    PREFERRED,
    SYNONYM,
    Record,
    Skip,
    Term,
    Vocabulary,
    clean_label,
    clean_language,
    clean_text,
)
from ontology_admin.engine.statements import Statements, is_blank

BOOKKEEPING_CLASSES = 10

Records = dict[str, Record]


def read_rdf(triples: Iterable[Triple]) -> Vocabulary:
    statements = Statements(triples)
    concepts, classes = _typed_concepts(statements), owl.classes(statements)
    is_owl = _is_owl(statements, set(concepts), classes)
    if is_owl:
        concepts = [*classes, *owl.individuals(statements, classes), *concepts]
    elif not concepts:
        concepts = _untyped_concepts(statements)
    vocabulary = Vocabulary({uri: Record(uri) for uri in concepts if not is_blank(uri)})
    _add_labels(vocabulary.records, statements, is_owl)
    _add_definitions(vocabulary.records, statements)
    _add_links(vocabulary.records, statements)
    _add_flags(vocabulary.records, statements)
    vocabulary.skipped += _left_out(vocabulary.records, statements)
    vocabulary.skipped += _list_ignored_statements(vocabulary.records, statements, is_owl)
    if is_owl:
        owl.add_class_structure(vocabulary, statements)
    else:
        why = "It is a class, and the file is read as SKOS."
        vocabulary.skipped += [Skip(uri, why) for uri in classes if uri not in vocabulary.records]
    return vocabulary


def _typed_concepts(statements: Statements) -> list[str]:
    """VocBench and others let a thesaurus type its concepts with subclasses of its own."""
    below = defaultdict(list)
    for child, parent in statements.links["subclass"]:
        below[parent].append(child)
    kinds = [SKOS + "Concept"]
    for kind in kinds:
        kinds += below.pop(kind, ())
    # What is left of a withdrawn concept often keeps such a type, but has no preferred label.
    named = {uri for uri, _ in statements.texts("pref")}
    of_subclasses = (uri for uri in statements.typed(*kinds[1:]) if uri in named)
    return list(dict.fromkeys([*statements.typed(SKOS + "Concept"), *of_subclasses]))


def _is_owl(statements: Statements, concepts: set[str], classes: list[str]) -> bool:
    """A thesaurus often declares a few classes for its own bookkeeping. They are not topics."""
    if not concepts:
        return bool(classes)
    links = statements.links
    if not links["broader"] and not links["narrower"] and any(concepts.issuperset(pair) for pair in links["subclass"]):
        return True
    return len(classes) > max(2 * len(concepts), BOOKKEEPING_CLASSES)


def _untyped_concepts(statements: Statements) -> list[str]:
    others = set(statements.typed(SKOS + "ConceptScheme", SKOS + "Collection", OWL + "Ontology"))
    linked = [node for meaning in ("broader", "narrower") for pair in statements.links[meaning] for node in pair]
    return [uri for uri in [*(subject for subject, _ in statements.texts("pref")), *linked] if uri not in others]


def _add_labels(records: Records, statements: Statements, is_owl: bool) -> None:
    def add(meaning: str, kind: str, to: Records) -> None:
        for uri, text in statements.texts(meaning):
            if (record := to.get(uri)) and (label := clean_label(text.value)):
                record.labels.append(Term(kind, clean_language(text.language), label))

    add("pref", PREFERRED, records)
    add("label", PREFERRED, records if is_owl else {uri: r for uri, r in records.items() if not r.labels})
    for record in records.values():
        if not record.labels:
            record.labels.append(Term(PREFERRED, "", clean_label(label_from_iri(record.uri)) or record.uri))
    add("alt", SYNONYM, records)
    add("hidden", HIDDEN, records)
    if is_owl:
        add("keyword", SYNONYM, records)


def _add_definitions(records: Records, statements: Statements) -> None:
    for meaning in ("definition", "scope", "comment"):
        for uri, text in statements.texts(meaning):
            if (record := records.get(uri)) and (definition := clean_text(text.value)):
                record.definitions.setdefault(clean_language(text.language), definition)


def _add_links(records: Records, statements: Statements) -> None:
    for child, parent in [
        *statements.links["broader"],
        *((child, parent) for parent, child in statements.links["narrower"]),
    ]:
        if child in records and not is_blank(parent):
            records[child].parents.append(parent)
    for uri, other in statements.links["related"]:
        if uri in records and other != uri and not is_blank(other):
            records[uri].related.append(other)


def _add_flags(records: Records, statements: Statements) -> None:
    marked = {flag: statements.typed(kind) for flag, kind in FLAG_TYPES.items()}
    marked["is_retired"] = [
        *statements.typed(OWL + "DeprecatedClass"),
        *(
            uri
            for uri, text in statements.literals["retired"]
            if text.value.strip().lower() not in ("false", "0", "no", "")
        ),
        *(uri for uri, status in statements.links["status"] if status.upper().endswith(("DEPRECATED", "RETIRED"))),
    ]
    for flag, uris in marked.items():
        for uri in uris:
            if uri in records:
                setattr(records[uri], flag, True)


def _left_out(records: Records, statements: Statements) -> list[Skip]:
    """What a person might have expected to come in: named things that are not concepts, and other files."""
    schemes = set(statements.typed(SKOS + "ConceptScheme", OWL + "Ontology"))
    blank = set(filter(is_blank, statements.typed(SKOS + "Concept")))
    retired = {uri for uri, _ in statements.literals["retired"]}
    named = {uri: text.value for uri, text in statements.texts("label") if uri in retired}
    named |= {uri: text.value for uri, text in statements.texts("pref")}
    skipped = [
        Skip(clean_label(name), "It has no URI." if uri in blank else "The file does not declare it as a concept.")
        for uri, name in named.items()
        if uri not in records and uri not in schemes
    ]
    skipped += [Skip("A concept without a name", "It has no URI.") for _ in blank - named.keys()]
    empty = (uri for kind in ("pref", "alt") for uri, text in statements.texts(kind) if not text.value.strip())
    skipped += [Skip(records[uri].name, "One of its labels is empty.") for uri in empty if uri in records]
    return skipped + [
        Skip(other, "Other files are not fetched: import it too.") for _, other in statements.links["imports"]
    ]


def _list_ignored_statements(records: Records, statements: Statements, is_owl: bool) -> list[Skip]:
    """What the file says about its concepts that `records` does not hold."""
    skipped = [
        Skip(f"{predicate} (on {count:,} of the concepts)", "Tagvine has no field for this property.")
        for predicate, subjects in sorted(statements.ignored.items())
        if (count := len(records.keys() & subjects))
    ]
    skipped += [
        Skip(f"{record.name}: {note[:80]}", "A concept keeps one definition in each language.")
        for meaning in ("definition", "scope", "comment")
        for uri, text in statements.texts(meaning)
        if (record := records.get(uri)) and (note := clean_text(text.value)) and note not in record.definitions.values()
    ]
    if is_owl:
        intersections = {node for node, _ in statements.links["intersection"]}
        return skipped + [
            Skip(records[uri].name, "One of its superclasses is a restriction, not a named class.")
            for uri, parent in statements.links["subclass"]
            if uri in records and is_blank(parent) and parent not in intersections
        ]
    why = "It is not a SKOS statement, and the file is read as SKOS."
    for meaning in ("label", "keyword"):
        skipped += [
            Skip(f"{record.name}: {label[:80]}", why)
            for uri, text in statements.texts(meaning)
            if (record := records.get(uri))
            and (label := clean_label(text.value))
            and all(term.text != label for term in record.labels)
        ]
    return skipped + [
        Skip(f"{records[uri].name} → {other}", why)
        for meaning in ("subclass", "equivalent")
        for uri, other in statements.links[meaning]
        if uri in records and other not in records[uri].parents
    ]
