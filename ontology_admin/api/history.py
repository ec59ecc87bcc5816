from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from common.api import IsEditor, checked, signed_in_user
from ontology_admin.api import shapes
from ontology_admin.api.policies import ConflictDetailsMixin
from ontology_admin.changes.undo import preview_undo, undo
from ontology_admin.models import Change
from ontology_admin.reports import what_it_did


class ChangeFilterSerializer(serializers.Serializer[Any]):
    concept = shapes.id_field(required=False)


class ChangeDetailSerializer(shapes.ChangeSerializer):
    differences = shapes.DifferenceSerializer(many=True, help_text="The first 100 concepts that it changed.")

    class Meta(shapes.ChangeSerializer.Meta):
        fields = [*shapes.ChangeSerializer.Meta.fields, "differences"]


class ChangeViewSet(ConflictDetailsMixin, mixins.ListModelMixin, viewsets.GenericViewSet[Change]):
    """The ontology's history, newest first."""

    permission_classes = [IsEditor]
    serializer_class = shapes.ChangeSerializer
    queryset = Change.objects.none()
    lookup_value_regex = "[0-9]+"

    def get_queryset(self) -> QuerySet[Change]:
        return Change.objects.listed(checked(ChangeFilterSerializer, self.request.query_params).get("concept"))

    @extend_schema(parameters=[ChangeFilterSerializer])
    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return super().list(request)

    @extend_schema(responses=ChangeDetailSerializer)
    def retrieve(self, request: Request, pk: str) -> Response:
        change = self.get_object()
        return Response({**shapes.ChangeSerializer(change).data, "differences": what_it_did(change)})

    @extend_schema(request=shapes.DryRunSerializer, responses=shapes.OntologyOutcomeSerializer)
    @action(["post"], detail=True)
    def undo(self, request: Request, pk: str) -> Response:
        """Take a change back; undoing an undo redoes it. 409 names the later changes that are in the way.

        If it would remove a concept that posts have gained since, 409 has its `impact`: repeat with that `version`.
        """
        change, data = self.get_object(), checked(shapes.DryRunSerializer, request.data)
        if data["dry_run"]:
            return Response(shapes.outcome(None, impact=preview_undo(change)))
        return Response(shapes.outcome(undo(change.pk, signed_in_user(request), data.get("version", ""))))
