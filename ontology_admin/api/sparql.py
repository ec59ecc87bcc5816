"""The query operation of the SPARQL 1.1 Protocol."""

from collections.abc import Mapping
from typing import IO, Any

from django.http import HttpResponse, QueryDict
from django.utils.cache import patch_vary_headers
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, inline_serializer
from rest_framework import parsers, serializers
from rest_framework.exceptions import ParseError
from rest_framework.request import Request
from rest_framework.views import APIView

from common.api import IsReader
from common.errors import InputError
from ontology_admin.api.policies import IgnoreAccept
from ontology_admin.engine.sparql import GRAPH_TYPES, MAX_QUERY_LENGTH, TABLE_TYPES
from ontology_admin.querying import run_query

ANSWERS = {(200, media_type): OpenApiTypes.ANY for media_type in (*TABLE_TYPES, *GRAPH_TYPES)}
FORM = inline_serializer("SparqlQuery", {"query": serializers.CharField(max_length=MAX_QUERY_LENGTH)})


class QueryParser(parsers.BaseParser):
    media_type = "application/sparql-query"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        data = QueryDict(mutable=True)
        try:
            data["query"] = stream.read(4 * MAX_QUERY_LENGTH + 4).decode()
        except UnicodeDecodeError as error:
            raise ParseError(_("The query must be UTF-8.")) from error
        return data


class SparqlView(APIView):
    """Query the public ontology. The Accept header chooses the format. It is read-only, and fetches nothing."""

    permission_classes = [IsReader]
    parser_classes = [parsers.FormParser, QueryParser]
    content_negotiation_class = IgnoreAccept

    @extend_schema(parameters=[OpenApiParameter("query", str, required=True)], responses=ANSWERS)
    def get(self, request: Request) -> HttpResponse:
        return self.answer(request, request.query_params)

    @extend_schema(
        request={parsers.FormParser.media_type: FORM, QueryParser.media_type: OpenApiTypes.STR}, responses=ANSWERS
    )
    def post(self, request: Request) -> HttpResponse:
        return self.answer(request, request.data)

    def answer(self, request: Request, data: Any) -> HttpResponse:
        if "update" in data:
            raise InputError(_("The endpoint is read-only."))
        if {"default-graph-uri", "named-graph-uri"} & {
            name for given in (data, request.query_params) for name in given if given[name]
        }:
            raise InputError(_("There is one graph, this site's ontology, and no other can be named."))
        if "query" not in data or len(data.getlist("query")) != 1:
            raise InputError(_("Give exactly one query."))
        table_type, graph_type = (request.get_preferred_type(types) or types[0] for types in (TABLE_TYPES, GRAPH_TYPES))
        media_type, content = run_query(request, data["query"], table_type, graph_type)
        response = HttpResponse(content, content_type=f"{media_type}; charset=utf-8")
        patch_vary_headers(response, ["Accept"])
        return response
