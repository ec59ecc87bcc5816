import secrets

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from comments.versions import compute_version
from common.models import Role, User
from common.plans import looked_up
from common.roles import Viewer, has_role
from ontology_admin.engine.records import MAX_URI_LENGTH
from posts.models import Post

MAX_TEXT_LENGTH = 10_000
MAX_KEY_LENGTH = MAX_NAME_LENGTH = 150
MAX_URL_LENGTH = 500
MAX_REASON_LENGTH = 300
LISTED_SUGGESTIONS = 30


class CommentQuerySet(models.QuerySet["Comment"]):
    def approved(self) -> CommentQuerySet:
        return self.filter(status=Comment.Status.APPROVED)

    def minable(self) -> CommentQuerySet:
        return self.approved().filter(is_pingback=False)

    def moderated_by(self, viewer: Viewer) -> CommentQuerySet:
        """Editors moderate every post, and authors their own."""
        present = self.exclude(status=Comment.Status.DELETED)
        if has_role(viewer, Role.EDITOR):
            return present
        return present.filter(post__author_id=viewer.pk) if has_role(viewer, Role.AUTHOR) else self.none()

    def visible_to(self, viewer: Viewer) -> CommentQuerySet:
        if has_role(viewer, Role.EDITOR):
            return self.moderated_by(viewer)
        post = Post.objects.filter(pk=models.OuterRef("post_id"))
        shown = models.Q(shown_to(viewer.pk), looked_up(post.public()))
        if has_role(viewer, Role.AUTHOR):
            shown |= models.Q(~models.Q(status=Comment.Status.DELETED), looked_up(post.editable_by(viewer)))
        return self.filter(shown)


def shown_to(viewer_id: int | models.Expression | None) -> models.Q:
    """The comments that someone reads under a post: the approved ones, and their own that still wait."""
    approved = models.Q(status=Comment.Status.APPROVED)
    return approved | models.Q(status=Comment.Status.PENDING, author_id=viewer_id) if viewer_id else approved


def new_key() -> str:
    return secrets.token_hex(12)


class Comment(models.Model):
    """Write it through `comments.writing`, `comments.moderation` or `comments.bulk`."""

    class Status(models.TextChoices):
        APPROVED = "approved", _("Approved")
        PENDING = "pending", _("Waiting")
        SPAM = "spam", _("Spam")
        # An emptied row: it holds its replies in place, and keeps an import from bringing it back.
        DELETED = "deleted", _("Deleted")

    post = models.ForeignKey(Post, models.CASCADE, related_name="comments")
    # Rows go only with their post, all at once, so these need no cascade.
    parent = models.ForeignKey("self", models.DO_NOTHING, null=True, blank=True, related_name="+")
    root = models.ForeignKey("self", models.DO_NOTHING, null=True, blank=True, related_name="+", db_index=False)
    key = models.CharField(max_length=MAX_KEY_LENGTH, default=new_key)  # its identity in imports and exports
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    is_pingback = models.BooleanField(default=False)
    reply_count = models.PositiveIntegerField(default=0)  # approved comments below a root
    author = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="comments")
    guest_name = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    guest_email = models.CharField(max_length=254, blank=True)  # only from imports; never shown to readers
    guest_url = models.CharField(max_length=MAX_URL_LENGTH, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    edited_at = models.DateTimeField(null=True, blank=True)
    text = models.TextField()

    objects = CommentQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["post", "key"], name="one_comment_per_key")]
        indexes = [
            models.Index(fields=["post", "root", "created_at", "id", "status"], name="comment_by_post"),
            models.Index(fields=["root", "created_at", "id", "status"], name="comment_by_root"),
            # Given an index on every status, SQLite reads all approved comments to find one thread's.
            models.Index(fields=["post"], condition=models.Q(status="pending"), name="comment_waiting"),
            models.Index(fields=["post"], condition=models.Q(status="spam"), name="comment_spam"),
        ]

    def __str__(self) -> str:
        return self.text[:60]

    def get_absolute_url(self) -> str:
        return f"{self.post.get_absolute_url()}?thread={self.pk}#comment-{self.pk}"

    @property
    def author_name(self) -> str:
        return str(self.author) if self.author else self.guest_name or gettext("Guest")

    @property
    def version(self) -> str:
        return compute_version(self)


class Report(models.Model):
    """A reader's complaint. It goes when a moderator has decided on the comment."""

    comment = models.ForeignKey(Comment, models.CASCADE, related_name="reports", db_index=False)
    reporter = models.ForeignKey(User, models.CASCADE, related_name="+")
    reason = models.CharField(_("reason"), max_length=MAX_REASON_LENGTH, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["comment", "reporter"], name="one_report_per_reader")]

    def __str__(self) -> str:
        return self.reason


class ThreadProfile(models.Model):
    """A cache of the words in a post's comments, for mining other posts."""

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="+")
    size = models.PositiveIntegerField()
    words = models.JSONField()  # {word: comments that hold it}

    def __str__(self) -> str:
        return f"Profile of post {self.pk}"


class ThreadVersion(models.Model):
    """A token that changes whenever one of a post's approved comments is edited or hidden."""

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="+")
    token = models.CharField(max_length=24)

    def __str__(self) -> str:
        return self.token


class Mining(models.Model):
    """The latest result of mining a post's comments."""

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="+")
    method = models.CharField(max_length=20)
    read_at = models.DateTimeField()
    comment_count = models.PositiveIntegerField()
    suggestions = models.JSONField()  # [{label, written, concept, score, mentions, quotes, topic, cell}]
    cells = models.JSONField()  # [{x, y, distance, words, topic}]
    mentions = models.JSONField()  # {concept id: comments that say it}, for the tags that the post had

    def __str__(self) -> str:
        return f"Mining of post {self.pk}"

    @property
    def is_truncated(self) -> bool:
        """Results stored by 0.3.0 and earlier hold no suggestions to replace dismissed ones."""
        return any("cell" not in suggestion for suggestion in self.suggestions)


class Dismissal(models.Model):
    """A suggestion that the author does not want to see again on this post."""

    post = models.ForeignKey(Post, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=600)  # from `comments.engine.keys.compute_keys`
    # Not a foreign key: a merged concept's URI resolves to the survivor, and a deleted one's returns with an undo.
    uri = models.CharField(max_length=MAX_URI_LENGTH, blank=True, default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["post", "key", "uri"], name="one_dismissal_per_key_and_uri")]

    def __str__(self) -> str:
        return self.key
