"""The triples in an RDF file, whatever its syntax. No reader here fetches an address or opens another file."""

import re
from collections.abc import Iterator
from typing import Any

import pyoxigraph
from lxml import etree
from pyoxigraph import RdfFormat

from common import values
from common.decoding import decode_text
from common.errors import InputError
from common.files import plain_suffix
from ontology_admin.engine.namespaces import OWL, Text, Triple
from ontology_admin.engine.owl_xml import owl_xml_triples
from ontology_admin.engine.xml_safety import parse_xml

# Turtle may start with "<" too, but with an IRI, in which no space or "?" comes so early.
XML_START = re.compile(rb"\s*<(\?xml|!|[\w.-]+(:[\w.-]+)?\s)")
JSON_START = re.compile(rb"\s*(\{|\[\s*(\{|\]\s*$))")
OTHER_OWL_START = re.compile(rb"\s*(Prefix|Ontology)(\(|: )")
XML_ENCODING = re.compile(rb"""\s*<\?xml[^>]{0,100}encoding\s*=\s*["']([\w.:-]+)""")


def transcode_rdf(content: bytes, name: str, encoding: str | None) -> bytes:
    """Return `content` as UTF-8. `encoding` overrides an XML declaration."""
    if not encoding and (match := XML_ENCODING.match(content)) and not match[1].lower().startswith(b"utf"):
        encoding = match[1].decode()
    with values.at(name):
        return decode_text(content, encoding).encode()


def read_triples(content: bytes, name: str, base: str, encoding: str | None = None) -> Iterator[Triple]:
    """The content decides the syntax, as `.owl` and `.rdf` files come in all of them."""
    content = transcode_rdf(content, name, encoding)
    if JSON_START.match(content) or plain_suffix(name) in (".json", ".jsonld"):
        from ontology_admin.engine.rdflib_triples import read_json_ld

        return read_json_ld(content, name, base)
    if OTHER_OWL_START.match(content):
        raise InputError(f"{name}: this is OWL in functional or Manchester syntax. Save it as RDF/XML or Turtle.")
    if not XML_START.match(content):
        return _read_turtle(content, name, base)
    root = parse_xml(content, name)
    if root.tag == f"{{{OWL}}}Ontology" and not any(key.endswith("}about") for key in root.keys()):  # noqa: SIM118
        return owl_xml_triples(root, name, base)
    return _read_rdf_xml(etree.tostring(root, encoding="utf-8"), name, base)


def _read_turtle(content: bytes, name: str, base: str) -> Iterator[Triple]:
    try:
        yield from _parse(content, RdfFormat.TRIG, base)  # TriG takes in Turtle and N-Triples.
    except SyntaxError as error:
        cause = re.sub(r"^Parser error (at|between) line .*?: ", "", error.msg)[:300]
        raise InputError(f"{name}, line {error.lineno}: this is not valid Turtle ({cause}).") from error


def _read_rdf_xml(content: bytes, name: str, base: str) -> Iterator[Triple]:
    """Oxigraph is far faster, but refuses habits of older files that rdflib takes, such as `about` with no prefix."""
    try:
        return iter(list(_parse(content, RdfFormat.RDF_XML, base)))
    except SyntaxError:
        from ontology_admin.engine.rdflib_triples import read_loose_rdf_xml

        return read_loose_rdf_xml(content, name, base)


def _parse(content: bytes, syntax: RdfFormat, base: str) -> Iterator[Triple]:
    for quad in pyoxigraph.parse(content, syntax, base_iri=base, lenient=True):
        value: Any = quad.object
        node = Text(value.value, value.language or "") if type(value) is pyoxigraph.Literal else _node(value)
        yield _node(quad.subject), quad.predicate.value, node


def _node(term: Any) -> str:
    if type(term) is pyoxigraph.NamedNode:
        return term.value
    return f"_:{term.value}" if type(term) is pyoxigraph.BlankNode else "_:statement"
