"""Work in progress: the builder's inbox, health findings and uploaded files."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from ontology_admin.engine.records import MAX_LABEL_LENGTH
from ontology_admin.models.concept import Concept
from ontology_admin.models.history import Change


class Candidate(models.Model):
    """An entry in the builder's inbox: an unplaced concept, or a term that was mined from posts."""

    concept = models.OneToOneField(Concept, models.CASCADE, null=True, related_name="candidate")
    term = models.CharField(max_length=MAX_LABEL_LENGTH, blank=True)
    term_key = models.TextField(blank=True)
    posts = models.JSONField(default=list)  # ids of the public posts that use the term
    examples = models.JSONField(default=list)  # [post id, sentence]
    # {"concept": id, "action": "place" or "merge", "score": 0 to 1, "reason": str}, best first; null until worked out
    proposals = models.JSONField(null=True)
    score = models.FloatField(default=0)  # of the best proposal
    rank = models.PositiveIntegerField(default=0)  # among the mined terms
    is_dismissed = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.concept.label if self.concept else self.term


class IgnoredFinding(models.Model):
    """Something that a health check finds, and that an editor has said is as it should be."""

    check_name = models.CharField(max_length=20)
    key = models.CharField(max_length=100)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["check_name", "key"], name="ignore_a_finding_once")]

    def __str__(self) -> str:
        return f"{self.check_name} {self.key}"


class ImportRun(models.Model):
    """An uploaded vocabulary, from its preview to its import."""

    class State(models.TextChoices):
        READING = "reading"
        AMBIGUOUS = "ambiguous"  # `question` must be answered first
        PREVIEWED = "previewed"
        IMPORTING = "importing"
        DONE = "done"
        UNDONE = "undone"  # never stored: derived from `change`
        FAILED = "failed"

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    language = models.CharField(max_length=10)  # of its report
    name = models.CharField(max_length=200)
    stored_as = models.CharField(max_length=200)
    is_small = models.BooleanField(default=False)
    state = models.CharField(max_length=10, choices=State, default=State.READING)
    read_options = models.JSONField(default=dict)  # "encoding" and "sheet"
    question = models.JSONField(null=True)  # the `option` and `choices` of an AmbiguousInputError
    report = models.JSONField(null=True)
    error = models.TextField(blank=True)
    change = models.ForeignKey(Change, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return self.name

    @property
    def is_busy(self) -> bool:
        return self.state in (self.State.READING, self.State.IMPORTING)
