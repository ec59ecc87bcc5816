import secrets
from urllib.parse import quote

from django.db import models
from django.utils import timezone

from common.models import User


def new_token() -> str:
    return secrets.token_hex(16)


class Upload(models.Model):
    """An image or attachment. It is public only while a public post shows it."""

    token = models.CharField(max_length=32, unique=True, default=new_token)
    name = models.CharField(max_length=200)
    content_type = models.CharField(max_length=100)
    width = models.PositiveIntegerField(default=0)
    height = models.PositiveIntegerField(default=0)
    smaller_widths = models.JSONField(default=list)
    original_name = models.CharField(max_length=200, blank=True)  # blank if the uploaded file is not stored
    owner = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"/media/{self.token}/{quote(self.name)}"

    @property
    def srcset(self) -> str:
        url = self.get_absolute_url()
        return ", ".join([*(f"{url}?w={width} {width}w" for width in self.smaller_widths), f"{url} {self.width}w"])

    @property
    def original_url(self) -> str | None:
        return f"/api/v1/uploads/{self.token}/original/" if self.original_name else None

    @property
    def original_storage_name(self) -> str:
        return f"{self.storage_name()}-original"

    def storage_name(self, width: int | None = None) -> str:
        return f"uploads/{self.token[:2]}/{self.token}{f'-{width}' if width else ''}"
