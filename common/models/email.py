import uuid

from django.db import models
from django.utils import timezone


class OutgoingEmail(models.Model):
    """A message that its job has not yet sent. The row is deleted when it is sent or abandoned."""

    # A UUID, so that a job restored from a backup, which omits these rows, cannot refer to a later message.
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    sender = models.TextField()
    recipient = models.TextField()
    encrypted_content = models.TextField()  # the MIME message, which may contain a password link
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"E-mail {self.pk}"
