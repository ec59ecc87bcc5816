from datetime import timedelta

from common.jobs import Queue, Run, job
from posts.models import Post
from posts.uploads.tidying import delete_unused_uploads
from posts.video.publishing import release_if_due


@job("posts.publish")
def publish_when_due(run: Run) -> None:
    with run.finishing():
        post = Post.objects.filter(pk=int(run.key), status=Post.Status.SCHEDULED).select_for_update().first()
        if post and release_if_due(post):
            post.save(update_fields=["status", "published_at"])


@job("posts.tidy_uploads", queue=Queue.SLOW, time_limit=3600, every=timedelta(days=1))
def tidy_uploads(run: Run) -> None:
    delete_unused_uploads()
