from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from common.api import IsAuthor, JSONParser, ReadOnly, checked
from posts.models import Post
from posts.video import captioning, originals, receiving, serializers, showing
from posts.video.engine import captions
from posts.video.models import Transfer, Video
from posts.video.status import retry_conversion, status_of
from posts.video.watching import tracks_of


def _upload_response(transfer: Transfer) -> Response:
    return Response(serializers.VideoUploadSerializer(status_of(transfer)).data)


def _describe_original(video: Video) -> dict[str, Any] | None:
    if not video.original_file:
        return None
    return {
        "name": video.original_name,
        "bytes": video.original_size,
        "url": reverse("video:api_original", args=[video.pk]),
    }


def _pop_replaceable_tokens(post: Post, fields: dict[str, Any]) -> list[str]:
    """Remove `replaces` from `fields`. Without it only a link may be replaced, as that deletes no file."""
    link_tokens = Video.objects.filter(post=post).exclude(link="").values_list("token", flat=True)
    return fields.pop("replaces") if "replaces" in fields else list(link_tokens)


@extend_schema(tags=["video"])
class PostVideoView(APIView):
    permission_classes: Any = [IsAuthor]

    def editable(self) -> Post:
        return get_object_or_404(Post.objects.editable_by(self.request.user), pk=self.kwargs["id"])

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, showing.UnseenVideoError):
            tokens = showing.list_replaced_tokens(self.editable())
            field = "only" if self.request.method == "DELETE" else "replaces"
            detail = f"This would delete a video that the request did not name. To do so, send `ids` as `{field}`."
            return Response({"detail": detail, "ids": tokens}, status=409)
        return super().handle_exception(exc)


class VideoView(PostVideoView):
    permission_classes = [ReadOnly | IsAuthor]

    @extend_schema(responses=serializers.VideoSerializer)
    def get(self, request: Request, id: int) -> Response:
        """What a video post plays."""
        post = get_object_or_404(Post.objects.visible_to(request.user), pk=id, kind=Post.Kind.VIDEO)
        video = Video.objects.filter(post=post).first() or Video()
        described = {
            "id": video.token if video.post_id else None,
            "link": video.link or None,
            "seconds": video.seconds if video.renditions else None,
            "poster": post.cover and post.cover.get_absolute_url(),
            "renditions": video.sources,
            "captions": tracks_of(post),
            "original": _describe_original(video) if post.is_editable_by(request.user) else None,
        }
        return Response(serializers.VideoSerializer(described).data)

    @extend_schema(request=serializers.VideoLinkSerializer, responses=serializers.VideoSerializer)
    def put(self, request: Request, id: int) -> Response:
        """Play a video on YouTube, Vimeo or PeerTube, in place of any uploaded one."""
        post, fields = self.editable(), checked(serializers.VideoLinkSerializer, request.data)
        showing.link_video(post, fields["link"], _pop_replaceable_tokens(post, fields))
        return self.get(request, id)

    @extend_schema(parameters=[serializers.VideoRemovalSerializer], responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        """Remove the video or link. The text and captions stay. A public post waits, unpublished, for another video."""
        post, fields = self.editable(), checked(serializers.VideoRemovalSerializer, request.query_params)
        showing.remove_video(post, fields.get("only"))
        return Response(status=204)


class UploadView(PostVideoView):
    @extend_schema(responses=serializers.VideoUploadSerializer)
    def get(self, request: Request, id: int) -> Response:
        """How far the upload has come. It is gone (404) once the video plays."""
        return _upload_response(get_object_or_404(Transfer, post=self.editable()))

    @extend_schema(request=serializers.VideoFileSerializer, responses=serializers.VideoUploadSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Start or resume an upload. The post's present video plays until the new one is ready."""
        post, file = self.editable(), checked(serializers.VideoFileSerializer, request.data)
        seen_tokens = _pop_replaceable_tokens(post, file)
        return _upload_response(receiving.begin_transfer(post, **file, seen_tokens=seen_tokens))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        """Cancel the upload or its conversion."""
        receiving.cancel_transfer(self.editable())
        return Response(status=204)


class PieceView(PostVideoView):
    @extend_schema(
        parameters=[serializers.VideoPieceSerializer],
        request={"application/octet-stream": OpenApiTypes.BINARY},
        responses=serializers.VideoUploadSerializer,
    )
    def put(self, request: Request, id: int, upload: str) -> Response:
        """Send the file's next bytes, or all of them. A wrong offset gives 409."""
        transfer = get_object_or_404(Transfer, post=self.editable(), token=upload)
        offset = checked(serializers.VideoPieceSerializer, request.query_params)["offset"]
        receiving.receive_piece(transfer, offset, request.stream, int(request.headers.get("Content-Length") or 0))
        return _upload_response(transfer)


class RetryView(PostVideoView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, id: int) -> Response:
        """Try a failed conversion again."""
        retry_conversion(self.editable())
        return Response(status=204)


class OriginalView(PostVideoView):
    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, id: int) -> HttpResponseBase:
        """Download the uploaded file, unchanged."""
        return originals.send_original(request, self.editable())

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # no renderer matches the file's type


class ConvertView(PostVideoView):
    @extend_schema(request=None, responses={202: serializers.VideoUploadSerializer})
    def post(self, request: Request, id: int) -> Response:
        """Make new renditions from the original. `upload/` reports the progress."""
        transfer = originals.reconvert_video(self.editable())
        return Response(serializers.VideoUploadSerializer(status_of(transfer)).data, status=202)


class CaptionsView(PostVideoView):
    parser_classes = [JSONParser, MultiPartParser]

    @extend_schema(request=serializers.CaptionInputSerializer, responses=serializers.CaptionsSerializer)
    def put(self, request: Request, id: int, language: str) -> Response:
        """Add or replace the captions in one language, from `text` or from a multipart `file`."""
        post, fields = self.editable(), checked(serializers.CaptionInputSerializer, request.data)
        text = fields.get("text") or captions.decode(captions.read_content(fields["file"]), fields.get("encoding"))
        return Response(serializers.CaptionsSerializer(captioning.set_captions(post, language, text)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: int, language: str) -> Response:
        captioning.remove_captions(self.editable(), language)
        return Response(status=204)
