from collections.abc import Collection
from typing import Any

from django.db.models.signals import post_delete, post_save, pre_save
from django.dispatch import receiver

from common.prepared import id_list
from common.slots import fills
from posts.jobs import publish_when_due
from posts.models import Post
from posts.signals import posts_imported
from posts.video import panel, watching
from posts.video.files import remove_unused_files, remove_unused_poster
from posts.video.models import Transfer, Video
from posts.video.publishing import hold_until_video

fills("post.player")(watching.render_player)
fills("editor.top")(panel.render_panel)


@receiver(post_delete, sender=Transfer)
@receiver(post_delete, sender=Video)
def remove_files(instance: Transfer | Video, **kwargs: Any) -> None:
    remove_unused_files.enqueue(instance.token)


@receiver(post_delete, sender=Video)
def remove_poster(instance: Video, **kwargs: Any) -> None:
    if instance.poster_id:
        remove_unused_poster.enqueue(instance.poster_id)


@receiver(pre_save, sender=Post)
def cover_with_the_poster(instance: Post, **kwargs: Any) -> None:
    """A video with no cover of its own shows its poster, even if the saved copy was read before that was made."""
    if instance.pk and instance.is_video and instance.cover_id is None:
        instance.cover_id = Video.objects.filter(post=instance).values_list("poster", flat=True).first()


@receiver(post_save, sender=Post)
def publish_after_video_change(instance: Post, update_fields: frozenset[str] | None, **kwargs: Any) -> None:
    """React to `showing.announce`. A save that writes the status has already checked the video."""
    if update_fields and "status" not in update_fields and instance.awaits_video:
        publish_when_due.enqueue(instance.pk)


@receiver(post_delete, sender=Transfer)
def publish_after_cancelled_upload(instance: Transfer, **kwargs: Any) -> None:
    """The post may have waited for a replacement, and still have its earlier video."""
    if Post.objects.filter(pk=instance.post_id, status=Post.Status.SCHEDULED).exists():
        publish_when_due.enqueue(instance.post_id)


@receiver(posts_imported)
def hold_imported_posts_until_converted(post_ids: Collection[int], **kwargs: Any) -> None:
    for transfer in Transfer.objects.filter(post__in=id_list(post_ids), post__video=None).select_related("post"):
        hold_until_video(transfer.post)
