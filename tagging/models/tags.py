"""What people and the tagger have said about each post."""

from typing import ClassVar

from django.db import models
from django.utils import timezone
from taggit.models import ItemBase

from common.models import User
from ontology_admin.models import Concept

DOCUMENT = "posts.Post"


class Assignment(ItemBase, models.Model):  # taggit has no types, so mypy must be told that this is a model
    """A tag on a post."""

    class Source(models.TextChoices):
        AUTHOR = "author"
        AUTO = "auto"
        COMMENTS = "comments"

    tag = models.ForeignKey(Concept, models.CASCADE, related_name="assignments", db_index=False)
    content_object = models.ForeignKey(DOCUMENT, models.CASCADE, related_name="assignments", db_index=False)
    source = models.CharField(max_length=10, choices=Source, default=Source.AUTHOR)
    is_confirmed = models.BooleanField(default=True)
    created_at = models.DateTimeField(default=timezone.now)
    # Copies from the post, so that a tag's page reads one index. The date is null unless the post is public.
    listed_at = models.DateTimeField(null=True)
    is_video = models.BooleanField(default=False)

    objects: ClassVar[models.Manager[Assignment]] = models.Manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["content_object", "tag"], name="one_assignment_per_tag")]
        indexes = [
            models.Index(fields=["tag", "-listed_at", "-content_object", "is_video"], name="tag_page"),
            models.Index(fields=["content_object"], condition=models.Q(is_confirmed=False), name="tag_to_review"),
            models.Index(fields=["id"], condition=models.Q(is_confirmed=False), name="tag_to_review_in_order"),
        ]

    def __str__(self) -> str:
        return f"{self.tag_id} on {self.content_object_id}"


class Feedback(models.Model):
    """A person's last word on a tag for a post: any refusal, and each acceptance of the tagger's advice."""

    document = models.ForeignKey(DOCUMENT, models.CASCADE, related_name="feedback", db_index=False)
    concept = models.ForeignKey(Concept, models.CASCADE, related_name="+")
    is_accepted = models.BooleanField()
    was_suggested = models.BooleanField(default=False)
    was_automatic = models.BooleanField(default=False)
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    given_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "concept"], name="one_verdict_per_tag")]

    def __str__(self) -> str:
        return f"{self.concept_id} {'on' if self.is_accepted else 'off'} {self.document_id}"


class Advice(models.Model):
    """A concept for a post, with the tagger's reasons."""

    concept = models.ForeignKey(Concept, models.CASCADE, related_name="+")
    score = models.FloatField(default=0)
    words = models.JSONField(default=list)
    similar = models.JSONField(default=list)  # post ids; whoever shows them checks who may see them

    class Meta:
        abstract = True


class Suggestion(Advice):
    """Advice that no one has answered yet. An automatic tag has one too, which explains it."""

    document = models.ForeignKey(DOCUMENT, models.CASCADE, related_name="suggestions", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "concept"], name="one_suggestion_per_tag")]
        indexes = [models.Index(fields=["-score", "-id"], name="suggestion_by_score")]

    def __str__(self) -> str:
        return f"{self.concept_id} for {self.document_id}"
