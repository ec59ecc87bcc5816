"""Posts as the tagging app sees them, and the signals that set it to work."""

from collections.abc import Collection
from dataclasses import fields
from datetime import datetime
from typing import Any

from django.db.models.functions import Coalesce
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from common.roles import Viewer
from ontology_admin.bulk import chunks, select
from posts.models.post import Post, PostQuerySet
from posts.signals import posts_imported
from tagging import documents
from tagging.documents import Content, Link, Standing
from tagging.jobs import tag_document
from tagging.learning.store import retrain_soon

COLUMNS = [field.name for field in fields(Content)]
# A change of status matters because a post can come back from the bin.
READ_BY_TAGGER = {"title", "summary", "text", "transcript", "auto_tag", "status", "kind"}


class PostDocuments:
    def taggable(self) -> PostQuerySet:
        posts = Post.objects.exclude(status=Post.Status.BINNED).exclude(kind=Post.Kind.PAGE)
        return posts.order_by(Coalesce("published_at", "created_at").desc(), "-pk")

    def editable_by(self, viewer: Viewer) -> PostQuerySet:
        return Post.objects.editable_by(viewer)

    def with_chosen_domain(self) -> PostQuerySet:
        return Post.objects.filter(is_domain_confirmed=True, domain__isnull=False)

    def saved_since(self, moment: datetime) -> PostQuerySet:
        return Post.objects.filter(updated_at__gte=moment)

    def content_of(self, document: Post) -> Content | None:
        if document.kind == Post.Kind.PAGE:
            return None
        return Content(document.pk or 0, *(document.serializable_value(column) for column in COLUMNS[1:]))

    def contents(self, ids: Collection[int]) -> list[Content]:
        found = {row[0]: Content(*row) for row in select(self.taggable().order_by(), "pk", ids, *COLUMNS)}
        return [found[pk] for pk in ids if pk in found]

    def lock(self, ids: Collection[int]) -> dict[int, Standing]:
        columns = ("status", "kind", "published_at", "domain", "is_domain_confirmed", "auto_tag")
        posts = Post.objects.select_for_update(no_key=True).only(*columns).order_by("pk")
        return {
            post.pk: Standing(post.listed_at, post.is_video, post.domain_id, post.is_domain_confirmed, post.auto_tag)
            for chunk in chunks(sorted(ids))
            for post in posts.filter(pk__in=chunk)
        }

    def set_domain(self, ids: Collection[int], concept: int | None, is_confirmed: bool) -> None:
        for chunk in chunks(ids):
            Post.objects.filter(pk__in=chunk).update(domain=concept, is_domain_confirmed=is_confirmed)

    def links(self, ids: Collection[int], viewer: Viewer) -> dict[int, Link]:
        posts = Post.objects.visible_to(viewer).exclude(status=Post.Status.BINNED).only("title", "slug", "kind")
        return {
            post.pk: Link(post.pk, str(post), post.get_absolute_url())
            for chunk in chunks(ids)
            for post in posts.filter(pk__in=chunk)
        }


documents.use(PostDocuments())


@receiver(post_save, sender=Post)
def tag_saved_post(instance: Post, update_fields: frozenset[str] | None, raw: bool, **kwargs: Any) -> None:
    if raw or instance.kind == Post.Kind.PAGE or (update_fields is not None and not update_fields & READ_BY_TAGGER):
        return
    if instance.status == Post.Status.BINNED:
        retrain_soon()
    else:
        tag_document.enqueue(instance.pk)


@receiver(post_delete, sender=Post)
def forget_deleted_post(**kwargs: Any) -> None:
    retrain_soon()


@receiver(posts_imported)
def learn_from_imported_posts(post_ids: Collection[int], **kwargs: Any) -> None:
    if post_ids:
        retrain_soon()  # not at once, as more batches may follow
