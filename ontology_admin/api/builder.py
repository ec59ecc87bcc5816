from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from common.api import IsEditor, checked, signed_in_user
from ontology_admin.api import shapes
from ontology_admin.api.policies import ByOffset, ConflictDetailsMixin
from ontology_admin.builder.deciding import ACTIONS, Decision, decide
from ontology_admin.builder.inbox import KINDS, entries_of, present
from ontology_admin.jobs import MINE, keep_inbox_fresh, propose
from ontology_admin.models import Candidate


class InboxProposalSerializer(serializers.Serializer[Any]):
    action = serializers.ChoiceField(["place", "merge"])
    concept = shapes.ConceptBriefSerializer()
    score = serializers.FloatField()
    reason = serializers.CharField()


class InboxExampleSerializer(serializers.Serializer[Any]):
    sentence = serializers.CharField()
    title = serializers.CharField()
    url = serializers.CharField()


class InboxEntrySerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    concept = serializers.IntegerField(allow_null=True, help_text="Null for a term that was mined from posts.")
    posts = serializers.IntegerField()
    is_dismissed = serializers.BooleanField()
    is_pending = serializers.BooleanField(help_text="A job is working out its proposals.")
    proposals = InboxProposalSerializer(many=True)
    examples = InboxExampleSerializer(many=True)


class InboxFilterSerializer(serializers.Serializer[Any]):
    show = serializers.ChoiceField(KINDS, default=KINDS[0])


class InboxDecisionSerializer(serializers.Serializer[Any]):
    entry = shapes.id_field()
    action = serializers.ChoiceField(
        ACTIONS, help_text="`accept` follows the best proposal. Give its concept as `target` to reject any other."
    )
    target = shapes.id_field(
        required=False, allow_null=True, help_text="To `place` with none is to keep it at the top."
    )
    target_name = serializers.CharField(required=False, help_text="In place of `target`. A parent is made if need be.")


class InboxDecisionsSerializer(serializers.Serializer[Any]):
    decisions = serializers.ListField(child=InboxDecisionSerializer(), max_length=shapes.MAX_AT_ONCE)


class InboxOutcomeSerializer(serializers.Serializer[Any]):
    change = shapes.ChangeSerializer(allow_null=True)
    done = serializers.IntegerField()
    left = shapes.texts()


class InboxViewSet(ConflictDetailsMixin, viewsets.GenericViewSet[Candidate]):
    """Unplaced tags and terms mined from posts, with proposed places."""

    permission_classes = [IsEditor]
    serializer_class = InboxEntrySerializer
    pagination_class = ByOffset
    queryset = Candidate.objects.none()

    @extend_schema(parameters=[InboxFilterSerializer])
    def list(self, request: Request) -> Response:
        keep_inbox_fresh()
        entries = entries_of(checked(InboxFilterSerializer, request.query_params)["show"])
        return self.get_paginated_response(present(self.paginate_queryset(entries) or []))

    @extend_schema(request=InboxDecisionsSerializer, responses=InboxOutcomeSerializer)
    @action(["post"], detail=False)
    def decide(self, request: Request) -> Response:
        """Act on entries, as one change. `left` names those that had no such proposal, or would make a cycle."""
        decisions = [Decision(**item) for item in checked(InboxDecisionsSerializer, request.data)["decisions"]]
        change, done, left = decide(signed_in_user(request), decisions)
        return Response(shapes.outcome(change, done=done, left=left))

    @extend_schema(request=None, responses={202: None})
    @action(["post"], detail=False)
    def refresh(self, request: Request) -> Response:
        """Mine the posts again, in the background."""
        propose.enqueue(MINE)
        return Response(status=status.HTTP_202_ACCEPTED)
