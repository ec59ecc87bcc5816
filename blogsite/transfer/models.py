import re
import secrets
from typing import Any

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from common.models import User
from ontology_admin.models import Concept
from posts.models import Post, Upload

OLD_FILES = re.compile(r"(?:wp-content/uploads|content/(?:images|media|files))/")  # of WordPress, and of Ghost


def private_name(instance: models.Model, name: str) -> str:
    return f"transfers/{secrets.token_hex(16)}/{name[-60:]}"


class Transfer(models.Model):
    """An import or export that a job carries out."""

    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    file = models.FileField(upload_to=private_name, max_length=200, blank=True)

    class Meta:
        abstract = True


class Import(Transfer):
    class Stage(models.TextChoices):
        CHECKING = "checking", _("Checking")
        QUESTION = "question", _("Waiting for your answer")
        PREVIEW = "preview", _("Ready to import")
        IMPORTING = "importing", _("Importing")
        DONE = "done", _("Imported")

    name = models.CharField(max_length=255)
    media = models.FileField(upload_to=private_name, max_length=200, blank=True)
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.CHECKING)
    report = models.JSONField(null=True)
    publish_doubtful = models.BooleanField(default=False, db_default=False)
    keep_private = models.BooleanField(default=False, db_default=False)
    encoding = models.CharField(max_length=40, blank=True, db_default="")
    date_order = models.CharField(max_length=3, blank=True, db_default="")
    questions = models.JSONField(null=True)  # each AmbiguousInputError so far, as {detail, option, choices}

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("transfer:import", args=[self.pk])

    @property
    def question(self) -> dict[str, Any] | None:
        """The question that the preview waits for."""
        return self.questions[-1] if self.questions and self.stage == self.Stage.QUESTION else None

    @property
    def preview_key(self) -> str:
        """Identifies the answers that the preview was made with."""
        return f"{self.encoding}:{self.date_order}"


class Export(Transfer):
    class Format(models.TextChoices):
        JSONL = "jsonl", "JSON Lines"
        MARKDOWN = "markdown", "Markdown"

    format = models.CharField(_("format"), max_length=10, choices=Format, default=Format.JSONL)
    size = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return f"tagvine-{self.created_at:%Y-%m-%d}-{self.format}.zip"


class PostExpiry(models.Model):
    """When an imported post becomes private. `expires_at` is null once it has, or once a person cancels it."""

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="+")
    expires_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Expiry of post {self.pk}"


class OldTagAddress(models.Model):
    """Where the old site listed a tag or a category."""

    path = models.CharField(max_length=600, unique=True)  # as `posts.addresses.address_key` spells it
    concept = models.ForeignKey(Concept, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return self.path


class OldFileAddress(models.Model):
    """Where the old site served a picture or an attachment."""

    path = models.CharField(max_length=600, unique=True)
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return self.path
