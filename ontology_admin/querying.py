"""SPARQL over the public ontology."""

import re

from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from rest_framework.request import Request

from common.rates import limit_rate
from common.tables.writing import as_text
from ontology_admin.concepts import current_revision
from ontology_admin.engine.sparql import GRAPH_TYPES, TABLE_TYPES, Answer, Sandbox
from ontology_admin.exporting import load_records
from ontology_admin.models import Concept

QUERIES_PER_MINUTE = 120
CSV_CELL = re.compile(r'"((?:[^"]++|"")*+)"|[^,\r\n]+')  # csv.reader refuses a cell of over 128 KB
_ONE_NAME = "(COALESCE(MIN(?english), MIN(?any)) AS ?name)"
EXAMPLES = [
    (
        _("Top concepts"),
        f"""SELECT ?concept {_ONE_NAME} WHERE {{
  ?concept skos:topConceptOf tagvine:ontology ; skos:prefLabel ?any .
  OPTIONAL {{ ?concept skos:prefLabel ?english FILTER (langMatches(lang(?english), "en") || lang(?english) = "") }}
}}
GROUP BY ?concept ORDER BY STR(?name) LIMIT 10000""",
    ),
    (
        _("Depth of each concept"),
        f"""# Counting skos:broader+ gives too much when a concept has several parents.
# tagvine:depth is the longest path from the top.
SELECT {_ONE_NAME} ?depth ?weight WHERE {{
  ?concept skos:prefLabel ?any ; tagvine:depth ?depth ; tagvine:ontoWeight ?weight .
  OPTIONAL {{ ?concept skos:prefLabel ?english FILTER (langMatches(lang(?english), "en") || lang(?english) = "") }}
}}
GROUP BY ?concept ?depth ?weight ORDER BY DESC(?depth) STR(?name) LIMIT 10000""",
    ),
    (
        _("Concepts in each domain"),
        """SELECT ?domain (COUNT(DISTINCT ?concept) AS ?concepts) WHERE {
  ?domain a tagvine:Domain .
  OPTIONAL { ?concept skos:broader+ ?domain }
}
GROUP BY ?domain ORDER BY DESC(?concepts)""",
    ),
    (
        _("Names in English and Thai"),
        """# A name with no language tag counts as Thai if it has Thai letters, and otherwise as English.
SELECT (MIN(?en) AS ?english) (MIN(?th) AS ?thai) WHERE {
  ?concept a skos:Concept .
  OPTIONAL { ?concept skos:prefLabel ?en
    FILTER (langMatches(lang(?en), "en") || lang(?en) = "" && !REGEX(?en, "[ก-๙]")) }
  OPTIONAL { ?concept skos:prefLabel ?th
    FILTER (langMatches(lang(?th), "th") || lang(?th) = "" && REGEX(?th, "[ก-๙]")) }
}
GROUP BY ?concept ORDER BY STR(?english) STR(?thai) LIMIT 10000""",
    ),
    (
        _("The hierarchy as a graph"),
        """CONSTRUCT WHERE { ?concept skos:broader ?parent }
LIMIT 100""",
    ),
]

sandbox = Sandbox()


def run_query(
    request: HttpRequest | Request, query: str, table_type: str = TABLE_TYPES[0], graph_type: str = GRAPH_TYPES[0]
) -> Answer:
    limit_rate(request, "sparql", QUERIES_PER_MINUTE, 60)
    # Publishing or withdrawing a post changes which tags are public, without a write to the ontology.
    shown = frozenset(Concept.objects.public().filter(is_invented=True).values_list("pk", flat=True))
    answer = sandbox.query(query, (current_revision(), shown), _n_triples, table_type, graph_type)
    return answer._replace(content=_inert(answer.content)) if answer.media_type == "text/csv" else answer


def _inert(table: bytes) -> bytes:
    """A label such as =1+1 must open in a spreadsheet as text."""

    def escaped(cell: re.Match[str]) -> str:
        return str(as_text(cell[0])) if cell[1] is None else f'"{as_text(cell[1])}"'

    return CSV_CELL.sub(escaped, table.decode()).encode()


def _n_triples() -> bytes:
    from ontology_admin.engine.writing import measure_triples, serialise, skos_triples

    records = load_records(Concept.objects.public())
    return serialise(skos_triples(records), "nt") + serialise(measure_triples(records), "nt")
