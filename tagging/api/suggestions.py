"""Suggestions for authors."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from common.api import IsAuthor, checked, signed_in_user
from ontology_admin.models import Concept
from tagging import documents
from tagging.advice import concepts_seen_by
from tagging.api import serializers
from tagging.assignments import TagChoices, apply_choices
from tagging.documents import Content
from tagging.explaining import ask, explain
from tagging.learning.examples import Tags, tags_of


def _advice(request: Request, content: Content, tags: Tags, limit: int) -> dict[str, Any]:
    result = ask(content, tags, limit)
    domain = content.domain if content.is_domain_confirmed else result.domain
    return {
        "domain": Concept.objects.filter(pk=domain or 0).first(),
        "suggestions": explain(result.suggestions, request.user)[:limit],
        "rejected": concepts_seen_by(request.user).filter(pk__in=tags.rejected).by_name(),
    }


class TextSuggestions(APIView):
    permission_classes = [IsAuthor]

    @extend_schema(request=serializers.WordingSerializer, responses=serializers.AdviceSerializer)
    def post(self, request: Request) -> Response:
        """The domain and tags for a text. Nothing is stored."""
        wording = checked(serializers.WordingSerializer, request.data)
        limit = wording.pop("limit")
        return Response(serializers.AdviceSerializer(_advice(request, Content(**wording), Tags(), limit)).data)


class PostSuggestions(APIView):
    permission_classes = [IsAuthor]

    @extend_schema(parameters=[serializers.LimitSerializer], responses=serializers.PostAdviceSerializer)
    def get(self, request: Request, post_id: str) -> Response:
        """The tags that the tagger would give this post now, but for those that a person has answered."""
        return self._respond(self._post(post_id), **checked(serializers.LimitSerializer, request.query_params))

    @extend_schema(request=serializers.AnswersSerializer, responses=serializers.PostAdviceSerializer)
    def post(self, request: Request, post_id: str) -> Response:
        """Accept and reject suggestions and automatic tags. Returns what is left."""
        post, answers = self._post(post_id), checked(serializers.AnswersSerializer, request.data)
        accept, reject = answers["accept"], answers["reject"]
        choices = TagChoices(add=accept, remove=reject, reset=answers["reset"], suggested=accept + reject)
        apply_choices(post, choices, signed_in_user(request))
        return self._respond(post, serializers.DEFAULT_LIMIT)

    def _post(self, post_id: str) -> Any:
        return generics.get_object_or_404(documents.source.editable_by(self.request.user), pk=post_id)

    def _respond(self, post: Any, limit: int) -> Response:
        content = documents.source.content_of(post)
        nothing: dict[str, Any] = {"domain": None, "suggestions": [], "rejected": []}
        advice = _advice(self.request, content, tags_of([post.pk])[post.pk], limit) if content else nothing
        return Response(serializers.PostAdviceSerializer(advice).data)
