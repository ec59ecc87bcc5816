from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from common.api import IsEditor, NewestFirst, ReadOnly, checked, signed_in_user
from common.models import Role
from common.roles import has_role
from ontology_admin import editing, merging
from ontology_admin.api import concept_shapes as shapes
from ontology_admin.api.policies import ConflictDetailsMixin
from ontology_admin.api.shapes import OntologyOutcomeSerializer, outcome
from ontology_admin.concepts import ids_by_uri
from ontology_admin.models import Concept, ConceptQuerySet
from ontology_admin.search import search_concepts
from ontology_admin.tree import depth_and_weight, domains_of


class ConceptViewSet(ConflictDetailsMixin, viewsets.GenericViewSet[Concept]):
    """Anyone may read the public concepts. Editors read and change all of them."""

    permission_classes = [ReadOnly | IsEditor]
    serializer_class = shapes.ConceptSerializer
    lookup_value_regex = "[0-9]+"

    @property
    def is_editor(self) -> bool:
        return has_role(self.request.user, Role.EDITOR)

    def get_queryset(self) -> ConceptQuerySet:
        return Concept.objects.all() if self.is_editor else Concept.objects.public()

    @extend_schema(parameters=[shapes.ConceptFilterSerializer])
    def list(self, request: Request) -> Response:
        wanted = checked(shapes.ConceptFilterSerializer, request.query_params)
        concepts = _filtered(self.get_queryset(), wanted)
        if "search" in wanted:
            found = search_concepts(concepts, wanted["search"], NewestFirst().get_page_size(request) or 20)
            return Response({"next": None, "previous": None, "results": self.present(found)})
        return self.get_paginated_response(self.present(self.paginate_queryset(concepts)))

    @extend_schema(responses=shapes.ConceptDetailSerializer)
    def retrieve(self, request: Request, pk: str) -> Response:
        return Response(self.in_full(self.get_object()))

    @extend_schema(request=shapes.ConceptInputSerializer, responses={201: shapes.ConceptDetailSerializer})
    def create(self, request: Request) -> Response:
        details = shapes.as_details(checked(shapes.ConceptInputSerializer, request.data))
        concept, _ = editing.create_concept(signed_in_user(request), details)
        return Response(self.in_full(concept), status.HTTP_201_CREATED)

    @extend_schema(request=shapes.ConceptInputSerializer, responses=shapes.ConceptDetailSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        concept, data = self.get_object(), checked(shapes.ConceptInputSerializer, request.data)
        editing.update_concept(signed_in_user(request), concept.pk, shapes.as_details(data), data.get("version"))
        return Response(self.in_full(self.get_object()))

    def destroy(self, request: Request, pk: str) -> Response:
        """Narrower concepts move up a level. It can be undone."""
        merging.delete_concepts(signed_in_user(request), [self.get_object().pk])
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(request=shapes.ConceptMoveSerializer, responses=OntologyOutcomeSerializer)
    @action(["post"], detail=False)
    def move(self, request: Request) -> Response:
        """Move concepts, or add or remove a parent."""
        return Response(
            outcome(
                editing.move_concepts(signed_in_user(request), **checked(shapes.ConceptMoveSerializer, request.data))
            )
        )

    @extend_schema(request=shapes.ConceptFlagSerializer, responses=OntologyOutcomeSerializer)
    @action(["post"], detail=False)
    def flag(self, request: Request) -> Response:
        """Retire, bar or otherwise mark many concepts at once."""
        data = checked(shapes.ConceptFlagSerializer, request.data)
        return Response(
            outcome(editing.flag_concepts(signed_in_user(request), data["concepts"], data["flag"], data["value"]))
        )

    @extend_schema(request=shapes.ConceptMergeSerializer, responses=OntologyOutcomeSerializer)
    @action(["post"], detail=False)
    def merge(self, request: Request) -> Response:
        """Posts, feedback, labels, children and addresses go to the survivor."""
        data = checked(shapes.ConceptMergeSerializer, request.data)
        if data["dry_run"]:
            return Response(outcome(None, impact=merging.preview_merge(data["concepts"], data["into"])))
        change = merging.merge_concepts(signed_in_user(request), data["concepts"], data["into"], data.get("version"))
        return Response(outcome(change))

    @extend_schema(request=shapes.ConceptDeletionSerializer, responses=OntologyOutcomeSerializer)
    @action(["post"], detail=False, url_path="delete")
    def delete_many(self, request: Request) -> Response:
        """Delete many concepts as one change."""
        data = checked(shapes.ConceptDeletionSerializer, request.data)
        if data["dry_run"]:
            return Response(outcome(None, impact=merging.preview_deletion(data["concepts"])))
        return Response(
            outcome(merging.delete_concepts(signed_in_user(request), data["concepts"], data.get("version")))
        )

    def present(self, concepts: Any) -> Any:
        return shapes.present(concepts, self.get_queryset(), with_posts=self.is_editor)

    def in_full(self, concept: Concept) -> dict[str, Any]:
        depth, weight = depth_and_weight(concept)
        domains = [domain.pk for domain in domains_of(concept)]
        return self.present([concept])[0] | {
            "domains": domains,
            "depth": depth,
            "onto_weight": weight,
            "version": editing.version_of(concept.pk),
        }


def _filtered(concepts: ConceptQuerySet, wanted: dict[str, Any]) -> QuerySet[Concept]:
    if "uri" in wanted:
        concepts = concepts.filter(pk__in=ids_by_uri([wanted["uri"]]).values())
    if "parent" in wanted:
        concepts = concepts.filter(parent_edges__parent=wanted["parent"])
    if "ancestor" in wanted:
        concepts = concepts.filter(ancestor_links__ancestor=wanted["ancestor"])
    if wanted.get("domain"):
        concepts = concepts.filter(is_domain=True)
    return concepts.tops() if wanted.get("top") else concepts
