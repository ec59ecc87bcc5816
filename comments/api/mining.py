from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from comments import findings
from comments.api.comments import CommentSerializer
from comments.jobs import mine_post
from common.api import IsAuthor, checked, signed_in_user
from posts.models import Post


class MinedTagSerializer(serializers.Serializer[Any]):
    word = serializers.CharField(help_text="Names the suggestion in requests, and on the map.")
    label = serializers.CharField()  # type: ignore[assignment]
    uri = serializers.CharField(source="concept.uri", allow_null=True)
    score = serializers.FloatField()
    mentions = serializers.IntegerField(help_text="With none, the tag comes from similar posts.")
    topic = serializers.IntegerField(allow_null=True)
    state = serializers.ChoiceField(["open", "accepted", "dismissed"])
    quotes = CommentSerializer(many=True)


class TagMentionsSerializer(serializers.Serializer[Any]):
    uri = serializers.CharField(source="concept.uri")
    label = serializers.CharField(source="concept.label")  # type: ignore[assignment]
    mentions = serializers.IntegerField(allow_null=True, help_text="Null until the next mining.")


class MapCellSerializer(serializers.Serializer[Any]):
    x = serializers.FloatField()
    y = serializers.FloatField()
    distance = serializers.FloatField(help_text="The U-matrix's value, from 0 to 1.")
    words = serializers.ListField(child=serializers.CharField(), help_text="The cell's hits.")
    topic = serializers.IntegerField(allow_null=True)


class ViewerTagsSerializer(serializers.Serializer[Any]):
    is_pending = serializers.BooleanField()
    error = serializers.CharField()
    method = serializers.CharField(source="mining.method", allow_null=True)
    read_at = serializers.DateTimeField(source="mining.read_at", allow_null=True)
    comment_count = serializers.IntegerField(source="mining.comment_count", allow_null=True)
    suggestions = MinedTagSerializer(many=True)
    tags = TagMentionsSerializer(many=True)
    cells = MapCellSerializer(many=True, allow_null=True)


class MinedWordsSerializer(serializers.Serializer[Any]):
    words = serializers.ListField(child=serializers.CharField(max_length=300), min_length=1, max_length=100)


decision = extend_schema(request=MinedWordsSerializer, responses=ViewerTagsSerializer)


class MiningViewSet(viewsets.GenericViewSet[Post]):
    """The tags mined from a post's comments, by the post's id. To dismiss a topic, send all its words."""

    permission_classes = [IsAuthor]
    serializer_class = ViewerTagsSerializer
    lookup_value_converter = "int"

    def get_queryset(self) -> QuerySet[Post]:
        return Post.objects.editable_by(self.request.user).defer("html", "text", "transcript")

    def retrieve(self, request: Request, pk: int) -> Response:
        return Response(ViewerTagsSerializer(findings.current_findings(self.get_object())).data)

    @decision
    @action(["post"], detail=True)
    def accept(self, request: Request, pk: int) -> Response:
        findings.accept(
            self.get_object(), signed_in_user(request), checked(MinedWordsSerializer, request.data)["words"]
        )
        return self.retrieve(request, pk)

    @decision
    @action(["post"], detail=True)
    def dismiss(self, request: Request, pk: int) -> Response:
        findings.dismiss(self.get_object(), checked(MinedWordsSerializer, request.data)["words"])
        return self.retrieve(request, pk)

    @decision
    @action(["post"], detail=True)
    def restore(self, request: Request, pk: int) -> Response:
        findings.restore(self.get_object(), checked(MinedWordsSerializer, request.data)["words"])
        return self.retrieve(request, pk)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def mine(self, request: Request, pk: int) -> Response:
        mine_post.enqueue(self.get_object().pk)
        return self.retrieve(request, pk)
