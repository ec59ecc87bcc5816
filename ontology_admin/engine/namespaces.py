"""The RDF vocabularies and file types that Tagvine reads and writes."""

import re
from typing import NamedTuple
from urllib.parse import quote, unquote

from ontology_admin.engine.records import MAX_URI_LENGTH

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOSXL = "http://www.w3.org/2008/05/skos-xl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
TAGVINE = "urn:tagvine:"

PREFIXES = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "skos": SKOS, "xsd": XSD, "tagvine": TAGVINE}

TYPE = RDF + "type"
# The concept scheme of a SKOS export, and the ontology of an OWL one.
SCHEME = TAGVINE + "ontology"
# Spreadsheet rows without a URI get one from their place, so that the same row is the same concept next time.
BY_NAME, BY_NUMBER = TAGVINE + "named:", TAGVINE + "numbered:"
FLAG_TYPES = {"is_domain": TAGVINE + "Domain", "is_barred": TAGVINE + "Barred", "is_invented": TAGVINE + "Invented"}

MEDIA_TYPES = {
    "ttl": "text/turtle",
    "rdf": "application/rdf+xml",
    "owl": "application/rdf+xml",
    "xml": "application/rdf+xml",
    "jsonld": "application/ld+json",
    "json": "application/ld+json",
    "nt": "application/n-triples",
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

NOT_IN_IRI = re.compile(r'[\x00-\x20\x7f-\x9f<>"{}\[\]|\\^`]|%(?![0-9A-Fa-f]{2})')
WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|_+")


class Text(NamedTuple):
    """A literal. Any other node is a plain string: an IRI, or `_:name` for a blank node."""

    value: str
    language: str = ""
    datatype: str = ""


Triple = tuple[str, str, str | Text]


def local_name(iri: str) -> str:
    return re.split("[#/:]", iri.rstrip("#/"))[-1]


def label_from_iri(iri: str) -> str:
    """`…#Historic_Landmark` and `…#HistoricLandmark` both give "Historic Landmark"."""
    return " ".join(WORD_BREAK.sub(" ", unquote(local_name(iri))).split())


def is_valid_iri(text: str) -> bool:
    import pyoxigraph

    try:
        pyoxigraph.NamedNode(text)
    except ValueError:
        return False
    return len(text) <= MAX_URI_LENGTH


def escape_iri(iri: str) -> str:
    """Percent-encode what files often hold in IRIs although no RDF syntax allows it, such as spaces."""
    head, mark, fragment = NOT_IN_IRI.sub(lambda match: quote(match[0]), iri).partition("#")
    return head + mark + fragment.replace("#", "%23")
