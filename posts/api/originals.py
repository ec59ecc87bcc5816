from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView

from common.api import IsAuthor
from common.serving import send_file
from posts.uploads.originals import get_downloadable_originals

CONTENT_TYPE = "application/octet-stream"


class OriginalView(APIView):
    permission_classes = [IsAuthor]

    @extend_schema(responses={(200, CONTENT_TYPE): OpenApiTypes.BINARY})
    def get(self, request: Request, token: str) -> HttpResponseBase:
        """The image as it was uploaded, for its uploader and editors."""
        upload = get_object_or_404(get_downloadable_originals(request.user), token=token)
        name = upload.original_storage_name
        return send_file(request._request, name, CONTENT_TYPE, public=False, download_as=upload.original_name)
