from django.db import models
from django.utils import timezone

from common.models import User
from posts.models.post import Post


class Wording(models.Model):
    """The parts of a post that a person types."""

    FIELDS = ("title", "summary", "text")

    saved_at = models.DateTimeField(default=timezone.now)
    title = models.TextField(blank=True)
    summary = models.TextField(blank=True)
    text = models.TextField(blank=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.title


class Revision(Wording):
    post = models.ForeignKey(Post, models.CASCADE, related_name="revisions")
    editor = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    is_autosave = models.BooleanField(default=False)
    is_applied = models.BooleanField(default=True, db_default=True)  # false if the post never had this wording
    tab_id = models.CharField(max_length=32, blank=True, db_default="")
    steps = models.JSONField(default=list)  # earlier autosaves as reverse deltas, oldest first; see `posts.history`


class Autosave(Wording):
    """One tab's typing, not yet applied to the post, which the editor offers back. It is also a revision."""

    post = models.ForeignKey(Post, models.CASCADE, related_name="autosaves")
    editor = models.ForeignKey(User, models.CASCADE, related_name="+")
    version = models.PositiveIntegerField(default=1)  # of the post when the typing began
    base_digests = models.JSONField(default=dict)  # of that version's wording, by field
    tab_id = models.CharField(max_length=32, blank=True)
    session_digest = models.CharField(max_length=16, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["post", "editor", "tab_id"], name="one_autosave_per_tab")]


class OldAddress(models.Model):
    path = models.CharField(max_length=600, unique=True)  # as `posts.addresses.address_key` spells it
    post = models.ForeignKey(Post, models.CASCADE, related_name="old_addresses")

    def __str__(self) -> str:
        return self.path
