"""What the survey API's views share."""

from functools import cached_property
from typing import Any

from django.db.models import Model, QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import negotiation, serializers, viewsets
from rest_framework.request import Request

from common.api import IsAnalyst, checked
from surveys.models import Cut, Survey

LARGEST_ID = 2**63 - 1
NO_PUT = ["get", "post", "patch", "delete", "head", "options"]
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class AnalystViewSet(viewsets.GenericViewSet):
    permission_classes = [IsAnalyst]
    lookup_value_converter = "int"
    http_method_names = NO_PUT

    def given(self, serializer: type[serializers.Serializer[Any]]) -> dict[str, Any]:
        return checked(serializer, self.request.data)


class InSurveyViewSet(AnalystViewSet):
    """`queryset` names the model for the schema; `rows` gives those of the survey in the address."""

    @cached_property
    def survey(self) -> Survey:
        return get_object_or_404(Survey, pk=self.kwargs["survey"])

    def rows(self) -> QuerySet[Any]:
        return super().get_queryset().filter(survey=self.survey)

    def get_queryset(self) -> QuerySet[Any]:
        return super().get_queryset() if getattr(self, "swagger_fake_view", False) else self.rows()


class AnyAccept(negotiation.DefaultContentNegotiation):
    """For downloads: whatever type the client asks for, a refusal is JSON."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


class ExportSerializer(serializers.Serializer[Any]):
    type = serializers.ChoiceField(["csv", "xlsx"], default="csv")


export_schema = extend_schema(
    parameters=[ExportSerializer], responses={(200, "text/csv"): OpenApiTypes.STR, (200, XLSX): OpenApiTypes.BINARY}
)


def export(request: Request, survey: Survey, cut: Cut | None) -> HttpResponseBase:
    from surveys.exporting import export_response

    return export_response(survey, cut, checked(ExportSerializer, request.query_params)["type"])


def changed(instance: Model, values: dict[str, Any]) -> Any:
    for name, value in values.items():
        setattr(instance, name, value)
    return instance
