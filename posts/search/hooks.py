from collections.abc import Collection
from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver

from posts.models import Post
from posts.search.indexing import SEARCHED_FIELDS, index_posts
from posts.signals import posts_imported


@receiver(post_save, sender=Post)
def index_saved_post(instance: Post, update_fields: frozenset[str] | None, **kwargs: Any) -> None:
    if update_fields is None or update_fields.intersection(SEARCHED_FIELDS):
        index_posts([instance.pk])


@receiver(posts_imported)
def index_imported_posts(post_ids: Collection[int], **kwargs: Any) -> None:
    index_posts(list(post_ids))
