from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from common.errors import ConflictError
from common.models import Role, User
from common.roles import has_role
from ontology_admin.concepts import find_concepts
from posts import actions
from posts.addresses import follows_title
from posts.history import get_wording, list_step_times, record_unapplied_wording
from posts.models import Post, Revision, Upload
from posts.models.post import MAX_TEXT_LENGTH
from posts.reading.cards import tags_of
from posts.reading.months import YEARS
from posts.saving import build_writer_key, save_post
from posts.writing.dates import validate_year
from posts.writing.forms import MAX_VERSION
from tagging.assignments import TagChoices
from tagging.models import Assignment

MAX_TAGS = 200
# Fields of a response that a client may send back. The server derives them, so ignoring them loses nothing.
DERIVED_FIELDS = {"id", "url", "language", "updated_at", "comment_count", "excerpt", "awaits_video"}


class StrictSerializer(serializers.Serializer):
    """Rejects unknown fields: ignoring `private`, `publish_at` or `content` would publish a post or drop its text."""

    def to_internal_value(self, data: Any) -> Any:
        names = data.keys() - self.fields.keys() if isinstance(data, dict) else ()
        if unknown := [name for name in sorted(names) if not self.can_ignore_field(name, data)]:
            writable = ", ".join(name for name, field in self.fields.items() if not field.read_only)
            message = f"This field cannot be written. The writable fields are: {writable}."
            raise serializers.ValidationError({name[:100]: [message] for name in unknown[:10]})
        return super().to_internal_value(data)

    def can_ignore_field(self, name: str, data: dict[str, Any]) -> bool:
        return False


def _build_version_field(help_text: str) -> serializers.IntegerField:
    return serializers.IntegerField(required=False, min_value=1, max_value=MAX_VERSION, help_text=help_text)


class PostTagSerializer(serializers.Serializer):
    uri = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    slug = serializers.CharField()
    source = serializers.ChoiceField(Assignment.Source.choices)  # type: ignore[assignment]
    confirmed = serializers.BooleanField()


class PostSummarySerializer(serializers.ModelSerializer):
    url = serializers.CharField(source="get_absolute_url")
    author = serializers.CharField(source="author.username", allow_null=True)
    domain = serializers.CharField(source="domain.label", allow_null=True)
    cover = serializers.CharField(source="cover.get_absolute_url", allow_null=True)
    tags = serializers.SerializerMethodField()

    class Meta:
        model = Post
        fields = (
            "id url kind status slug title excerpt "
            "author language published_at updated_at domain tags cover comment_count"
        ).split()

    @extend_schema_field(PostTagSerializer(many=True))
    def get_tags(self, post: Post) -> list[dict[str, Any]]:
        tags = self.context.get("tags") or tags_of([post.pk])
        return [
            {"uri": tag.uri, "label": tag.label, "slug": tag.slug, "source": tag.source, "confirmed": not tag.is_auto}
            for tag in tags[post.pk]
        ]


class PostSerializer(PostSummarySerializer):
    awaits_video = serializers.BooleanField(help_text="It is `scheduled`, and goes public when its video is ready.")

    class Meta:
        model = Post
        fields = [
            *PostSummarySerializer.Meta.fields,
            *"summary text html version auto_tag comments_open awaits_video".split(),
        ]


def _tag_list(help_text: str) -> serializers.ListField:
    tag = serializers.CharField(max_length=500)
    return serializers.ListField(child=tag, required=False, max_length=MAX_TAGS, help_text=help_text)


@extend_schema_field({"type": "string", "description": "An upload's `token`. Null or blank takes the cover off."})
class CoverField(serializers.SlugRelatedField):
    pass


class PostChangeSerializer(StrictSerializer, serializers.ModelSerializer):
    text = serializers.CharField(required=False, allow_blank=True, trim_whitespace=False, max_length=MAX_TEXT_LENGTH)
    version = _build_version_field("The version that you changed. A newer one gives 409.")
    tags = _tag_list("URIs or labels. They replace the post's tags, and the tagger never puts back those left out.")
    add_tags = _tag_list("URIs or labels. An unknown label makes a new tag.")
    remove_tags = _tag_list("URIs or labels.")
    domain = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=500,
        help_text="A domain's URI or label. Blank lets the tagger choose.",
    )
    cover = CoverField(slug_field="token", queryset=Upload.objects.all(), required=False, allow_null=True)

    class Meta:
        model = Post
        fields = (
            "kind status slug title summary text published_at "
            "version tags add_tags remove_tags domain cover auto_tag comments_open"
        ).split()
        validators: list[Any] = []  # a taken address is numbered, not refused
        extra_kwargs: dict[str, Any] = {"slug": {"validators": [], "max_length": 200}}

    @property
    def user(self) -> User:
        return self.context["request"].user

    def can_ignore_field(self, name: str, data: dict[str, Any]) -> bool:
        post = self.instance
        if name == "author":
            author = post.author if isinstance(post, Post) else self.user
            return data[name] == (author and author.username)
        if name == "html":  # a copy of what `text` gives, unless it is the only body that was sent
            return "text" in data or (isinstance(post, Post) and data[name] == post.html)
        return name in DERIVED_FIELDS

    def validate_published_at(self, published_at: datetime | None) -> datetime | None:
        if published_at and published_at != getattr(self.instance, "published_at", None):
            validate_year(published_at, last_year=YEARS[-1])
        return published_at

    def validate_kind(self, kind: str) -> str:
        if isinstance(self.instance, Post) and kind != self.instance.kind:
            raise serializers.ValidationError(_("A post cannot change its kind."))
        if kind == Post.Kind.PAGE and not has_role(self.user, Role.EDITOR):
            raise serializers.ValidationError(_("Only editors make standalone pages."))
        return kind

    def create(self, validated_data: dict[str, Any]) -> Post:
        validated_data.pop("version", None)
        return self.update(Post(author=self.user), validated_data)

    def update(self, post: Post, validated_data: dict[str, Any]) -> Post:
        wording = {name: validated_data.get(name, value) for name, value in get_wording(post).items()}
        try:
            if post.pk and "version" not in validated_data:
                _check_unversioned_change(post, validated_data, self.user)
            post.version = validated_data.pop("version", post.version)
            post.kind = validated_data.pop("kind", post.kind)
            if follows_title(post):
                validated_data.setdefault("slug", "")
            choices = _tag_choices(post, validated_data)
            return save_post(post, self.user, choices, changes=validated_data)
        except ConflictError:
            record_unapplied_wording(post.pk, wording, self.user)
            raise


