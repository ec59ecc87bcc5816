from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, mixins, parsers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from common.api import IsAuthor, ReadOnly, checked, signed_in_user
from posts import actions
from posts.api import serializers
from posts.engine import markup
from posts.history import get_step_wording
from posts.models import Post, Revision
from posts.models.post import TRAILING_COLUMNS
from posts.reading.api_listing import PostFilterSerializer, PostListing
from posts.reading.cards import tags_of
from posts.uploads.storing import store_picture


class PostViewSet(mixins.RetrieveModelMixin, viewsets.GenericViewSet):
    """Articles, videos and standalone pages."""

    permission_classes = [ReadOnly | IsAuthor]
    lookup_value_regex = r"[0-9]{1,18}"
    pagination_class = PostListing
    filter_backends = ()

    def get_queryset(self) -> QuerySet[Post]:
        posts = Post.objects.select_related("author", "domain", "cover")
        if self.action == "list":  # PostListing chooses from these
            return posts.defer("summary", "html", *TRAILING_COLUMNS)
        user = self.request.user
        return posts.visible_to(user) if self.action == "retrieve" else posts.editable_by(user)

    def get_serializer_class(self) -> Any:
        return serializers.PostSummarySerializer if self.action == "list" else serializers.PostSerializer

    @extend_schema(parameters=[PostFilterSerializer])
    def list(self, request: Request) -> Response:
        """Public articles and videos, newest first, unless `status` or `kind` asks for others."""
        posts = self.paginate_queryset(self.get_queryset()) or []
        context = {**self.get_serializer_context(), "tags": tags_of([post.pk for post in posts])}
        return self.get_paginated_response(self.get_serializer(posts, many=True, context=context).data)

    @extend_schema(request=serializers.PostChangeSerializer, responses={201: serializers.PostSerializer})
    def create(self, request: Request) -> Response:
        """Make a post. It is a draft unless `status` says otherwise."""
        return self._save(None, status=201)

    @extend_schema(request=serializers.PostChangeSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        return self._save(self.get_object(), status=200)

    def _save(self, post: Post | None, status: int) -> Response:
        change = serializers.PostChangeSerializer(
            post, self.request.data, partial=True, context=self.get_serializer_context()
        )
        change.is_valid(raise_exception=True)
        return Response(self.get_serializer(self.get_queryset().get(pk=change.save().pk)).data, status)

    def destroy(self, request: Request, pk: str) -> Response:
        """Move a post to the bin. The bulk action `delete` removes it from there for ever."""
        actions.set_status(self.get_object(), Post.Status.BINNED, signed_in_user(request))
        return Response(status=204)

    @extend_schema(request=serializers.BulkChangeSerializer, responses=serializers.BulkResultSerializer)
    @action(["post"], detail=False)
    def bulk(self, request: Request) -> Response:
        change = checked(serializers.BulkChangeSerializer, request.data)
        result = actions.change_posts(editor=signed_in_user(request), **change)
        stale = {"stale_ids": [post.pk for post in result.stale]} if "versions" in change else {}
        return Response({"changed": len(result.changed), **stale})


class RevisionViewSet(mixins.ListModelMixin, viewsets.GenericViewSet):
    permission_classes = [IsAuthor]
    serializer_class = serializers.RevisionSerializer
    queryset = Revision.objects.none()
    lookup_value_regex = r"[0-9]{1,18}"

    def get_queryset(self) -> QuerySet[Revision]:
        post = generics.get_object_or_404(Post.objects.editable_by(self.request.user), pk=self.kwargs["post_id"])
        return post.revisions.select_related("editor")

    @extend_schema(parameters=[serializers.RevisionStepSerializer])
    def retrieve(self, request: Request, post_id: str, pk: str) -> Response:
        """A revision. With `step`, its wording as of that autosave."""
        revision = self.get_object()
        step = checked(serializers.RevisionStepSerializer, request.query_params).get("step")
        return Response(self.get_serializer(revision).data | get_step_wording(revision, step))

    @extend_schema(request=serializers.RestoreSerializer, responses=serializers.PostSerializer)
    @action(["post"], detail=True)
    def restore(self, request: Request, post_id: str, pk: str) -> Response:
        revision = self.get_object()
        options = checked(serializers.RestoreSerializer, request.data)
        actions.restore_revision(revision.post, revision, signed_in_user(request), **options)
        return Response(serializers.PostSerializer(revision.post).data)


class PreviewView(generics.GenericAPIView):
    permission_classes = [IsAuthor]
    serializer_class = serializers.PreviewSerializer

    def post(self, request: Request) -> Response:
        """Markdown as the HTML that readers would get."""
        return Response({"html": markup.render(checked(serializers.PreviewSerializer, request.data)["text"])})


class UploadView(generics.CreateAPIView):
    """Store a picture. It becomes public when a public post shows its `url` or has its `token` as the cover."""

    permission_classes = [IsAuthor]
    parser_classes = [parsers.MultiPartParser]
    serializer_class = serializers.UploadSerializer

    def perform_create(self, serializer: Any) -> None:
        file = serializer.validated_data["file"]
        serializer.instance = store_picture(file, file.name, signed_in_user(self.request))
