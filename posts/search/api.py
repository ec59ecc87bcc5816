from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import permissions, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from common.api import checked
from common.site import absolute_url
from ontology_admin.models import Concept
from posts.reading.api_listing import TagFilterSerializer, find_tags
from posts.reading.conditions import Selection
from posts.reading.filters import KINDS
from posts.search.finding import MAX_QUERY_LENGTH, MAX_RESULTS
from posts.search.results import Hit, Results, search


class SearchQuerySerializer(TagFilterSerializer):
    q = serializers.CharField(max_length=MAX_QUERY_LENGTH, help_text='Words, "a phrase", or the name of a concept.')
    kind = serializers.ChoiceField(KINDS, default=None)
    page = serializers.IntegerField(min_value=1, max_value=MAX_RESULTS, default=1)


class SearchTagSerializer(serializers.Serializer[Any]):
    uri = serializers.CharField()
    slug = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]


class SearchFacetSerializer(serializers.Serializer[Any]):
    tag = SearchTagSerializer()
    count = serializers.IntegerField()


class SearchHitSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="card.id")
    url = serializers.SerializerMethodField()
    title = serializers.CharField(source="card.title")
    published_at = serializers.DateTimeField(source="card.published_at")
    title_html = serializers.CharField(source="title", help_text="Escaped, with the matches in `<mark>`.")
    passage_html = serializers.CharField(source="passage", help_text="Escaped, with the matches in `<mark>`.")
    tags = SearchTagSerializer(source="card.tags", many=True)

    def get_url(self, hit: Hit) -> str:
        return absolute_url(self.context["request"], hit.card.url)


class SearchResultsSerializer(serializers.Serializer[Any]):
    results = SearchHitSerializer(source="hits", many=True)
    next = serializers.SerializerMethodField()
    count = serializers.IntegerField()
    is_capped = serializers.BooleanField(help_text=f"More than {MAX_RESULTS} posts match; narrow the search.")
    facets = SearchFacetSerializer(many=True)
    concepts = SearchTagSerializer(many=True, help_text="The concepts that the query names.")

    def get_next(self, results: Results) -> str | None:
        here = self.context["request"].build_absolute_uri()
        return replace_query_param(here, "page", self.context["page"] + 1) if results.has_more else None


class SearchView(APIView):
    permission_classes = [permissions.AllowAny]

    @extend_schema(parameters=[SearchQuerySerializer], responses=SearchResultsSerializer)
    def get(self, request: Request) -> Response:
        """Search the public posts, best first."""
        asked = checked(SearchQuerySerializer, request.query_params)
        if (tags := find_tags(asked["tag"], Concept.objects.public())) is None:
            results = Results(hits=[], count=0, is_capped=False, has_more=False, facets=[], concepts=[])
        else:
            results = search(asked["q"], Selection(tags, asked["kind"] or ""), asked["page"], asked["limit"])
        return Response(SearchResultsSerializer(results, context={"request": request, "page": asked["page"]}).data)
