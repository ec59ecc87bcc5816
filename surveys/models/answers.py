from django.db import models
from django.utils import timezone

from ontology_admin.models import Concept
from surveys.models.questionnaire import Survey, TaxonomyName

MAX_WORD_LENGTH = 300


class ImportedFile(models.Model):
    """An uploaded export. The file itself is kept only until its rows are stored."""

    class State(models.TextChoices):
        PREVIEW = "preview"
        IMPORTING = "importing"
        DONE = "done"
        UNDONE = "undone"

    survey = models.ForeignKey(Survey, models.CASCADE, related_name="imports")
    name = models.CharField(max_length=255)
    stored_as = models.CharField(max_length=255, blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.PREVIEW)
    tool = models.CharField(max_length=20, blank=True)
    rows = models.PositiveIntegerField()
    question_count = models.PositiveIntegerField()
    notes = models.JSONField(default=list)
    columns = models.JSONField(default=list)
    read_options = models.JSONField(default=dict)  # the preview's choices, such as the encoding and the sheet
    added = models.PositiveIntegerField(default=0)
    overlapping_file_ids = models.JSONField(default=list)  # earlier imports whose rows it repeated or updated
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    @property
    def repeated(self) -> int:
        return self.rows - self.added if self.state == self.State.DONE else 0


class Identified(models.Model):
    """What tells an imported row when it comes again: see `surveys.engine.waves`."""

    file = models.ForeignKey(ImportedFile, models.CASCADE, null=True, related_name="+")
    fingerprint = models.BigIntegerField(default=0)
    source = models.BigIntegerField(default=0)

    class Meta:
        abstract = True


class QuestionSet(models.Model):
    """What was put to a respondent. All those who were asked the same share one row."""

    survey = models.ForeignKey(Survey, models.CASCADE, related_name="question_sets", db_index=False)
    digest = models.CharField(max_length=32)
    option_ids = models.JSONField()  # by question id: the options that were offered

    class Meta:
        constraints = [models.UniqueConstraint(fields=["survey", "digest"], name="one_question_set_per_digest")]

    def __str__(self) -> str:
        return self.digest


class Respondent(Identified):
    """Nothing here says who answered, or from which address."""

    survey = models.ForeignKey(Survey, models.CASCADE, related_name="respondents", db_index=False)
    answers = models.JSONField()  # by question id: a `StoredAnswer`
    # Null stands for the survey's current questions, and is replaced before they change.
    question_set = models.ForeignKey(QuestionSet, models.DO_NOTHING, null=True, related_name="+", db_index=False)
    answered_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["survey", "id"])]

    def __str__(self) -> str:
        return f"#{self.pk}"


class RespondentRevision(models.Model):
    """A respondent as they were before `file` updated them, for undoing that import."""

    file = models.ForeignKey(ImportedFile, models.CASCADE, related_name="revisions")
    # `surveys.erasing` deletes these rows. A cascade would load every respondent in order to delete a survey.
    respondent = models.ForeignKey(Respondent, models.DO_NOTHING, related_name="revisions")
    answers = models.JSONField()
    fingerprint = models.BigIntegerField()
    question_set = models.ForeignKey(QuestionSet, models.DO_NOTHING, null=True, related_name="+", db_index=False)

    def __str__(self) -> str:
        return f"#{self.respondent_id} before import {self.file_id}"


class ErasedRespondent(Identified):
    """Keeps a later export from bringing a deleted respondent back. With no file, it is for our own exports."""

    survey = models.ForeignKey(Survey, models.CASCADE, related_name="erased")

    def __str__(self) -> str:
        return f"{self.fingerprint:x}"


class WordChoice(models.Model):
    """What an analyst says that a word answer means, in any survey."""

    word = models.CharField(max_length=MAX_WORD_LENGTH)
    taxonomy = models.CharField(max_length=10, choices=TaxonomyName)
    concept = models.ForeignKey(Concept, models.SET_NULL, null=True, related_name="+")
    sense = models.PositiveIntegerField(null=True)
    fits_none = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["taxonomy", "word"], name="one_choice_per_word")]

    def __str__(self) -> str:
        return self.word
