import uuid
from datetime import datetime
from urllib.parse import quote

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from taggit.managers import TaggableManager

from common.models import Role, User
from common.roles import Viewer, has_role
from ontology_admin.models import Concept
from posts.models.upload import Upload
from tagging.models import Assignment

MAX_TEXT_LENGTH = 1_000_000
# Lists defer these. SQLite stores the last two after the long columns, because a migration added them.
TRAILING_COLUMNS = ("text", "transcript", "stays_private", "last_writer")
IS_PUBLIC = models.Q(status="published")


class PostQuerySet(models.QuerySet["Post"]):
    def public(self) -> PostQuerySet:
        return self.filter(IS_PUBLIC)

    def listed(self) -> PostQuerySet:
        """Public articles and videos, newest first. Standalone pages are reached from the navigation."""
        return self.public().exclude(kind=Post.Kind.PAGE).order_by("-published_at", "-pk")

    def editable_by(self, viewer: Viewer) -> PostQuerySet:
        if has_role(viewer, Role.EDITOR):
            return self.all()
        return self.filter(author_id=viewer.pk) if has_role(viewer, Role.AUTHOR) else self.none()

    def visible_to(self, viewer: Viewer) -> PostQuerySet:
        return self.public() | self.editable_by(viewer) if has_role(viewer, Role.AUTHOR) else self.public()


def new_uid() -> str:
    return uuid.uuid4().hex


class Post(models.Model):
    """An article, a video or a standalone page. Write it through `posts.saving`."""

    class Kind(models.TextChoices):
        ARTICLE = "article", _("Article")
        VIDEO = "video", _("Video")
        PAGE = "page", _("Page")

    class Status(models.TextChoices):
        DRAFT = "draft", _("Draft")
        SCHEDULED = "scheduled", _("Scheduled")
        PUBLISHED = "published", _("Published")
        PRIVATE = "private", _("Private")
        BINNED = "binned", _("In the bin")

    uid = models.CharField(max_length=300, unique=True, default=new_uid)  # its identity in imports and exports
    kind = models.CharField(_("kind"), max_length=10, choices=Kind, default=Kind.ARTICLE)
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.DRAFT)
    slug = models.CharField(_("address"), max_length=200, blank=True, db_index=True)
    title = models.CharField(_("title"), max_length=500, blank=True)
    author = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="posts", db_index=False)
    published_at = models.DateTimeField(_("publication date"), null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)
    version = models.PositiveIntegerField(default=1)  # counts people's saves; jobs leave it alone
    language = models.CharField(max_length=10, default="en")
    domain = models.ForeignKey(Concept, models.SET_NULL, null=True, blank=True, related_name="+")
    is_domain_confirmed = models.BooleanField(default=False)
    auto_tag = models.BooleanField(_("add sure tags automatically"), default=True)
    comments_open = models.BooleanField(_("allow comments"), default=True)
    comment_count = models.PositiveIntegerField(default=0)
    is_sample = models.BooleanField(default=False)
    cover = models.ForeignKey(Upload, models.SET_NULL, null=True, blank=True, related_name="+")
    duration = models.PositiveIntegerField(default=0)  # seconds to read or to watch
    excerpt = models.TextField(blank=True)
    stays_private = models.BooleanField(default=False, db_default=False)  # Private, remembered in a draft or the bin
    last_writer = models.CharField(max_length=60, blank=True, db_default="")  # see `posts.saving.build_writer_key`
    # The long columns come last: SQLite reads a row only as far as the last column that a list asks for.
    summary = models.TextField(_("summary"), max_length=2000, blank=True)
    html = models.TextField(blank=True)
    text = models.TextField(_("text"), max_length=MAX_TEXT_LENGTH, blank=True)
    transcript = models.TextField(blank=True)  # a video's captions, for the tagger and search

    tags = TaggableManager(through=Assignment, blank=True)
    uploads = models.ManyToManyField(Upload, blank=True, related_name="posts")  # the files that it shows

    objects = PostQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["slug"], condition=~models.Q(kind="page"), name="one_post_per_slug"),
            models.UniqueConstraint(fields=["slug"], condition=models.Q(kind="page"), name="one_page_per_slug"),
        ]
        indexes = [
            models.Index(fields=["status", "-published_at", "-id", "kind"], name="post_by_date"),
            models.Index(fields=["kind", "status", "-published_at", "-id"], name="post_by_kind"),
            models.Index(fields=["author", "status", "-published_at", "-id", "kind"], name="post_by_author"),
            models.Index(
                fields=["-updated_at", "-id", "status", "kind", "author", "published_at"], name="post_by_change"
            ),
            models.Index(fields=["id", "status", "kind", "slug", "updated_at"], name="post_in_sitemap"),
        ]

    def __str__(self) -> str:
        return self.title or gettext("Untitled")

    def get_absolute_url(self) -> str:
        # Lists call this for every post, and `reverse` would be their largest cost.
        return f"/{'pages' if self.kind == self.Kind.PAGE else 'posts'}/{quote(self.slug)}/"

    @property
    def is_public(self) -> bool:
        return self.status == self.Status.PUBLISHED

    @property
    def is_private(self) -> bool:
        return self.status == self.Status.PRIVATE or self.stays_private

    @property
    def is_due(self) -> bool:
        """Scheduled for a time that has come. A video post with no date is due as soon as it is scheduled."""
        has_future_date = bool(self.published_at and self.published_at > timezone.now())
        return self.status == self.Status.SCHEDULED and not has_future_date

    @property
    def awaits_video(self) -> bool:
        return self.is_video and self.is_due

    @property
    def status_label(self) -> str:
        return gettext("Waiting for its video") if self.awaits_video else self.get_status_display()

    @property
    def is_video(self) -> bool:
        return self.kind == self.Kind.VIDEO

    @property
    def listed_at(self) -> datetime | None:
        return self.published_at if self.is_public and self.kind != self.Kind.PAGE else None

    def is_editable_by(self, viewer: Viewer) -> bool:
        return has_role(viewer, Role.EDITOR) or (has_role(viewer, Role.AUTHOR) and self.author_id == viewer.pk)
