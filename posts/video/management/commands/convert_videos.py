from typing import Any

from django.core.management.base import CommandParser

from common.commands import SiteCommand
from common.errors import ConflictError, InputError
from posts.models import Post
from posts.video.originals import reconvert_video


class Command(SiteCommand):
    help = "Queue uploaded videos to be converted again. Each keeps playing until its new renditions are ready."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("post_ids", metavar="POST_ID", nargs="*", type=int, help="default: every uploaded video")

    def handle(self, *args: Any, post_ids: list[int], **options: Any) -> None:
        posts = Post.objects.filter(kind=Post.Kind.VIDEO, video__link="").only("pk").in_bulk()
        if unknown_ids := sorted(set(post_ids) - posts.keys()):
            raise InputError(f"Post {unknown_ids[0]} does not exist or has no uploaded video.")
        queued_count = 0
        for post_id in sorted(set(post_ids) or posts):
            try:
                reconvert_video(posts[post_id])
                queued_count += 1
            except ConflictError as error:
                self.tell(f"Skipped post {post_id}: {error}")
        self.stdout.write(f"Videos queued for conversion: {queued_count}")
