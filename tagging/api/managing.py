"""The review queue, back catalogue runs and quality, for editors."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics, mixins, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from common.api import IsEditor, NewestFirst, checked, signed_in_user
from tagging import catalogue, quality, review
from tagging.api import serializers
from tagging.learning.store import retrain_soon
from tagging.models import CatalogueRun


class ReviewQueue(generics.GenericAPIView):
    permission_classes = [IsEditor]
    serializer_class = serializers.ReviewItemSerializer
    filter_backends: list[Any] = []

    @extend_schema(parameters=[serializers.ReviewFilterSerializer], responses=serializer_class(many=True))
    def get(self, request: Request) -> Response:
        """Automatic tags or suggestions that no one has answered, newest first."""
        rows = self.paginate_queryset(
            review.waiting(**checked(serializers.ReviewFilterSerializer, request.query_params))
        )
        return self.get_paginated_response(
            self.get_serializer(review.items(rows or [], signed_in_user(request)), many=True).data
        )

    @extend_schema(request=serializers.ReviewAnswersSerializer, responses=serializers.ReviewOutcomeSerializer)
    def post(self, request: Request) -> Response:
        """Accept and reject in bulk. What is no longer waiting is passed over."""
        answers = checked(serializers.ReviewAnswersSerializer, request.data)

        def answer(verb: str) -> int:
            pairs = [(item["post"], item["concept"]) for item in answers[verb]]
            return review.answer(pairs, verb == "accept", signed_in_user(request))

        return Response({"accepted": answer("accept"), "rejected": answer("reject")})


class ByPost(NewestFirst):
    ordering = ("-document_id", "-pk")  # type: ignore[assignment]


class RunViewSet(mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet):
    """Back catalogue runs. Creating one makes a preview, and deleting one discards it; neither changes a post."""

    permission_classes = [IsEditor]
    serializer_class = serializers.CatalogueRunSerializer
    queryset = CatalogueRun.objects.all()
    lookup_value_regex = r"[0-9]{1,18}"

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = catalogue.start(signed_in_user(self.request), **serializer.validated_data)

    def perform_destroy(self, instance: CatalogueRun) -> None:
        catalogue.discard(instance)

    @extend_schema(responses=serializers.CatalogueChangeSerializer(many=True))
    @action(["get"], detail=True, pagination_class=ByPost)
    def changes(self, request: Request, pk: str) -> Response:
        """What the run would change, or has changed."""
        page = self.paginate_queryset(self.get_object().changes.select_related("concept"))
        return self.get_paginated_response(serializers.CatalogueChangeSerializer(page, many=True).data)

    @extend_schema(request=None, responses={202: serializer_class})
    @action(["post"], detail=True)
    def apply(self, request: Request, pk: str) -> Response:
        """Make the changes of a run whose state is `ready`."""
        catalogue.apply(run := self.get_object())
        return Response(self.get_serializer(run).data, 202)

    @extend_schema(request=None, responses={202: serializer_class})
    @action(["post"], detail=True)
    def undo(self, request: Request, pk: str) -> Response:
        """Take back all that no person has confirmed since."""
        catalogue.undo(run := self.get_object())
        return Response(self.get_serializer(run).data, 202)


class TaggerViewSet(viewsets.ViewSet):
    permission_classes = [IsEditor]

    @extend_schema(responses=serializers.TaggerQualitySerializer)
    @action(["get"], detail=False)
    def quality(self, request: Request) -> Response:
        """The model, its last measurement, and how people have answered it."""
        return Response(serializers.TaggerQualitySerializer(quality.report()).data)

    @extend_schema(request=None, responses={202: None})
    @action(["post"], detail=False)
    def measure(self, request: Request) -> Response:
        """Measure the tagger in the background."""
        quality.measure_soon()
        return Response(status=202)

    @extend_schema(request=None, responses={202: None})
    @action(["post"], detail=False)
    def retrain(self, request: Request) -> Response:
        """Retrain now, in the background."""
        retrain_soon(at_once=True)
        return Response(status=202)
