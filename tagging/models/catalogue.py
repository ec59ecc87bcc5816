"""Tagging the back catalogue."""

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from common.models import User
from tagging.models.tags import DOCUMENT, Advice


class CatalogueRun(models.Model):
    class Scope(models.TextChoices):
        UNTAGGED = "untagged", _("Posts with no tags")
        ALL = "all", _("All posts")

    class State(models.TextChoices):
        READING = "reading", _("Reading the posts")
        READY = "ready", _("Preview ready")
        APPLYING = "applying", _("Adding the tags")
        APPLIED = "applied", _("Applied")
        UNDOING = "undoing", _("Undoing")
        UNDONE = "undone", _("Undone")

    scope = models.CharField(max_length=10, choices=Scope, default=Scope.ALL)
    state = models.CharField(max_length=10, choices=State, default=State.READING)
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    # The work goes by post id, a batch at a time, so that it resumes after a restart.
    position = models.BigIntegerField(default=0)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"Run {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("tagging:run", args=[self.pk])

    @property
    def is_working(self) -> bool:
        return self.state in (self.State.READING, self.State.APPLYING, self.State.UNDOING)


class Change(Advice):
    """One thing that the tagger does to a post. A run stores its changes, as its preview and for its undo."""

    class Kind(models.TextChoices):
        ADD = "add"
        DROP = "drop"  # an automatic tag that is no longer sure
        KEEP = "keep"  # an automatic tag that still is
        SUGGEST = "suggest"
        SET_DOMAIN = "set-domain"
        DROP_DOMAIN = "drop-domain"

    run = models.ForeignKey(CatalogueRun, models.CASCADE, related_name="changes", db_index=False)
    document = models.ForeignKey(DOCUMENT, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=12, choices=Kind)

    class Meta:
        indexes = [
            models.Index(fields=["run", "document"], name="change_by_post"),
            models.Index(fields=["run", "kind", "document", "concept"], name="change_by_kind"),
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.concept_id} on {self.document_id}"

    @property
    def pair(self) -> tuple[int, int]:
        return self.document_id, self.concept_id
