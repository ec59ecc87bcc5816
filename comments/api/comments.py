from dataclasses import asdict
from typing import Any

import django_filters
from django import forms
from django.db.models import F, QuerySet, Subquery
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field, inline_serializer
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from comments import moderation, writing
from comments.engine.dates import DATE_ORDERS
from comments.engine.readers import ReadOptions
from comments.importing import copy_to_path, import_file
from comments.models import MAX_REASON_LENGTH, MAX_TEXT_LENGTH, Comment, CommentQuerySet
from common.api import IsAuthor, IsReader, ReadOnly, checked, signed_in_user
from common.plans import EachOf
from posts.models import Post

MAX_ID = 2**63 - 1


class CommentSerializer(serializers.ModelSerializer[Comment]):
    author = serializers.CharField(source="author_name", read_only=True)
    username = serializers.CharField(source="author.username", read_only=True, allow_null=True)
    url = serializers.CharField(source="guest_url", read_only=True, help_text="An imported guest's own site.")
    version = serializers.CharField(read_only=True, help_text="Changes with the text and the status.")

    class Meta:
        model = Comment
        fields = read_only_fields = (
            "id", "post", "parent", "root", "reply_count", "author", "username", "url", "text", "status",
            "is_pingback", "created_at", "edited_at", "version",
        )  # fmt: skip


class CommentTextSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(max_length=MAX_TEXT_LENGTH)


class CommentEditSerializer(CommentTextSerializer):
    version = serializers.CharField(required=False, help_text="The version that the edit starts from.")


class NewCommentSerializer(CommentTextSerializer):
    post = serializers.IntegerField(min_value=1, max_value=MAX_ID)
    parent = serializers.IntegerField(min_value=1, max_value=MAX_ID, required=False, allow_null=True)  # type: ignore[assignment]


class CommentReportSerializer(serializers.Serializer[Any]):
    reason = serializers.CharField(max_length=MAX_REASON_LENGTH, required=False, allow_blank=True)


class ModerationSerializer(serializers.Serializer[Any]):
    ids = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=MAX_ID), min_length=1, max_length=moderation.MAX_AT_ONCE
    )
    action = serializers.ChoiceField(list(moderation.ACTIONS))
    versions = serializers.DictField(
        child=serializers.CharField(),
        required=False,
        help_text="Each comment's `version` as you read it, by its id. Required to approve an edited comment.",
    )


@extend_schema_field({"type": "integer", "minimum": 1, "maximum": MAX_ID})
class IdFilter(django_filters.NumberFilter):
    field_class = forms.IntegerField


class CommentFilter(django_filters.FilterSet):
    post = IdFilter("post_id", method="under", min_value=1, max_value=MAX_ID)
    root = IdFilter("root_id", method="under", min_value=1, max_value=MAX_ID, help_text="The replies in one thread.")
    queue = django_filters.ChoiceFilter(
        choices=[(name, name) for name in moderation.QUEUES], method="in_queue", help_text="What you may moderate."
    )
    q = django_filters.CharFilter(method="matching", max_length=200, help_text="Words of the text, or a name.")

    def under(self, comments: CommentQuerySet, name: str, pk: int) -> CommentQuerySet:
        """To find a long, old thread, PostgreSQL would read back through every newer comment."""
        if name == "post_id" and self.form.cleaned_data["root"]:  # given two lists, it would try every pair
            return comments.filter(post=pk)
        return comments.filter(EachOf(F("pk"), Subquery(Comment.objects.filter(**{name: pk}).values("pk"))))

    def in_queue(self, comments: CommentQuerySet, name: str, queue: str) -> CommentQuerySet:
        return moderation.in_queue(comments, queue)

    def matching(self, comments: CommentQuerySet, name: str, search: str) -> CommentQuerySet:
        return moderation.matching(comments, search)


class CommentViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, viewsets.GenericViewSet[Comment]):
    """Approved comments on public posts, your own that wait, and all that you may moderate."""

    permission_classes = [ReadOnly | IsReader]
    serializer_class = CommentSerializer
    filterset_class = CommentFilter
    lookup_value_converter = "int"

    def get_queryset(self) -> QuerySet[Comment]:
        comments, viewer = Comment.objects.select_related("author"), self.request.user
        return comments.moderated_by(viewer) if self.request.query_params.get("queue") else comments.visible_to(viewer)

    @extend_schema(request=NewCommentSerializer, responses={201: CommentSerializer})
    def create(self, request: Request) -> Response:
        fields = checked(NewCommentSerializer, request.data)
        post = get_object_or_404(Post.objects.visible_to(request.user), pk=fields["post"])
        return Response(
            CommentSerializer(writing.add_comment(request, post, fields["text"], fields.get("parent"))).data, 201
        )

    @extend_schema(request=CommentEditSerializer, responses=CommentSerializer)
    def update(self, request: Request, pk: int) -> Response:
        comment, fields = self.get_object(), checked(CommentEditSerializer, request.data)
        comment = writing.edit_comment(request, comment, fields["text"], fields.get("version"))
        return Response(CommentSerializer(comment).data)

    @extend_schema(parameters=[OpenApiParameter("version", description="Delete only this version.")])
    def destroy(self, request: Request, pk: int) -> Response:
        writing.delete_comment(signed_in_user(request), self.get_object(), request.query_params.get("version"))
        return Response(status=204)

    @extend_schema(request=CommentReportSerializer, responses={204: None})
    @action(["post"], detail=True)
    def report(self, request: Request, pk: int) -> Response:
        writing.report_comment(
            request, self.get_object(), checked(CommentReportSerializer, request.data).get("reason", "")
        )
        return Response(status=204)

    @extend_schema(
        responses=inline_serializer(
            "ReceivedReport", {"reporter": serializers.CharField(), "reason": serializers.CharField()}, many=True
        )
    )
    @action(["get"], detail=True, permission_classes=[IsAuthor], pagination_class=None, filter_backends=[])
    def reports(self, request: Request, pk: int) -> Response:
        comment = get_object_or_404(Comment.objects.moderated_by(request.user), pk=pk)
        reports = comment.reports.select_related("reporter").order_by("pk")
        return Response([{"reporter": report.reporter.username, "reason": report.reason} for report in reports])

    @extend_schema(
        request=ModerationSerializer, responses=inline_serializer("Moderated", {"count": serializers.IntegerField()})
    )
    @action(["post"], detail=False, permission_classes=[IsAuthor])
    def moderate(self, request: Request) -> Response:
        """Comments that differ from `versions` are skipped. The response is then 409, and lists them in `changed`."""
        fields = checked(ModerationSerializer, request.data)
        versions = {pk: fields.get("versions", {}).get(str(pk)) for pk in fields["ids"]}
        result = moderation.moderate(signed_in_user(request), versions, fields["action"])
        if not result.conflicting_ids:
            return Response({"count": result.count})
        changed = Comment.objects.filter(pk__in=result.conflicting_ids).select_related("author").order_by("pk")
        detail = "The comments in `changed` were skipped. Read them, then send each one's `version` in `versions`."
        return Response(
            {"detail": detail, "count": result.count, "changed": CommentSerializer(changed, many=True).data}, 409
        )


class CommentFileSerializer(serializers.Serializer[Any]):
    file = serializers.FileField()
    encoding = serializers.CharField(required=False, help_text="For text that is not UTF-8, such as windows-874.")
    sheet = serializers.CharField(required=False, trim_whitespace=False, help_text="For a workbook of several sheets.")
    video = serializers.CharField(required=False, help_text="For a file of several videos' comments: one id, or `all`.")
    date_order = serializers.ChoiceField(list(DATE_ORDERS), required=False, help_text="For dates such as 02/05/2024.")


class ImportedCommentsSerializer(serializers.Serializer[Any]):
    added = serializers.IntegerField()
    already_there = serializers.IntegerField()
    left_out = serializers.ListField(child=serializers.CharField())


class ImportView(APIView):
    permission_classes = [IsAuthor]
    parser_classes = [MultiPartParser]

    @extend_schema(request=CommentFileSerializer, responses=ImportedCommentsSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Add comments from a JSON file or a table. An ambiguous file gives 400, with an `option` and its `choices`."""
        post = get_object_or_404(Post.objects.editable_by(request.user), pk=pk)
        options = checked(CommentFileSerializer, request.data)
        file = options.pop("file")
        with copy_to_path(file, file.name) as path:
            return Response(asdict(import_file(post, path, ReadOptions(**options))))
