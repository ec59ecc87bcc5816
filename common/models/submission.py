from django.db import models
from django.utils import timezone


class Submission(models.Model):
    """A browser's latest form POST: see `common.submissions`. Both digests are keyed, so the row reveals no input."""

    client = models.CharField(max_length=64, primary_key=True)
    fingerprint = models.CharField(max_length=64)
    started_at = models.DateTimeField(default=timezone.now, db_index=True)
    location = models.TextField(blank=True)  # the response's redirect; blank while the view runs

    def __str__(self) -> str:
        return self.fingerprint
