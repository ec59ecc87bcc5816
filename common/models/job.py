from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Job(models.Model):
    """Work that must happen. The row is the truth; a Celery message only says "look at this row"."""

    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        RUNNING = "running", _("Running")
        FAILED = "failed", _("Failed")
        DONE = "done", _("Done")

    name = models.CharField(max_length=100)
    key = models.CharField(max_length=200, blank=True)
    queue = models.CharField(max_length=20)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    created_at = models.DateTimeField(default=timezone.now)
    run_at = models.DateTimeField(default=timezone.now)
    is_appointment = models.BooleanField(default=False)  # set for a given time, so never merged with other requests
    sent_at = models.DateTimeField(null=True)
    lease_until = models.DateTimeField(null=True)
    claim = models.CharField(max_length=32, blank=True)
    finished_at = models.DateTimeField(null=True)
    attempts = models.PositiveIntegerField(default=0)
    progress_done = models.PositiveBigIntegerField(default=0)
    progress_total = models.PositiveBigIntegerField(default=0)
    error = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["state", "queue", "run_at"]), models.Index(fields=["name", "key", "state"])]
        constraints = [
            models.UniqueConstraint(fields=["name", "key"], condition=models.Q(state="running"), name="one_run_per_key")
        ]

    def __str__(self) -> str:
        return f"{self.name}({self.key})"

    @property
    def is_pending(self) -> bool:
        return self.state in (self.State.WAITING, self.State.RUNNING)
