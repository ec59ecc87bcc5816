from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import mixins, parsers, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from surveys.api.base import LARGEST_ID, InSurveyViewSet
from surveys.engine.reading.options import FILE_OPTIONS, OPTION_VALUES
from surveys.importing import uploads
from surveys.importing.forms import IMPORT_CHOICES
from surveys.importing.undoing import undo_import
from surveys.models import ImportedFile


class SurveyColumnSerializer(serializers.Serializer[Any]):
    title = serializers.CharField()
    kind = serializers.ChoiceField(IMPORT_CHOICES)
    question = serializers.IntegerField(allow_null=True)
    answered = serializers.IntegerField()
    examples = serializers.ListField(child=serializers.CharField())
    notes = serializers.ListField(child=serializers.CharField())
    missing_codes = serializers.ListField(child=serializers.CharField(), default=list)


class ReadChoicesSerializer(serializers.Serializer[Any]):
    encoding = serializers.CharField(max_length=40, required=False, write_only=True)
    sheet = serializers.CharField(max_length=255, required=False, write_only=True)
    first_row = serializers.ChoiceField(OPTION_VALUES["first_row"], required=False, write_only=True)
    commas = serializers.ChoiceField(OPTION_VALUES["commas"], required=False, write_only=True)
    decimal_mark = serializers.ChoiceField(OPTION_VALUES["decimal_mark"], required=False, write_only=True)
    missing_codes = serializers.ChoiceField(OPTION_VALUES["missing_codes"], required=False, write_only=True)
    date_order = serializers.ChoiceField(OPTION_VALUES["date_order"], required=False, write_only=True)


class SurveyReadChoiceSerializer(serializers.Serializer[Any]):
    value = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    preview = serializers.CharField()


class SurveyAmbiguitySerializer(serializers.Serializer[Any]):
    option = serializers.CharField(help_text="The field that settles it.")
    message = serializers.CharField()
    value = serializers.CharField(help_text="The choice in effect. While it is empty, the import cannot be confirmed.")
    choices = SurveyReadChoiceSerializer(many=True)
    columns = serializers.ListField(child=serializers.CharField(), help_text="The titles that it concerns.")


class SurveyImportSerializer(ReadChoicesSerializer, serializers.ModelSerializer[ImportedFile]):
    file = serializers.FileField(write_only=True)
    columns = SurveyColumnSerializer(many=True, read_only=True)
    notes = serializers.ListField(child=serializers.CharField(), read_only=True)
    version = serializers.SerializerMethodField()
    ambiguities = serializers.SerializerMethodField()

    class Meta:
        model = ImportedFile
        read_only_fields = ["name", "state", "tool", "rows", "question_count", "added", "repeated", "created_at"]
        fields = ["id", "file", *FILE_OPTIONS, *read_only_fields, "version", "notes", "ambiguities", "columns"]

    def get_version(self, file: ImportedFile) -> int:
        return uploads.get_version(file)

    @extend_schema_field(SurveyAmbiguitySerializer(many=True))
    def get_ambiguities(self, file: ImportedFile) -> list[dict[str, Any]]:
        return uploads.get_ambiguities(file)


class ColumnCorrectionSerializer(serializers.Serializer[Any]):
    column = serializers.IntegerField(min_value=0, help_text="Its index in `columns`, from 0.")
    kind = serializers.ChoiceField(IMPORT_CHOICES, required=False)
    question = serializers.IntegerField(min_value=1, max_value=LARGEST_ID, allow_null=True, required=False)
    scale_order = serializers.ListField(child=serializers.CharField(), required=False, help_text="From low to high.")
    keep_codes = serializers.BooleanField(required=False, help_text="Read its `missing_codes` as answers.")


class ImportConfirmationSerializer(ReadChoicesSerializer):
    corrections = ColumnCorrectionSerializer(many=True, required=False)
    version = serializers.IntegerField(
        required=False, help_text="If the preview has another version, the reply is 409."
    )


def _get_choices(data: dict[str, Any]) -> dict[str, str]:
    return {option: data[option] for option in FILE_OPTIONS if option in data}


class ImportViewSet(
    mixins.ListModelMixin, mixins.CreateModelMixin, mixins.RetrieveModelMixin, mixins.DestroyModelMixin, InSurveyViewSet
):
    """Uploading makes a preview. Nothing is added until it is confirmed."""

    queryset = ImportedFile.objects.all()
    serializer_class = SurveyImportSerializer
    parser_classes = [parsers.MultiPartParser]

    def perform_create(self, serializer: Any) -> None:
        data = serializer.validated_data
        serializer.instance = uploads.preview_upload(self.survey, data["file"], _get_choices(data))

    def perform_destroy(self, instance: ImportedFile) -> None:
        uploads.discard_upload(instance)

    @extend_schema(request=ImportConfirmationSerializer, responses=SurveyImportSerializer)
    @action(["post"], detail=True, parser_classes=InSurveyViewSet.parser_classes)
    def preview(self, request: Request, survey: int, pk: int) -> Response:
        """Read the file again with these choices and corrections, and import nothing."""
        uploads.update_preview(file := self.get_object(), *self._parse_changes())
        return Response(SurveyImportSerializer(file).data)

    @extend_schema(request=ImportConfirmationSerializer, responses={202: SurveyImportSerializer})
    @action(["post"], detail=True, parser_classes=InSurveyViewSet.parser_classes)
    def confirm(self, request: Request, survey: int, pk: int) -> Response:
        uploads.confirm_upload(self.get_object(), *self._parse_changes())
        return Response(SurveyImportSerializer(self.get_object()).data, status=202)

    @extend_schema(request=None, responses={204: None})
    @action(["post"], detail=True, parser_classes=InSurveyViewSet.parser_classes)
    def undo(self, request: Request, survey: int, pk: int) -> Response:
        """Remove the respondents and questions that the import added, and restore the answers that it updated."""
        undo_import(self.get_object())
        return Response(status=204)

    def _parse_changes(self) -> tuple[uploads.IndexedCorrections, dict[str, str], int | None]:
        data = self.given(ImportConfirmationSerializer)
        corrections = {correction.pop("column"): correction for correction in data.get("corrections", [])}
        return corrections, _get_choices(data), data.get("version")
