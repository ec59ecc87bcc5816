"""OWL/XML, which Protégé saves and RDF libraries do not read, turned into the triples that describe a hierarchy."""

from collections.abc import Iterator
from urllib.parse import urljoin

from lxml import etree

from common.errors import InputError
from ontology_admin.engine.namespaces import OWL, PREFIXES, RDFS, TYPE, Text, Triple

XML = "{http://www.w3.org/XML/1998/namespace}"
SAMENESS = {"EquivalentClasses": OWL + "equivalentClass", "SameIndividual": OWL + "sameAs"}
ASSERTIONS = ("AnnotationAssertion", "DataPropertyAssertion", "ObjectPropertyAssertion")


def owl_xml_triples(root: etree._Element, name: str, base: str) -> Iterator[Triple]:
    reader = _Reader(root, base)
    for axiom in root.iterchildren(etree.Element):
        try:
            yield from reader.axiom(axiom)
        except (KeyError, ValueError) as error:
            raise InputError(
                f"{name}, line {axiom.sourceline}: this {_kind(axiom)} lacks a part, or uses an unknown prefix."
            ) from error


def _kind(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2]


class _Reader:
    def __init__(self, root: etree._Element, base: str) -> None:
        self.base = root.get(XML + "base") or root.get("ontologyIRI") or base
        declared = {prefix.get("name", ""): prefix.get("IRI", "") for prefix in root.iterfind(f"{{{OWL}}}Prefix")}
        self.prefixes = PREFIXES | declared

    def axiom(self, axiom: etree._Element) -> Iterator[Triple]:
        kind = _kind(axiom)
        parts = [part for part in axiom.iterchildren(etree.Element) if _kind(part) != "Annotation"]
        # In OWL/XML, to mention a class is to say that it is one.
        for mentioned in axiom.iter(f"{{{OWL}}}Class"):
            yield self.iri(mentioned), TYPE, OWL + "Class"
        if kind == "SubClassOf":
            child, parent = parts
            if _kind(child) == "Class":
                yield from ((self.iri(child), RDFS + "subClassOf", above) for above in self.classes(parent))
        elif kind in SAMENESS:
            yield from self.equivalence(parts, SAMENESS[kind])
        elif kind == "ClassAssertion":
            expression, individual = parts
            yield from ((self.iri(individual), TYPE, above) for above in self.classes(expression))
        elif kind in ASSERTIONS:
            predicate, subject, value = parts
            if _kind(predicate) != "ObjectInverseOf":
                node = Text(value.text or "", value.get(XML + "lang", "")) if _kind(value) == "Literal" else None
                yield self.iri(subject), self.iri(predicate), node or self.iri(value)

    def equivalence(self, parts: list[etree._Element], predicate: str) -> Iterator[Triple]:
        named = [self.iri(part) for part in parts if _kind(part) in ("Class", "NamedIndividual")]
        yield from ((named[0], predicate, other) for other in named[1:])
        for part in parts:
            if named and _kind(part) == "ObjectIntersectionOf":
                yield from ((named[0], RDFS + "subClassOf", above) for above in self.classes(part))

    def classes(self, expression: etree._Element) -> Iterator[str]:
        """The named classes that every member of this expression belongs to."""
        if _kind(expression) == "Class":
            yield self.iri(expression)
        elif _kind(expression) == "ObjectIntersectionOf":
            for member in expression.iterchildren(etree.Element):
                yield from self.classes(member)

    def iri(self, element: etree._Element) -> str:
        kind, text = _kind(element), (element.text or "").strip()
        if kind == "AnonymousIndividual":
            return f"_:{element.get('nodeID')}"
        if short := text if kind == "AbbreviatedIRI" else element.get("abbreviatedIRI"):
            prefix, _, rest = short.rpartition(":") if ":" not in short else short.partition(":")
            return self.prefixes[prefix] + rest
        written = text if kind == "IRI" else str(element.attrib["IRI"])
        if ":" in written.partition("#")[0]:
            return written
        # Protégé writes what is left after the base, which for a base ending in "#" is no relative reference.
        if written.startswith("#") or self.base.endswith(("#", "/")):
            return (self.base.removesuffix("#") if written.startswith("#") else self.base) + written
        return self.base + written if written.startswith("/") else urljoin(self.base, written)
