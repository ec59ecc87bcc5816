"""When a video post may go public."""

from django.utils import timezone

from posts.models import Post
from posts.video.models import Transfer, Video


def is_video_ready(post: Post) -> bool:
    """Whether `post` has a playable video, with no upload pending that would replace it."""
    # A transfer becomes a video in one transaction, so this order cannot see an outdated video as ready.
    if Transfer.objects.filter(pk=post.pk).exists():
        return False
    video = Video.objects.filter(pk=post.pk).first()
    return bool(video and (video.link or video.renditions))


def hold_until_video(post: Post) -> None:
    """Unpublish a video post that has nothing to play. It keeps its date, and `release_if_due` publishes it again."""
    if post.is_public and not Video.objects.filter(pk=post.pk).exists():
        post.status = Post.Status.SCHEDULED
        post.save(update_fields=["status"])


def release_if_due(post: Post) -> bool:
    """Set a due post's status to published, in memory, unless its video is not ready. Call it with `post` locked."""
    if not post.is_due or (post.is_video and not is_video_ready(post)):
        return False
    post.status, post.published_at = Post.Status.PUBLISHED, post.published_at or timezone.now()
    return True
