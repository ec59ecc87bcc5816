from django.db import models
from django.urls import reverse
from django.utils import timezone

from surveys.models.questionnaire import Survey

MAX_NAME_LENGTH = 100


class Run(models.Model):
    """One tree over the respondents of one moment. It holds their ids, and none of their answers."""

    survey = models.ForeignKey(Survey, models.CASCADE, related_name="runs")
    settings = models.JSONField()
    is_automatic = models.BooleanField(default=False)  # made for new answers, and not worked on since
    created_at = models.DateTimeField(default=timezone.now)
    error = models.TextField(blank=True)
    respondents = models.PositiveIntegerField(default=0)
    suggestion = models.JSONField(null=True)
    tree = models.BinaryField(default=b"")
    shown = models.ForeignKey("surveys.Cut", models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return f"#{self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("surveys:run", args=[self.survey_id, self.pk])

    @property
    def state(self) -> str:
        return "done" if self.shown_id else "failed" if self.error else "waiting"


class Cut(models.Model):
    """A run's respondents in k segments."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="cuts")
    k = models.PositiveSmallIntegerField()
    names = models.JSONField()
    members = models.BinaryField()
    profile = models.JSONField()
    without_ontology = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "k"], name="one_cut_per_number")]

    def __str__(self) -> str:
        return f"{self.run} in {self.k}"

    def get_absolute_url(self) -> str:
        return reverse("surveys:cut", args=[self.run.survey_id, self.pk])
