"""What rdflib reads best: JSON-LD, and RDF/XML that bends the rules."""

import io
from collections.abc import Iterator
from typing import Any
from xml.sax import SAXException

import orjson
import rdflib
from rdflib.exceptions import ParserError
from rdflib.plugins.parsers.jsonld import to_rdf

from common.errors import InputError
from ontology_admin.engine.namespaces import Text, Triple


class _TripleList(rdflib.Graph):
    """Takes the parser's triples without building the indexes that nothing would use."""

    def __init__(self) -> None:
        super().__init__(bind_namespaces="none")
        self.found: list[Any] = []

    def add(self, triple: Any) -> _TripleList:
        self.found.append(triple)
        return self


def read_json_ld(content: bytes, name: str, base: str) -> Iterator[Triple]:
    try:
        document = orjson.loads(content)
    except orjson.JSONDecodeError as error:
        raise InputError(f"{name}, line {error.lineno}: this is not valid JSON ({error.msg}).") from error
    _refuse_remote_contexts(document, name)
    graph = _TripleList()
    try:
        to_rdf(document, graph, base=base, version=1.1)
    except Exception as error:  # rdflib does not check a document's shape, so a wrong one can raise anything.
        raise InputError(f"{name}: this is not valid JSON-LD ({str(error)[:200]}).") from error
    return _plain(graph)


def read_loose_rdf_xml(content: bytes, name: str, base: str) -> Iterator[Triple]:
    """For XML that `parse_xml` has already checked, and so has no entities left."""
    graph = _TripleList()
    try:
        graph.parse(io.BytesIO(content), format="xml", publicID=base)
    except (ParserError, SAXException, TypeError, ValueError) as error:
        raise InputError(f"{name}: this is not valid RDF/XML ({str(error).split(': ', 1)[-1][:200]}).") from error
    return _plain(graph)


def _plain(graph: _TripleList) -> Iterator[Triple]:
    for subject, predicate, value in graph.found:
        node = Text(str(value), value.language or "") if isinstance(value, rdflib.Literal) else _node(value)
        yield _node(subject), str(predicate), node


def _node(term: rdflib.term.Node) -> str:
    return f"_:{term}" if isinstance(term, rdflib.BNode) else str(term)


def _refuse_remote_contexts(document: Any, name: str) -> None:
    """rdflib would fetch a context that is named rather than written out, from the network or the disk."""
    pending = [(document, False)]
    while pending:
        value, is_context = pending.pop()
        if isinstance(value, dict):
            pending.extend((item, key in ("@context", "@import")) for key, item in value.items())
        elif isinstance(value, list):
            pending.extend((item, is_context) for item in value)
        elif is_context and isinstance(value, str):
            raise InputError(
                f"{name}: its @context points at {value[:200]}, and Tagvine fetches nothing. "
                "Write the context into the file, or save it as Turtle."
            )