def _check_unversioned_change(post: Post, changes: dict[str, Any], user: User) -> None:
    """Reject a change with no `version` that would replace another user's wording, or publish what they withheld."""
    editor_ids = post.revisions.filter(is_applied=True).order_by("-pk").values_list("editor", flat=True)[:1]
    replaces_wording = changes.keys() & set(Revision.FIELDS) and any(pk != user.pk for pk in editor_ids)
    is_withdrawn = post.status == Post.Status.BINNED or (post.status == Post.Status.DRAFT and post.published_at)
    overrides_withdrawal = (
        changes.get("status") in (Post.Status.PUBLISHED, Post.Status.SCHEDULED)
        and (post.is_private or is_withdrawn)
        and post.last_writer
        and not post.last_writer.startswith(build_writer_key(user))
    )
    if replaces_wording or overrides_withdrawal:
        raise ConflictError(_("Someone else saved this post last. Send its `version` to show that you have read it."))


def _tag_choices(post: Post, changes: dict[str, Any]) -> TagChoices:
    add, remove = changes.pop("add_tags", []), changes.pop("remove_tags", [])
    if "tags" in changes:
        add += changes.pop("tags")
        if post.pk:
            kept = [concept.pk for concept in find_concepts(add).values()]
            remove += post.assignments.exclude(tag__in=kept).values_list("tag__uri", flat=True)
    return TagChoices(add=add, remove=remove, domain=changes.pop("domain", None))


class RevisionSerializer(serializers.ModelSerializer):
    editor = serializers.CharField(source="editor.username", allow_null=True)
    is_applied = serializers.BooleanField(help_text="False for typing that was never saved, or that lost a conflict.")
    steps = serializers.SerializerMethodField(help_text="The time of each autosave that it holds, oldest first.")

    class Meta:
        model = Revision
        fields = ["id", "saved_at", "editor", "is_autosave", "is_applied", "steps", "title", "summary", "text"]

    def get_steps(self, revision: Revision) -> list[datetime]:
        return list_step_times(revision)


class RevisionStepSerializer(serializers.Serializer):
    step = serializers.IntegerField(
        required=False, min_value=0, help_text="An index in `steps`. The default is the last."
    )


class RestoreSerializer(StrictSerializer, RevisionStepSerializer):
    version = _build_version_field("The version of the post that you mean to replace. A newer one gives 409.")


class BulkResultSerializer(serializers.Serializer):
    changed = serializers.IntegerField()
    stale_ids = serializers.ListField(child=serializers.IntegerField(), required=False, help_text="With `versions`.")


class BulkChangeSerializer(StrictSerializer):
    ids = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**53),
        min_length=1,
        max_length=actions.MAX_BULK,
        write_only=True,
    )
    action = serializers.ChoiceField(actions.BULK_ACTIONS, write_only=True)
    tag = serializers.CharField(required=False, max_length=500, write_only=True)
    versions = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=MAX_VERSION),
        required=False,
        max_length=actions.MAX_BULK,
        write_only=True,
        help_text="The version that you read of each of `ids`, in order. A post saved since then keeps its status.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "versions" in attrs:
            if len(attrs["versions"]) != len(attrs["ids"]):
                raise serializers.ValidationError({"versions": ["Give one version for each of `ids`."]})
            attrs["versions"] = dict(zip(attrs["ids"], attrs["versions"], strict=True))
        return attrs


class PreviewSerializer(serializers.Serializer):
    text = serializers.CharField(allow_blank=True, trim_whitespace=False, max_length=MAX_TEXT_LENGTH, write_only=True)
    html = serializers.CharField(read_only=True)


class UploadSerializer(serializers.ModelSerializer):
    file = serializers.FileField(write_only=True)
    original_url = serializers.CharField(read_only=True)
    url = serializers.CharField(source="get_absolute_url", read_only=True)

    class Meta:
        model = Upload
        fields = ["file", "token", "url", "original_url", "width", "height"]
        read_only_fields = ["token", "width", "height"]
