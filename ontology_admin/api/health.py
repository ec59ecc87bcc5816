from typing import Any

from django.http import Http404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from common.api import IsEditor, checked, signed_in_user
from ontology_admin.api import shapes
from ontology_admin.api.policies import ByOffset, ConflictDetailsMixin
from ontology_admin.health import checks

CHECK = [OpenApiParameter("name", str, OpenApiParameter.PATH, enum=list(checks.CHECKS))]


class HealthCheckSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    title = serializers.CharField()
    findings = serializers.IntegerField()


class HealthFindingSerializer(serializers.Serializer[Any]):
    key = serializers.CharField()
    concept = shapes.ConceptBriefSerializer()
    posts = serializers.IntegerField()
    other = shapes.ConceptBriefSerializer(allow_null=True)
    other_posts = serializers.IntegerField()
    note = serializers.CharField(help_text="The clashing label, or the missing language.")


class HealthFixSerializer(serializers.Serializer[Any]):
    findings = serializers.DictField(
        child=serializers.CharField(allow_blank=True),
        help_text="Each key with the parent (`unplaced`), the translation (`translations`), or else nothing.",
    )


class HealthIgnoreSerializer(serializers.Serializer[Any]):
    keys = shapes.texts()


def _known(name: str) -> str:
    if name not in checks.CHECKS:
        raise Http404
    return name


class HealthViewSet(ConflictDetailsMixin, viewsets.GenericViewSet[Any]):
    """The ontology's health checks."""

    permission_classes = [IsEditor]
    serializer_class = HealthCheckSerializer
    pagination_class = None
    filter_backends = ()
    lookup_field = "name"

    def list(self, request: Request) -> Response:
        counts = checks.count_findings().items()
        return Response([{"name": name, "title": str(checks.CHECKS[name].title), "findings": n} for name, n in counts])

    @extend_schema(parameters=CHECK, responses=HealthFindingSerializer(many=True))
    @action(["get"], detail=True, pagination_class=ByOffset)
    def findings(self, request: Request, name: str) -> Response:
        found: Any = checks.findings(_known(name))
        return self.get_paginated_response(checks.present(self.paginate_queryset(found) or []))

    @extend_schema(parameters=CHECK, request=HealthFixSerializer, responses=shapes.OntologyOutcomeSerializer)
    @action(["post"], detail=True)
    def fix(self, request: Request, name: str) -> Response:
        """Fix findings, as one change."""
        values = checked(HealthFixSerializer, request.data)["findings"]
        return Response(shapes.outcome(checks.fix(signed_in_user(request), _known(name), values)))

    @extend_schema(parameters=CHECK, request=HealthIgnoreSerializer, responses={204: None})
    @action(["post", "delete"], detail=True)
    def ignored(self, request: Request, name: str) -> Response:
        """POST hides findings that are as they should be. DELETE shows them all again."""
        if request.method == "DELETE":
            checks.stop_ignoring(_known(name))
        else:
            checks.ignore(_known(name), checked(HealthIgnoreSerializer, request.data)["keys"])
        return Response(status=status.HTTP_204_NO_CONTENT)
