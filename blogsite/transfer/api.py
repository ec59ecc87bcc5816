from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import FormParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from blogsite.transfer.engine.dates import DATE_ORDERS
from blogsite.transfer.jobs import discard
from blogsite.transfer.models import Export, Import
from blogsite.transfer.report import count_public
from blogsite.transfer.transfers import request_export, request_import, request_preview, standing_of, start_import
from blogsite.transfer.views import send_export
from common.api import IsAdmin, JSONParser, checked, signed_in_user


class TransferProgressSerializer(serializers.Serializer):
    is_working = serializers.BooleanField()
    done = serializers.IntegerField()
    total = serializers.IntegerField(help_text="0 while it is not yet known.")
    error = serializers.CharField(help_text="Why it failed, or empty.")


class ImportNameSerializer(serializers.Serializer):
    name = serializers.CharField()
    count = serializers.IntegerField()


class ImportChoiceSerializer(serializers.Serializer):
    value = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    preview = serializers.CharField()


class ImportQuestionSerializer(serializers.Serializer):
    detail = serializers.CharField()
    option = serializers.CharField(help_text="The field of `preview` that takes the answer.")
    choices = ImportChoiceSerializer(many=True)


class ImportNoteSerializer(serializers.Serializer):
    reason = serializers.CharField()
    count = serializers.IntegerField()
    places = serializers.ListField(child=serializers.CharField())
    names = ImportNameSerializer(many=True, default=list, help_text="The keys, authors or tags that it is about.")


class ImportSampleSerializer(serializers.Serializer):
    title = serializers.CharField()
    kind = serializers.CharField()
    status = serializers.CharField()
    date = serializers.DateField(allow_null=True)


class ImportReportSerializer(serializers.Serializer):
    format = serializers.CharField()
    posts = serializers.IntegerField()
    pages = serializers.IntegerField()
    already_here = serializers.IntegerField()
    doubtful = serializers.IntegerField(default=0, help_text="Posts that a membership plug-in may have closed.")
    comments = serializers.IntegerField()
    tags = serializers.IntegerField()
    authors = serializers.IntegerField()
    files = serializers.IntegerField()
    statuses = serializers.DictField(child=serializers.IntegerField())
    samples = ImportSampleSerializer(many=True)
    notes = ImportNoteSerializer(many=True)
    public = serializers.SerializerMethodField(help_text="Posts and pages that are published or scheduled.")

    def get_public(self, report: dict[str, Any]) -> int:
        return count_public(report["statuses"])


class TransferSerializer(serializers.ModelSerializer):
    progress = serializers.SerializerMethodField()

    @extend_schema_field(TransferProgressSerializer)
    def get_progress(self, transfer: Import | Export) -> Any:
        return TransferProgressSerializer(standing_of(transfer)).data


class ImportAnswersSerializer(serializers.Serializer):
    encoding = serializers.CharField(required=False, allow_blank=True, max_length=40)
    date_order = serializers.ChoiceField(DATE_ORDERS, required=False, allow_blank=True)


class PostImportSerializer(TransferSerializer, ImportAnswersSerializer):
    file = serializers.FileField(write_only=True, max_length=255)
    media = serializers.FileField(write_only=True, required=False, help_text="A ZIP or tar archive of uploads.")
    report = ImportReportSerializer(read_only=True, allow_null=True)
    question = ImportQuestionSerializer(read_only=True, allow_null=True)

    class Meta:
        model = Import
        fields = [
            *("id", "name", "created_at", "stage", "progress", "report", "question", "file", "media"),
            *("encoding", "date_order", "keep_private"),
        ]
        read_only_fields = ["name", "created_at", "stage"]


class ImportStartSerializer(serializers.Serializer):
    publish_doubtful = serializers.BooleanField(default=False, help_text="Otherwise the doubtful posts are private.")
    keep_private = serializers.BooleanField(default=False, help_text="Import all that would be public as private.")


class PostExportSerializer(TransferSerializer):
    class Meta:
        model = Export
        fields = ["id", "format", "created_at", "size", "progress"]
        read_only_fields = ["created_at", "size"]


class AnyAccepted(DefaultContentNegotiation):
    """A download is not rendered, so asking for its own media type is no error."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


class TransferViewSet(mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet):
    permission_classes = [IsAdmin]
    lookup_value_regex = r"\d{1,18}"

    def perform_destroy(self, instance: Import | Export) -> None:
        discard(instance)


class ImportViewSet(TransferViewSet):
    """Upload an export, read its preview in `report` once `stage` is `preview`, then start it."""

    queryset = Import.objects.all()
    serializer_class = PostImportSerializer
    parser_classes = [MultiPartParser]

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = request_import(signed_in_user(self.request), **serializer.validated_data)

    @extend_schema(request=ImportAnswersSerializer, responses={202: PostImportSerializer})
    @action(detail=True, methods=["post"], parser_classes=[JSONParser, FormParser, MultiPartParser])
    def preview(self, request: Request, pk: str) -> Response:
        """Answer `question`, and make the preview again from the same upload."""
        transfer = self.get_object()
        request_preview(transfer, **checked(ImportAnswersSerializer, request.data))
        return Response(self.get_serializer(transfer).data, status=202)

    @extend_schema(request=ImportStartSerializer, responses={202: PostImportSerializer})
    @action(detail=True, methods=["post"], parser_classes=[JSONParser, FormParser, MultiPartParser])
    def start(self, request: Request, pk: str) -> Response:
        transfer = self.get_object()
        start_import(transfer, **checked(ImportStartSerializer, request.data))
        return Response(self.get_serializer(transfer).data, status=202)


class ExportViewSet(TransferViewSet):
    """Ask for a ZIP of all posts and their media, and download it once `size` is above 0."""

    queryset = Export.objects.all()
    serializer_class = PostExportSerializer

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = request_export(signed_in_user(self.request), **serializer.validated_data)

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    @action(detail=True, content_negotiation_class=AnyAccepted)
    def download(self, request: Request, pk: str) -> HttpResponseBase:
        return send_export(request._request, self.get_object())
