from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, parsers, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from common.api import IsEditor, JSONParser, checked, signed_in_user
from ontology_admin import starter_ontology, uploads
from ontology_admin.api import shapes
from ontology_admin.api.policies import IgnoreAccept
from ontology_admin.engine.namespaces import MEDIA_TYPES
from ontology_admin.exporting import download
from ontology_admin.models import ImportRun


class OntologySkipSerializer(serializers.Serializer[Any]):
    why = serializers.CharField()
    count = serializers.IntegerField()
    examples = serializers.ListField(child=serializers.CharField(), help_text="Every skipped item.")


class OntologyReportSerializer(serializers.Serializer[Any]):
    concepts = serializers.IntegerField()
    added = serializers.IntegerField()
    changed = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    differences = shapes.DifferenceSerializer(many=True)
    skipped = OntologySkipSerializer(many=True)
    version = serializers.CharField(required=False, help_text="Of a preview. Send it to `confirm`.")


class OntologyImportSerializer(serializers.ModelSerializer[ImportRun]):
    report = OntologyReportSerializer(allow_null=True)

    class Meta:
        model = ImportRun
        fields = ["id", "name", "created_at", "state", "error", "read_options", "report", "change"]

    def to_representation(self, instance: ImportRun) -> dict[str, Any]:
        return super().to_representation(uploads.with_current_state(instance))


class OntologyUploadSerializer(serializers.Serializer[Any]):
    file = serializers.FileField()
    encoding = serializers.CharField(max_length=40, required=False, help_text="If the file is not UTF-8.")
    sheet = serializers.CharField(
        max_length=200, required=False, trim_whitespace=False, help_text="If several sheets hold data."
    )


class OntologyConfirmationSerializer(serializers.Serializer[Any]):
    version = serializers.CharField(max_length=64, required=False, help_text="Of the report that you read.")


class ImportViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, viewsets.GenericViewSet[ImportRun]):
    """Upload a file, wait for the state `previewed`, read its report, confirm it, and wait for `done`."""

    permission_classes = [IsEditor]
    parser_classes = [parsers.MultiPartParser]
    serializer_class = OntologyImportSerializer
    queryset = ImportRun.objects.all()
    lookup_value_regex = "[0-9]+"

    @extend_schema(request=OntologyUploadSerializer, responses={202: OntologyImportSerializer})
    def create(self, request: Request) -> Response:
        """If the encoding or the sheet is ambiguous, 400 has the `option` to set and its `choices`."""
        read_options = checked(OntologyUploadSerializer, request.data)
        run = uploads.receive(read_options.pop("file"), signed_in_user(request), read_options)
        return Response(OntologyImportSerializer(run).data, status.HTTP_202_ACCEPTED)

    @extend_schema(request=OntologyConfirmationSerializer, responses={202: OntologyImportSerializer})
    @action(["post"], detail=True, parser_classes=[JSONParser, parsers.FormParser, parsers.MultiPartParser])
    def confirm(self, request: Request, pk: str) -> Response:
        """If the ontology has changed what the file would do, the state returns to `previewed`, with a new report."""
        run, version = self.get_object(), checked(OntologyConfirmationSerializer, request.data).get("version")
        uploads.confirm(run, signed_in_user(request), version)
        return Response(OntologyImportSerializer(run).data, status.HTTP_202_ACCEPTED)

    @extend_schema(request=None, responses=shapes.OntologyOutcomeSerializer)
    @action(["post"], detail=False)
    def starter(self, request: Request) -> Response:
        """Import the starter ontology."""
        return Response(shapes.outcome(starter_ontology.install(signed_in_user(request)).change))


class OntologyExportSerializer(serializers.Serializer[Any]):
    format = serializers.ChoiceField(list(MEDIA_TYPES), default="ttl")
    owl = serializers.BooleanField(default=False, help_text="OWL classes instead of SKOS concepts.")


class ExportView(APIView):
    permission_classes = [IsEditor]
    content_negotiation_class = IgnoreAccept

    @extend_schema(
        parameters=[OntologyExportSerializer],
        responses={(200, media_type): OpenApiTypes.ANY for media_type in MEDIA_TYPES.values()},
    )
    def get(self, request: Request) -> HttpResponse:
        """The whole ontology as a file."""
        wanted = checked(OntologyExportSerializer, request.query_params)
        return download(wanted["format"], owl=wanted["owl"])
