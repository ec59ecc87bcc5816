"""How the ontology's endpoints page their lists, choose media types and report conflicts."""

from typing import Any

from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.pagination import LimitOffsetPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from common.api import check_whole_numbers
from ontology_admin.duplicates import DuplicateNameError
from ontology_admin.reports import UnconfirmedImpactError


class ByOffset(LimitOffsetPagination):
    """For lists that are ranked or worked out, and so have no column for a cursor."""

    default_limit = 50
    max_limit = 500

    def get_limit(self, request: Request) -> int | None:
        check_whole_numbers(request, "limit", "offset")
        return super().get_limit(request)


class IgnoreAccept(DefaultContentNegotiation):
    """For views that choose their own media type. Their refusals are JSON."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


class ConflictDetailsMixin(APIView):
    """Adds to a 409 response what the client needs to resolve the conflict."""

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, UnconfirmedImpactError):
            return Response({"detail": str(exc), "impact": exc.impact}, 409)
        if isinstance(exc, DuplicateNameError):
            return Response(
                {"detail": str(exc), "merge": {"concepts": [exc.concept_id], "into": exc.duplicate.pk}}, 409
            )
        return super().handle_exception(exc)
