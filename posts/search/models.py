from django.db import models

from posts.models import Post


class Entry(models.Model):
    """A post's words, as `engine.terms` spells them. The database keeps its own index of this table."""

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="+")
    words = models.TextField()

    def __str__(self) -> str:
        return f"Words of post {self.post_id}"
