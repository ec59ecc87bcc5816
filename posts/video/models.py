from typing import Any, TypedDict
from urllib.parse import urlsplit

from django.conf.locale import LANG_INFO
from django.db import models
from django.utils import timezone

from posts.engine.embeds import player_url
from posts.models import Post, Upload
from posts.models.upload import new_token

MAX_VIDEO_BYTES = 4 * 2**30
MAX_VIDEO_SECONDS = 4 * 3600
MAX_LINK_LENGTH = 500


class Rendition(TypedDict):
    quality: int
    width: int
    height: int
    bytes: int
    file: str


class Video(models.Model):
    """What a video post plays: renditions of an uploaded file, or a link to another host."""

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="video")
    token = models.CharField(
        max_length=32, unique=True, default=new_token
    )  # new for each file, and so are its addresses
    link = models.CharField(max_length=MAX_LINK_LENGTH, blank=True)
    seconds = models.FloatField(default=0)
    poster = models.ForeignKey(Upload, models.SET_NULL, null=True, related_name="+")
    renditions = models.JSONField(default=list)  # each a Rendition, best first
    original_file = models.CharField(max_length=200, blank=True)  # a storage name; blank if no original is stored
    original_name = models.CharField(max_length=255, blank=True)
    original_size = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return self.link or self.token

    @property
    def player(self) -> str | None:
        return player_url(self.link)

    @property
    def host(self) -> str:
        return urlsplit(self.link).netloc.removeprefix("www.")

    @property
    def sources(self) -> list[dict[str, Any]]:
        return [{**each, "url": f"/media/videos/{self.token}/{each['quality']}.mp4"} for each in self.renditions]


class Transfer(models.Model):
    """A file on its way to becoming a post's video. Its parts are in storage, so any host can take the next one."""

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="transfer")
    token = models.CharField(max_length=32, unique=True, default=new_token)
    name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    fingerprint = models.CharField(max_length=100, blank=True)  # the sender's way of telling it from a namesake
    received = models.PositiveBigIntegerField(default=0)
    parts = models.JSONField(default=list)  # storage names, in order
    refusal = models.TextField(blank=True)
    updated_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    @property
    def is_complete(self) -> bool:
        return self.received == self.size


class Captions(models.Model):
    post = models.ForeignKey(Post, models.CASCADE, related_name="captions", db_index=False)
    language = models.CharField(max_length=20)
    webvtt = models.TextField()
    spoken = models.TextField()

    class Meta:
        ordering = ["language"]
        constraints = [models.UniqueConstraint(fields=["post", "language"], name="one_track_per_language")]

    def __str__(self) -> str:
        """The language's name for itself."""
        return str(dict(LANG_INFO.get(self.language, {})).get("name_local", self.language))

    def get_absolute_url(self) -> str:
        return f"/media/captions/{self.post_id}/{self.language}.vtt"
