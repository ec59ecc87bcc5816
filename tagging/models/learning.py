"""The tagger's own records. All of them can be rebuilt."""

from django.db import models
from django.utils import timezone

from tagging.models.tags import DOCUMENT


class StoredModel(models.Model):
    """Names the model's file in storage. There is at most one row, and changing it is what replaces the model."""

    method = models.CharField(max_length=30)
    file = models.CharField(max_length=200)
    posts = models.PositiveIntegerField()
    seconds = models.FloatField()  # of CPU time, which spaces out retraining
    started_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.file


class Vector(models.Model):
    """A post as the sentence encoder read it."""

    document = models.OneToOneField(DOCUMENT, models.CASCADE, primary_key=True, related_name="+")
    digest = models.CharField(max_length=32)  # of the encoder's name and the wording
    values = models.BinaryField()

    def __str__(self) -> str:
        return self.digest


class Analysis(models.Model):
    """Marks a post that was tagged on saving, and so follows changes to the ontology. An imported post has none."""

    document = models.OneToOneField(DOCUMENT, models.CASCADE, primary_key=True, related_name="+")
    digest = models.CharField(max_length=32)

    def __str__(self) -> str:
        return self.digest


class ChangedConcept(models.Model):
    """A concept whose posts wait to be tagged again."""

    concept = models.BigIntegerField()
    is_reworded = models.BooleanField()

    def __str__(self) -> str:
        return str(self.concept)


class Measurement(models.Model):
    """The result of one evaluation."""

    method = models.CharField(max_length=30)
    figures = models.JSONField()
    measured_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.method} at {self.measured_at}"
